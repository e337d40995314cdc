"""The retry ladder: three rounds of advice, one of deep thought, then the human."""

import re

from msgspec.structs import replace

from orcui.core import agent_flow, board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.effect import Advice, Failed, Review
from orcui.model.job import Job
from orcui.model.ladder import LAST_ADVISED, LAST_ATTEMPT, ULTRATHINK, Ladder, Rung, Setback
from orcui.model.phase import (
    BlockReason,
)
from orcui.model.task import Task
from orcui.model.text import clip, gist, last_lines, plain
from orcui.rules import gate, spending

MOST_RUNGS = 12
LEAST_WAIT_S = 30  # for a reviewer's usage limit that should already have ended
MOST_DISMISSED = 12  # so that doubt cannot call a model without end
_VERDICT = re.compile(r"[\s*#`_]*(NOT[ _]STUCK|NEEDS[ _]HUMAN)\b[\s*`_.:—-]*", re.IGNORECASE)
_DOUBTFUL = ("unclear", "blocked")  # the reviewer is asked at any height
_DISMISSIBLE = ("gave up", "unclear", "silent")


def set_back(world: World, agent: Agent, setback: Setback, why: str) -> None:
    ladder, task = world.state.ladder_of(agent), world.state.task_of(agent)
    if (not task and "ladder" in agent.troubles) or (setback.cause == "unclear" and ladder.dismissed >= MOST_DISMISSED):
        return
    if not world.may(agent, f"push it up the ladder ({setback.cause}, on {setback.subject})"):
        agent.conversation.answer_stop()  # the push would have answered its stop
        return
    attempt = ladder.attempts(setback.subject) + 1
    world.log("setback", f"{setback.cause}, on {setback.subject}", agent, task, rule=why, reply=setback.text)
    if setback.cause not in _DOUBTFUL and (attempt > LAST_ADVISED or len(ladder.rungs) + 1 >= MOST_RUNGS):
        climb(world, agent, setback)
        return
    if task:
        task_flow.apply(world, task, Move.ASK_ADVICE, setback=setback)
    else:
        agent.conversation.await_advice(setback)
    prompt = world.text(
        agent,
        "review",
        task=task and f"{task.id}: {task.title}\n{task.detail}".strip(),
        amendments=task and "\n".join(task.amendments),
        subject=setback.subject,
        attempt=attempt,
        cause=setback.cause,
        text=setback.text or "(nothing)",
        output="\n".join(last_lines(world.screen(agent), 60)),
        tried=_tried(ladder, setback),
        may_dismiss="If it is in fact making progress, or has finished" * (setback.cause in _DISMISSIBLE),
        old_failures="",  # for a project's own prompt that still has the field
    )
    world.start(Review(world.state.target(agent), prompt), agent, task)


def _tried(ladder: Ladder, setback: Setback) -> str:
    advised = (rung for rung in ladder.rungs if rung.subject == setback.subject and rung.advice)
    return "\n\n".join(f"Attempt {rung.attempt}: {clip(rung.advice, 3000)}" for rung in advised)


def advised(world: World, job: Job, result: Advice | Failed) -> None:
    if isinstance(result, Advice):
        spending.count_review(world, result, job.task)
    agent = world.state.agents.get(job.agent or "")
    if agent is None or (setback := world.state.setback_of(agent)) is None:
        return
    if isinstance(result, Failed) and _ask_again(world, agent, job, result):
        return
    board.end_review(world, agent)
    if isinstance(result, Failed):
        world.log("fault", f"the reviewer failed: {result.text}", agent, world.state.task_of(agent))
        _act_on(world, agent, setback, "", "", result.text)
        return
    text = clip(plain(result.text).strip(), 8000)
    found = _VERDICT.match(text)
    verdict, advice = (found[1].upper().replace("_", " "), text[found.end() :]) if found else ("", text)
    _act_on(world, agent, setback, verdict, advice, "")


def _ask_again(world: World, agent: Agent, job: Job, failed: Failed) -> bool:
    """A reviewer's usage limit costs no rung: a short one is waited out, and then another kind is tried."""
    review, task = job.effect, world.state.task_of(agent)
    assert isinstance(review, Review)
    if failed.until is None:
        return False
    wait = max(failed.until - world.time, LEAST_WAIT_S)
    if review.waited_s + wait <= world.settings.timing.park:
        review = replace(review, after_time=world.time + wait, waited_s=review.waited_s + wait)
    elif not review.again:
        review = replace(review, again=True)
    else:
        return False
    world.log("fault", f"the reviewer is at a usage limit, and is asked again: {failed.text}", agent, task)
    world.start(review, agent, task)
    return True


