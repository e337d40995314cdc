"""A task's life: the table of its legal moves, and the one function that makes them.

1. A task is in one phase (model/phase.py), and only `apply` changes it.
2. A move that the table lacks raises.
3. A move to another phase keeps the worker, and nothing else. A move within a phase keeps what it does not set.
4. What a phase began ends with it: its review, its check, and its hold on a worker.
"""

from enum import Enum

from msgspec.structs import replace

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import ListUncommitted, Review
from orcui.model.ladder import history
from orcui.model.phase import (
    Advising,
    AnyPhase,
    Assigned,
    Blocked,
    Cancelled,
    Checking,
    Done,
    Merging,
    Parked,
    Preempted,
    Queued,
    Resetting,
    Starting,
    Working,
)
from orcui.model.receipt_text import lines
from orcui.model.task import Task
from orcui.model.text import gist
from orcui.model.work import AskVerdict, Examine, Propose


class Move(Enum):
    """Each value says when the move is made."""

    QUEUE = "It is for the next free worker, or its worker has gone"
    ASSIGN = "It is given to a worker"
    TAKE = "That worker is free for it"
    BEGIN = "The model has its text, or a reset is called off"
    REPORT_DONE = "It is reported done, or the human accepts work that must be merged"
    REPORT_BLOCK = "Its worker reports that it is blocked"
    ASK_ADVICE = "Its worker has a setback"
    END_ADVICE = "The reviewer has answered, or the human has"
    STEP = "A step of checking is over, or checking starts again"
    SEND_BACK = "Its worker has more to do: a rung, a refused report, or new text"
    HOLD_UP = "Something needs mending by the human, or has been mended"
    RESET = "Its worker is restarted"
    REOPEN = "Its worker's folder is lost, and is made again"
    PREEMPT = "A critical task takes its worker"
    PARK = "It cannot go on: a question, a usage limit, API errors, a second stall or a budget"
    RESUME = "The question is answered, or the budget allows it again"
    NOTE = "Something is to be remembered, such as that its worker was interrupted"
    BLOCK = "The ladder ends, a doubt stays unsettled, it has moved too often, or someone blocks it"
    UNBLOCK = "The human unblocks it"
    ACCEPT = "The human accepts work that was doubted"
    FINISH = "It has passed or landed, or the human accepts it"
    CANCEL = "A PM or the human cancels it"
    KEEP = "The human keeps it, or takes that back"
    REJECT = "The human rejects it, or one that it needs"
    FOLLOW_UP = "The human rejects it when it can no longer be taken back"
    MERGE = "Its pull request is merged"
    SEEK = "orcui looks whether the human has merged work that they accepted"


_Phases = tuple[type[AnyPhase], ...]
_WITH_WORKER: _Phases = (Starting, Working, Advising, Checking, Resetting)
_UNDER_WAY: _Phases = (Queued, Assigned, *_WITH_WORKER, Preempted, Parked)

