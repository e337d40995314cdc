"""What goes with a task's moves, whoever makes them: its text, its worker's queue, and word to the PM."""

from collections.abc import Iterator

from msgspec.structs import replace

from orcui.core import pulls, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import ListUncommitted, Review, Tick
from orcui.model.event import Tally
from orcui.model.ladder import Ladder, history
from orcui.model.message import Message
from orcui.model.phase import (
    Advising,
    Assigned,
    BlockReason,
    Claim,
    Parked,
    Preempted,
    Starting,
)
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.text import bullets, gist
from orcui.model.work import OpenTask

KEPT_RUNGS = 24
_CHECKED = {  # for the PM
    "proven": "passed",
    "passed": "passed",
    "old-failures": "still red, as before the task",
    "unchecked": "not run on its code",
    "unchanged": "not run, as it changed no file",
    "accepted": "overridden by the human",
}
# The data of a check that is yet to begin.
CHECK_AGAIN: dict[str, object] = {
    "step": None,
    "trouble": "",
    "asked": 0,
    "limit_time": 0,
    "clashed": False,
    "approved": None,
}


def task_text(world: World, agent: Agent, task: Task, *, resumed: bool = False) -> str:
    text = world.text(
        agent,
        "task",
        id=task.id,
        title=task.title,
        detail=_detail(world, agent, task),
        amendments=bullets(task.amendments),
        history=history(task.rungs),
        resumed=task.id if resumed else "",
        branch=task.branch,
        check=world.state.check_of(agent, task).command,
        journal=task.id if agent.ephemeral else "",
        # A command could stop an adopted agent at a permission dialog.
        by_command=task.id if agent.launched else "",
        by_line="" if agent.launched else task.id,
    )
    return f"{text}\n\n{task.handoff}".strip()


def _detail(world: World, agent: Agent, task: Task) -> str:
    """An issue is quoted, so that no line of it can pass for one of orcui's or the human's."""
    if not task.issue:
        return task.detail
    quoted = "\n".join(f"> {line}".rstrip() for line in task.detail.splitlines())
    return world.text(agent, "issue", number=task.issue[1], quoted=quoted)


def telling(world: World, task: Task) -> list[Message]:
    """Its [TASK] messages that are still on their way."""
    return [each for each in world.state.messages.values() if each.task == task.id and each.purpose == "task"]


def queue_of(world: World, agent: Agent) -> Iterator[Task]:
    """The tasks that wait for this worker."""
    tasks = world.state.tasks.values()
    return (task for task in tasks if isinstance(task.phase, (Assigned, Preempted)) and task.assignee == agent.name)


def worker_on(world: World, task: Task) -> Agent | None:
    """Its holder, once the folder is ready and its text is at least on the way."""
    return None if isinstance(task.phase, Starting) and not telling(world, task) else world.holder(task)


def give(world: World, task: Task, agent: Agent, *, now: bool = False) -> None:
    task.assigned_by, task.team, task.rushed_time = world.actor, agent.spec.team, world.time if now else 0
    if task.resumes not in (None, agent.name) or task.reason == "stalled":
        task.moves += 1
    if task.parked and task.reason == "limited" and task.assignee != agent.name:
        _note_failover(world, task, task.parked, agent)
    world.team(task.team).had_work = True
    world.team(task.team).waits.pop(task.id, None)
    task_flow.apply(world, task, Move.ASSIGN, f"to {agent.name}", worker=agent.name)


def _note_failover(world: World, task: Task, parked: Parked, agent: Agent) -> None:
    saved = max(0, (parked.until_time or 0) - world.time)
    world.log("failover", f"{task.id} moves from {parked.worker}, which is at its limit, to {agent.name}", agent, task)
    world.tallies.append(Tally(world.time, parked.worker or "", "saved", saved, task.id))


def resume(world: World, task: Task, why: str) -> None:
    """A parked task goes to the next free worker, and by preference to its own."""
    task.assigned_by, world.team(task.team).had_work = world.actor, True
    task_flow.apply(world, task, Move.RESUME, why, wanted=True, resumes=task.assignee)


def note_for_pm(world: World, task: Task, text: str) -> None:
    """It goes with the PM's next message, so that it costs no turn."""
    if (pm := world.state.pm(task.team)) and pm.want == "running" and pm.name != world.actor:
        pm.conversation.add_to_preface(text)


def offer(world: World, task: Task, resumes: str | None = None) -> None:
    """To the next free worker."""
    task.assigned_by = world.actor
    text = "for the next free worker" * (task.status != "pending")
    task_flow.apply(world, task, Move.QUEUE, text, wanted=True, resumes=resumes)