def _act_on(world: World, agent: Agent, setback: Setback, verdict: str, advice: str, failure: str) -> None:
    ladder, task = world.state.ladder_of(agent), world.state.task_of(agent)
    doubt = setback.cause == "unclear" and failure
    if doubt or (verdict == "NOT STUCK" and setback.cause in _DISMISSIBLE and ladder.dismissed < MOST_DISMISSED):
        ladder.dismissed += 1
        world.log("review", "no rung: it does not seem stuck", agent, task, reply=setback.text, result=advice)
        if task and setback.cause == "silent":
            agent.conversation.stop_silently(background=False, first=True)
    elif verdict == "NEEDS HUMAN":
        needed = "\n".join(filter(None, (gist(setback.text, 600), advice)))
        world.log("review", "only the human can supply what is missing", agent, task, reply=setback.text, result=advice)
        if task:
            _block(world, agent, task, "reported", needed)
        else:
            agent.conversation.ask(HUMAN, needed, world.clock)
    else:
        climb(world, agent, setback, "" if verdict else advice, failure)


def climb(world: World, agent: Agent, setback: Setback, advice: str = "", failure: str = "") -> None:
    ladder, task = world.state.ladder_of(agent), world.state.task_of(agent)
    attempt = ladder.attempts(setback.subject) + 1
    last = attempt >= LAST_ATTEMPT or len(ladder.rungs) + 1 >= MOST_RUNGS
    if task:
        board.send_back(world, agent, task)
    ref = world.next_id("r") if last else _push(world, agent, setback, attempt, advice, failure)
    ladder.rungs.append(
        Rung(setback.subject, attempt, world.time, setback.cause, clip(setback.text, 2000), advice, ref)
    )
    rule = f"attempt {attempt} of {LAST_ATTEMPT} on this subject; rung {len(ladder.rungs)} of {MOST_RUNGS} in all"
    words = f"attempt {attempt} on {setback.subject} ({setback.cause})"
    world.log("rung", words, agent, task, ref=ref, rule=rule, reply=setback.text, result=advice or failure)
    if last and task:
        subjects = gist(", ".join(dict.fromkeys(rung.subject for rung in ladder.rungs)))
        _block(world, agent, task, "retries", f"{len(ladder.rungs)} attempts at {subjects} failed")
    elif last:
        agent.troubles["ladder"] = f"keeps giving up on {setback.subject}, after {len(ladder.rungs)} attempts"


def _block(world: World, agent: Agent, task: Task, reason: BlockReason, text: str) -> None:
    world.team(task.team).blocked_in_a_row += 1
    set_aside(world, agent, task, reason, text)


def set_aside(world: World, agent: Agent, task: Task, reason: BlockReason, text: str) -> None:
    """For the human. A restart or a message may have set the worker going again while its work was judged."""
    told = any(each.task == task.id and each.status != "held" for each in world.state.waiting_for(agent))
    if (told or agent.seen.state in ("busy", "waiting")) and not world.traits(agent).posts:
        why = "It is blocked, and waits for the human."
        world.say(agent, world.text(agent, "set-aside", id=task.id, why=why), "news", task, interrupt=True)
    board.block(world, task, reason, text)


def _push(world: World, agent: Agent, setback: Setback, attempt: int, advice: str, failure: str) -> str:
    task, traits = world.state.task_of(agent), world.traits(agent)
    problem = {
        "gave up": "",
        "unclear": "",
        "blocked": "Your block was not accepted: this does not need the human.",
        "silent": "You stopped again without finishing or reporting.",
    }.get(setback.cause, setback.text)
    if attempt < ULTRATHINK:
        fields: dict[str, object] = {"attempt": attempt, "advice": advice, "failure": failure}
    else:
        fields = {"think_word": traits.think_word, "tried": _tried(world.state.ladder_of(agent), setback)}
        if traits.thinks_by_launch and not agent.lifecycle.deep and not gate.closed(world, agent):
            _deepen(world, agent, attempt)
    prompt = "feedback" if attempt < ULTRATHINK else "ultrathink"
    return world.say(agent, world.text(agent, prompt, subject=setback.subject, problem=problem, **fields), "push", task)


def _deepen(world: World, agent: Agent, attempt: int) -> None:
    if agent.alive:
        resume, text = agent.observed.session.conversation is not None, "restarting it with its deepest reasoning"
        agent_flow.request(world, agent, "effort", text, resume=resume, rule=f"attempt {attempt}")
    else:  # the crash has its own restart, which is logged and counted as one
        agent.lifecycle.deepen()
