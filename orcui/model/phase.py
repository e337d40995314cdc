"""The phases of a task. Each carries only its own data; core/task_flow.py has the moves between them."""

from typing import ClassVar, Literal

from msgspec import Struct

from orcui.model.ladder import Setback
from orcui.model.receipt import Receipt, Result

Status = Literal["pending", "assigned", "in_progress", "checking", "done", "cancelled", "blocked"]
BlockReason = Literal["retries", "reported", "doubted", "moved", "consent", "dependency"]
ParkReason = Literal["question", "limited", "stalled", "budget", "error"]
CheckStep = Literal["commit", "check", "review", "land", "update"]


class Claim(Struct, frozen=True):
    """A worker's report, which is judged when its turn has ended."""

    kind: Literal["done", "block", "accept"]  # accept is the human's, and skips the check
    text: str
    clock: float
    by_human: bool = False


class Phase(Struct, frozen=True, tag=True, kw_only=True):
    status: ClassVar[Status]
    holds_worker: ClassVar[bool] = False

    worker: str | None = None  # an agent's name; once the task is blocked or closed, the last that it had


class Queued(Phase, frozen=True):
    """On the board, with no worker."""

    status = "pending"
    wanted: bool = False  # it was assigned to nobody in particular, and goes to the next free worker
    resumes: str | None = None  # the worker that had it when it was parked


class Assigned(Phase, frozen=True):
    """In its worker's queue."""

    status = "assigned"


class Starting(Phase, frozen=True):
    """Its worker's folder is being made ready, or its text is on the way."""

    status = "assigned"
    holds_worker = True
    trouble: str = ""  # something that only the human can mend


class Working(Phase, frozen=True):
    """The model has it."""

    status = "in_progress"
    holds_worker = True
    claim: Claim | None = None  # a report that it is blocked
    in_place: bool = False  # it would have been parked, but has changed files in the user's checkout
    interrupted_at: float | None = None  # for a stall
    trouble: str = ""


class Advising(Phase, frozen=True):
    """The reviewer has its worker's setback."""

    status = "in_progress"
    holds_worker = True
    setback: Setback
    claim: Claim | None = None


class Checking(Phase, frozen=True):
    """It was reported done, and is being judged."""

    status = "checking"
    holds_worker = True
    claim: Claim
    step: CheckStep | None = None  # None until its worker's turn is over
    step_at: float = 0
    setback: Setback | None = None  # from before the report; the steps wait for the advice on it
    trouble: str = ""
    ignored: tuple[str, ...] = ()  # files that the worker wrote and git ignores, each with its rule
    approved: Receipt | None = None  # an earlier one, if the worker has edited nothing since
    asked: int = 0  # reviewers that gave no verdict
    limit_time: float = 0  # when the reviewer's usage limit ends
    clashed: bool = False  # its check failed on top of the team's latest work


class Merging(Phase, frozen=True):
    """The human has accepted doubted work, which lands with no worker."""

    status = "checking"


class Resetting(Phase, frozen=True):
    """Its worker is being restarted, and will be told of it again."""

    status = "blocked"
    holds_worker = True
    reason: ClassVar[str] = "reset"


class Preempted(Phase, frozen=True):
    """Set aside for a critical task, and first in its worker's queue."""

    status = "blocked"
    reason: ClassVar[str] = "preempted"


class Parked(Phase, frozen=True):
    """Set aside whole, with its edits saved, until its cause ends or another worker takes it."""

    status = "blocked"
    reason: ParkReason
    waits_for: str  # in words for the human
    question: str = ""
    asked_time: float = 0
    until_time: float | None = None  # when the usage limit ends
    own_budget: bool = False  # it is over the budget for a task, and not that for the period
    pointed: bool = False  # the human has been told that a message to its worker does not answer it


class Blocked(Phase, frozen=True):
    """It waits for the human."""

    status = "blocked"
    reason: BlockReason


class Done(Phase, frozen=True):
    """Finished."""

    status = "done"
    result: Result | None = None  # None if release 1 closed it
    verified: bool = False
    kept: bool = False  # by the human
    merged: bool = False  # on the forge
    follow_up: str | None = None  # the task that was added when it was rejected too late to be taken back
    unmerged: bool = False  # its change is only on its own branch, so its dependants still wait
    commit: str | None = None  # that change as one commit, once a dependant has waited for it
    sought_at: float | None = None  # when orcui last looked whether the human has merged it


class Cancelled(Phase, frozen=True):
    """Called off."""

    status = "cancelled"


AnyPhase = (
    Queued
    | Assigned
    | Starting
    | Working
    | Advising
    | Checking
    | Merging
    | Resetting
    | Preempted
    | Parked
    | Blocked
    | Done
    | Cancelled
)