def claim(world: World, task: Task, report: Claim) -> None:
    task.summary = report.text
    task.reported = report.text if report.kind == "done" else task.reported
    if report.by_human and (agent := world.holder(task)):
        end_review(world, agent)
    if report.kind != "block":
        task_flow.apply(world, task, Move.REPORT_DONE, report.text, claim=report, setback=task.setback, **CHECK_AGAIN)
        return
    mend(world, task)
    world.call_off(task, ListUncommitted)
    task_flow.apply(world, task, Move.REPORT_BLOCK, claim=report)
    world.log("task", f"{task.id} reported blocked: {gist(report.text)}", world.holder(task), task)


def mend(world: World, task: Task) -> None:
    """Whatever held it up may be gone."""
    if task.trouble:
        task_flow.apply(world, task, Move.HOLD_UP, trouble="")


def end_review(world: World, agent: Agent) -> None:
    task = world.state.task_of(agent)
    if task is None:
        world.call_off(agent, Review)
        agent.conversation.await_advice(None)
    elif isinstance(task.phase, Advising):
        task_flow.apply(world, task, Move.END_ADVICE, claim=task.claim)
    elif task.setback:
        task_flow.apply(world, task, Move.END_ADVICE, setback=None)


def send_back(world: World, agent: Agent, task: Task) -> None:
    """End its checking, wherever that stands. The caller tells the worker why."""
    world.call_off(task, ListUncommitted)
    task_flow.apply(world, task, Move.SEND_BACK, claim=None)
    agent.conversation.answer_stop()


def reopen(world: World, agent: Agent, task: Task) -> None:
    """Hand it over again in a new folder. What was on its way to the worker about it spoke of the old."""
    for message in world.state.waiting_for(agent):
        if message.task == task.id:
            del world.state.messages[message.id]
    world.call_off(task, OpenTask)
    task_flow.apply(world, task, Move.REOPEN, "its folder is made again from its branch", trouble="")


def give_back(world: World, agent: Agent, why: str) -> None:
    """Return a worker's tasks to the board, each with its ladder and its work."""
    held = world.state.task_of(agent)
    for task in [*([held] if held else []), *queue_of(world, agent)]:
        task_flow.apply(world, task, Move.QUEUE, why)


def tell_pm(world: World, task: Task, prompt: str, **fields: object) -> None:
    pm = world.state.pm(task.team)
    if pm and pm.want == "running" and pm.name != world.actor:
        text = world.text(pm, prompt, id=task.id, title=task.title, worker=task.assignee or "the human", **fields)
        world.say(pm, text, "news", task)


def _note_check(world: World, task: Task) -> None:
    """For a task whose edits the team now has, merged or in place."""
    if run := task.run:
        world.team(task.team).red = list(run.failures) or [run.command] * run.red


def accepted(task: Task) -> Receipt:
    return replace(task.receipt or Receipt(), accepted=True)


def finish(world: World, task: Task, receipt: Receipt, *, landed: bool = False) -> None:
    assert receipt.lands or receipt.result == "unchanged"
    task.receipt, worker = receipt, world.holder(task)
    unmerged = task.branch is not None and not landed and receipt.result != "unchanged"
    if not unmerged:
        _note_check(world, task)
    text = receipt.result + (f". {task.summary}" if task.summary else "")
    task_flow.apply(world, task, Move.FINISH, text, result=receipt.result, verified=receipt.verified, unmerged=unmerged)
    if landed:
        pulls.landed(world, task)
    if worker and landed:
        task_flow.vacate(worker)
    team = world.team(task.team)
    team.blocked_in_a_row, team.empty_clears, team.spun = 0, 0, False
    for agent in filter(None, (worker, world.state.pm(task.team))):
        agent.lifecycle.forgive_restarts()
    if worker:
        worker.lifecycle.count_task()
    if task.finished:
        tick(world, task)
    tell_pm(world, task, "told-done", summary=task.summary or task.title, checked=_CHECKED[receipt.result])


def tick(world: World, task: Task) -> None:
    """Make its list say whether it is finished."""
    if task.source and task.source.sync:
        world.start(Tick(task.source.path, task.source.key, task.finished))


def renew_limits(task: Task) -> None:
    """A fresh ladder, and its moves and budget again."""
    task.moves, task.tokens, task.dollars = 0, 0, 0
    task.past_rungs, task.ladder = task.rungs[-KEPT_RUNGS:], Ladder()


def block(world: World, task: Task, reason: BlockReason, text: str) -> None:
    """For the human to settle."""
    if worker := world.holder(task):
        worker.lifecycle.count_task()
    if not task.branch:
        _note_check(world, task)
    task.summary = text
    task_flow.apply(world, task, Move.BLOCK, text, reason=reason)
    tell_pm(world, task, "told-blocked", summary=text or reason)


def stop_worker(world: World, task: Task, prompt: str, **fields: object) -> None:
    """Before a task is taken from its worker: stop the worker, if it has begun on it."""
    agent = world.holder(task)
    sent = any(message.status != "held" for message in telling(world, task))
    if agent and (task.status != "assigned" or sent):
        world.say(agent, world.text(agent, prompt, id=task.id, **fields), "news", task, interrupt=True)
