"""The Review step, and what follows from a receipt once the reviewer has spoken, or has failed to."""

from msgspec.structs import replace

from orcui.core import board, judgement, task_flow, verdict_prompt
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.ladder import Setback
from orcui.model.phase import Checking
from orcui.model.receipt import Receipt, Verdict
from orcui.model.receipt_text import doubt_line
from orcui.model.task import Task
from orcui.model.text import clip
from orcui.model.work import AskVerdict, Opinion
from orcui.rules import ladder, returns, spending, steps

MOST_TRIES = 2
MOST_RETURNS = 2  # of work that has no doubt


def ask(world: World, agent: Agent, task: Task, phase: Checking) -> None:
    assert task.work and task.receipt
    if world.time >= phase.limit_time:
        said = "\n\n".join(dict.fromkeys(filter(None, (task.summary, agent.conversation.last_reply))))
        prompt = world.text(agent, "verdict", **verdict_prompt.fields(task.receipt, task.words, said))
        world.start(
            AskVerdict(world.state.target(agent), task.work, task.receipt, prompt, phase.asked > 0), agent, task
        )


def given(world: World, job: Job, result: Opinion | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if isinstance(result, Opinion):
        spending.count_review(world, result.advice, task.id)
    if not (held := steps.at(world, task, "review")):
        return
    (agent, phase), receipt = held, task.receipt
    assert receipt
    if isinstance(result, Opinion) and result.verdict:
        verdict = replace(result.verdict, text=clip(result.verdict.text, 8000))
        world.log("review", f"{verdict.verdict} for {task.id}", agent, task, result=verdict.text)
        task.receipt = replace(receipt, review=verdict)
        _follow(world, agent, task, task.receipt, verdict)
        return
    why = result.text if isinstance(result, Failed) else result.why_none
    world.log("fault", f"the reviewer gave no verdict: {why}", agent, task)
    wait = max(result.until - world.time, ladder.LEAST_WAIT_S) if isinstance(result, Failed) and result.until else None
    if wait and world.clock + wait - phase.step_at <= world.settings.timing.park:
        task_flow.apply(world, task, Move.STEP, limit_time=world.time + wait)
    elif phase.asked + 1 < MOST_TRIES:
        task_flow.apply(world, task, Move.STEP, asked=phase.asked + 1)
    else:
        conclude(world, agent, task, judgement.without_verdict(receipt, why))


def _follow(world: World, agent: Agent, task: Task, receipt: Receipt, verdict: Verdict) -> None:
    if verdict.verdict == "APPROVE":
        conclude(world, agent, task, receipt)
    elif verdict.verdict == "NEEDS HUMAN":
        ladder.set_aside(world, agent, task, "doubted", f"The reviewer leaves it to you: {verdict.text}")
    elif receipt.doubts:
        named = tuple(name for name in receipt.old_failures if judgement.names(verdict.text, name))
        problem = f"{task.id} is not done. The reviewer upheld these doubts:\n{_doubts(receipt)}"
        ladder.climb(world, agent, Setback("audit", returns.subject_of(named), problem, task.id), verdict.text)
    elif task.ladder.count_return("changes") <= MOST_RETURNS:
        returns.tell(world, agent, task, "changes", remarks=verdict.text or "It gave no reason.")
    else:
        conclude(world, agent, task, replace(receipt, overruled=True))


def conclude(world: World, agent: Agent, task: Task, receipt: Receipt) -> None:
    """For work that no check holds back."""
    task.receipt = receipt
    if receipt.lands and task.branch:
        steps.go(world, task, "land")
    elif receipt.lands:
        board.finish(world, task, receipt)
    elif returns.first_time(task, "doubted"):
        returns.tell(world, agent, task, "doubted", doubts=_doubts(receipt))
    else:
        ladder.set_aside(
            world, agent, task, "doubted", f"No reviewer has settled: {'; '.join(map(doubt_line, receipt.doubts))}."
        )


def _doubts(receipt: Receipt) -> str:
    return returns.bulleted(tuple(map(doubt_line, receipt.doubts)))
