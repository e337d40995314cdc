"""Judging each finished turn, once and in order, and noticing a worker that stops without a word."""

from orcui import replies
from orcui.commands import messages, reports
from orcui.core import board, budget
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.errors import RefusedError
from orcui.model.ladder import WHOLE_TASK, Cause, Setback
from orcui.model.observation import Turn
from orcui.model.phase import Claim
from orcui.model.task import Task
from orcui.model.text import gist
from orcui.rules import gate, ladder, returns, strikes


def run(world: World) -> None:
    for agent in world.state.agents.values():
        messages.forget_old(world, agent)
        if (
            not (agent.conversation.turns or agent.conversation.silent)
            or gate.in_transit(agent)
            or gate.paused(world, agent)
        ):
            continue
        # A PM's words count at once. A worker's wait for the end of its work, which may say more.
        if agent.seen.state in ("busy", "waiting") and not agent.is_pm and not world.traits(agent).posts:
            continue
        while agent.conversation.turns and not world.state.setback_of(agent) and not agent.cycle:
            if agent.conversation.turns[0].id not in agent.conversation.excused and gate.held(world, agent):
                break
            _judge(world, agent, *agent.conversation.next_turn())
        if agent.conversation.silent and not gate.closed(world, agent):
            _silent_stop(world, agent)


def _judge(world: World, agent: Agent, turn: Turn, excused: bool) -> None:
    task = world.state.task_of(agent)
    if turn.end == "failed" or agent.spec.role == "sentry" or (task and task.status in ("assigned", "blocked")):
        return
    if agent.is_pm:
        if turn.end == "finished":
            strikes.hear(world, agent, turn.reply, excused)
        return
    strikes.look_for_activity(world, agent)
    if task:
        agent.conversation.stop_silently(background=turn.background, first=excused)
    if turn.end == "interrupted":
        return
    if turn.denied:
        rules = ", ".join(f'"{rule}"' for rule in turn.denied)
        agent.troubles["denied"] = f"was denied a tool, and cannot ask. Allow it: add {rules} to permissions.allow"
    else:
        agent.troubles.pop("denied", None)
    if task:
        _take_report(world, agent, task, turn)
    if excused and agent.adopted and not (task and task.claim) and replies.read_reply(turn.reply).verdict == "gives_up":
        agent.troubles["gave up"] = f"gave up on what you asked: {gist(turn.reply, 300)}"
    had_work = task is not None or agent.conversation.heard in ("talk", "push", "")
    if (
        had_work
        and not world.state.setback_of(agent)
        and agent.task == (task and task.id)
        and not (excused or turn.denied or agent.seen.notice)
    ):  # a notice warns of a usage limit
        _read(world, agent, task, turn)


def _take_report(world: World, agent: Agent, task: Task, turn: Turn) -> None:
    made = [report for reply in (*turn.earlier, turn.reply) for report in replies.reports(reply)]
    report = next((each for each in reversed(made) if each.task == task.id), None)
    if report is None or task.claim:
        return
    with world.acting(agent.name):
        if report.kind == "block":
            board.claim(world, task, Claim("block", report.text, world.clock))
            return
        try:
            reports.report_done(world, agent, task, report.text)
            return
        except RefusedError as refusal:
            why = str(refusal)
    returns.refuse(world, agent, task, why)


def _read(world: World, agent: Agent, task: Task | None, turn: Turn) -> None:
    """Words only decide whether the reviewer is asked. After a report, the steps decide."""
    if task and task.claim:
        return
    verdict = replies.read_reply(turn.reply)
    more_to_come = agent.conversation.question or turn.background  # which will tell more, and for nothing
    if verdict.verdict != "gives_up" and (verdict.verdict != "unclear" or more_to_come):
        return
    subject = verdict.subject or WHOLE_TASK
    if any(rung.subject == subject and rung.time > turn.time for rung in world.state.ladder_of(agent).rungs):
        return  # said before it had the last push
    cause: Cause = "gave up" if verdict.verdict == "gives_up" else "unclear"
    ladder.set_back(world, agent, Setback(cause, subject, turn.reply, agent.task), verdict.why)


def _has_reason_to_wait(world: World, agent: Agent, task: Task) -> bool:
    if task.claim or task.trouble or agent.conversation.question or "denied" in agent.troubles:
        return True
    if agent.conversation.awaits_background and world.clock - agent.observed.since < world.settings.timing.stall:
        return True
    return bool(
        world.state.meta.over_budget
        or budget.over_own(world.settings, task)
        or agent.seen.notice
        or agent.compaction.wanted_by
    )


def _has_stopped(world: World, agent: Agent) -> bool:
    if agent.spec.kind == "generic" and world.traits(agent).posts:  # a user's own loop never shows as idle
        return not (agent.conversation.turns or world.state.setback_of(agent) or world.state.waiting_for(agent))
    return gate.at_rest(world, agent)


def _silent_stop(world: World, agent: Agent) -> None:
    task = world.state.task_of(agent)
    if task is None or task.status != "in_progress":
        return
    if _has_reason_to_wait(world, agent, task) or not _has_stopped(world, agent):
        return
    nudged = agent.conversation.nudged
    agent.conversation.answer_stop(nudge=True)
    if not nudged:
        ref = world.say(agent, world.text(agent, "nudge", id=task.id, title=task.title), "push", task)
        if not world.state.meta.dry_run:
            rule = "it stopped on an open task with no report"
            world.log(
                "nudge",
                "asked to go on or report",
                agent,
                task,
                ref=ref,
                rule=rule,
                reply=agent.conversation.last_reply,
            )
    elif replies.asks(agent.conversation.last_reply):
        agent.conversation.ask(HUMAN, agent.conversation.last_reply, world.clock)
    else:
        setback = Setback("silent", WHOLE_TASK, agent.conversation.last_reply, task.id)
        ladder.set_back(world, agent, setback, "it stopped again with no report")