# The move, the phases that it leaves, and the phase that it enters. None is the same one.
ROWS: tuple[tuple[Move, _Phases, type[AnyPhase] | None], ...] = (
    (Move.QUEUE, _UNDER_WAY, Queued),
    (Move.ASSIGN, (Queued, Assigned, Preempted, Parked), Assigned),
    (Move.TAKE, (Assigned, Preempted), Starting),
    (Move.BEGIN, (Starting, Resetting), Working),
    (Move.REPORT_DONE, _WITH_WORKER, Checking),
    (Move.REPORT_BLOCK, (Starting, Checking, Resetting), Working),
    (Move.REPORT_BLOCK, (Working, Advising), None),
    (Move.ASK_ADVICE, (Working,), Advising),
    (Move.END_ADVICE, (Advising,), Working),
    (Move.END_ADVICE, (Checking,), None),
    (Move.STEP, (Checking,), None),
    (Move.SEND_BACK, (Working, Advising, Checking, Resetting), Working),
    (Move.HOLD_UP, (Starting, Working, Checking), None),
    (Move.RESET, (Working,), Resetting),
    (Move.REOPEN, _WITH_WORKER, Starting),
    (Move.PREEMPT, (Starting, Working, Advising, Resetting), Preempted),
    (Move.PARK, (Working, Resetting), Parked),
    (Move.RESUME, (Parked,), Queued),
    (Move.NOTE, (Working, Parked), None),
    (Move.BLOCK, (*_UNDER_WAY, Merging), Blocked),
    (Move.UNBLOCK, (Blocked,), Queued),
    (Move.ACCEPT, (Blocked,), Merging),
    (Move.FINISH, (*_UNDER_WAY, Blocked, Merging), Done),
    (Move.CANCEL, (*_UNDER_WAY, Blocked), Cancelled),
    (Move.KEEP, (Done,), None),
    (Move.REJECT, (Done,), Queued),
    (Move.FOLLOW_UP, (Done,), None),
    (Move.MERGE, (Done,), None),
    (Move.SEEK, (Done,), None),
)
TABLE = {(old, move): new or old for move, olds, new in ROWS for old in olds}


class IllegalMoveError(Exception):
    """A fault in orcui: a command must refuse before it comes to this."""


def apply(world: World, task: Task, move: Move, text: str = "", /, **data: object) -> None:
    """`data` are fields of the next phase. The move is logged if it has a text, or changes what `status` shows."""
    old, holder, shown = task.phase, world.holder(task), (task.status, task.reason)
    if (kind := TABLE.get((type(old), move))) is None:
        raise IllegalMoveError(f"{task.id} cannot {move.name} from {type(old).__name__}")
    had_setback, had_step, counted = task.setback, task.step, _counted_as(task)
    fields = {"worker": None if kind is Queued else old.worker, **data}
    task.phase = replace(old, **fields) if kind is type(old) else kind(**fields)  # type: ignore[arg-type]

    if had_setback and not task.setback:
        world.call_off(task, Review)
    if had_step and not task.step:
        world.call_off(task, Propose, Examine, AskVerdict)
    if holder and not kind.holds_worker:
        _free(world, holder, task)
    elif kind.holds_worker and not holder:
        _occupy(world.state.agents[task.assignee or ""], task)
    for name in counted ^ _counted_as(task):
        closed = world.team(task.team).closed
        closed[name] = closed.get(name, 0) + (-1 if name in counted else 1)
    if text or (task.status, task.reason) != shown:
        _log(world, task, text, task.assignee or old.worker)


def _counted_as(task: Task) -> set[str]:
    """Among its team's closed tasks."""
    if task.open:
        return set()
    kept = task.result == "unchanged" and task.finished
    return {task.status, task.result} if task.result and not kept else {task.status}


def _occupy(agent: Agent, task: Task) -> None:
    agent.task = task.id
    agent.conversation.take_task()
    agent.troubles.pop("ladder", None)


def _free(world: World, agent: Agent, task: Task) -> None:
    """Edits in a worktree are saved on the task's branch before the worker gets another."""
    world.call_off(task, ListUncommitted)
    agent.task, agent.left = None, task.id if task.branch and agent.in_worktree else None
    agent.conversation.leave_task(world.clock)


def vacate(agent: Agent) -> None:
    """Its folder no longer holds the edits of the task that it left."""
    agent.left = None


def _log(world: World, task: Task, text: str, worker: str | None) -> None:
    task.changed, task.changed_at = world.time, world.clock
    kind = "done" if task.status == "done" else "blocked" if task.needs_human else "parked" if task.parked else "task"
    status = "parked" if task.parked else task.status
    words = f"{task.id} {status}" + (f" ({task.reason})" if task.reason else "") + (f": {gist(text)}" if text else "")
    result = history(task.rungs) if task.needs_human else ""
    if kind != "task" and task.shown_receipt:
        result = "\n".join([*lines(task.shown_receipt), result]).strip()
    world.log(kind, words, world.state.agents.get(worker or ""), task, result=result)
