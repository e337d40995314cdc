"""Tasks. What is public of where one stands is derived from its phase."""

from typing import Literal

from msgspec import Struct, field

from orcui.model.checks import CheckRun
from orcui.model.issues import reference
from orcui.model.ladder import Ladder, Rung, Setback
from orcui.model.phase import (
    AnyPhase,
    Blocked,
    Cancelled,
    Checking,
    CheckStep,
    Claim,
    Done,
    Merging,
    Parked,
    Queued,
    Status,
)
from orcui.model.receipt import Receipt, Result
from orcui.model.work import Work

Priority = Literal["critical", "high", "medium", "low"]
PRIORITIES: tuple[Priority, ...] = ("critical", "high", "medium", "low")


class Source(Struct, frozen=True):
    """The checklist item or the issue that a task came from."""

    path: str
    key: str
    sync: bool = False
    label: str = ""  # of an issue: the one that it was taken for
    withheld: str = ""  # an issue's text, which no agent is to see until the human agrees
    issue: int | None = None  # its number, if it is an issue; `path` is then the address of its repository


class Task(Struct):
    id: str
    title: str
    detail: str = ""
    team: str = "main"
    role: str | None = None
    priority: Priority = "medium"
    order: float = 0
    after: list[str] = []
    check: str | None = None
    source: Source | None = None
    created: float = 0

    # Written by core/task_flow.py alone.
    phase: AnyPhase = field(default_factory=Queued)
    changed: float = 0  # when its status last did
    changed_at: float = 0  # the same, in supervised time

    assigned_by: str | None = None  # "human", "rule" or an agent's name
    rushed_time: float = 0  # when it was assigned to be taken at once
    amendments: list[str] = []  # the human's words
    summary: str = ""  # the worker's last report, or why it is blocked
    reported: str = ""  # the last report that it is done, which outlasts a block
    noted: bool = False
    ladder: Ladder = field(default_factory=Ladder)
    past_rungs: list[Rung] = []  # from before an unblock

    work: Work | None = None  # from when it first has a folder
    tip: str | None = None  # the commit or tree that its diff ends at, once it has been checked or left
    shared: bool = False  # another task was active in its folder
    receipt: Receipt | None = None  # the latest
    best_passed: int | None = None
    moves: int = 0  # to another worker, or to a fresh start after a stall
    handoff: str = ""  # for whoever resumes it
    stale: bool = False  # its base holds work that has been rejected, so it resumes on the team's latest
    rejections: int = 0
    rejected: str | None = None  # the change that was last rejected, as one commit
    follows_up: list[str] = []
    pull: str | None = None  # the address of its pull request, which may since have been merged or closed
    tokens: int = 0  # spent on it since its budget was last granted
    dollars: float = 0

    @property
    def branch(self) -> str | None:
        return self.work.branch if self.work else None

    @property
    def run(self) -> CheckRun | None:
        return self.receipt.run if self.receipt else None

    @property
    def issue(self) -> tuple[str, int] | None:
        """Its repository's address, and its number."""
        return (self.source.path, self.source.issue) if self.source and self.source.issue else None

    @property
    def issue_reference(self) -> str | None:
        return reference(*self.issue) if self.issue else None

    @property
    def withheld(self) -> str:
        return self.source.withheld if self.source else ""

    @property
    def words(self) -> str:
        """All that it asks."""
        return "\n".join([self.title, self.detail, *self.amendments]).strip()

    @property
    def status(self) -> Status:
        return self.phase.status

    @property
    def reason(self) -> str | None:
        return getattr(self.phase, "reason", None)

    @property
    def assignee(self) -> str | None:
        return self.phase.worker

    @property
    def open(self) -> bool:
        return not isinstance(self.phase, (Done, Cancelled))

    @property
    def accepting_lands(self) -> bool:
        """It is doubted work with a commit of its own, which needs no worker to land."""
        return bool(self.reason == "doubted" and self.branch and self.receipt and self.receipt.commit)

    @property
    def needs_human(self) -> bool:
        return isinstance(self.phase, Blocked)

    @property
    def wanted(self) -> bool:
        """It goes to the next free worker, whether or not its team has a PM."""
        moves_on = self.reason in ("limited", "stalled", "error")
        return moves_on or (isinstance(self.phase, Queued) and self.phase.wanted)

    @property
    def urgency(self) -> float:
        """It takes the worker from a task that has less."""
        return self.rushed_time or float(self.priority == "critical")

    @property
    def parked(self) -> Parked | None:
        return self.phase if isinstance(self.phase, Parked) else None

    @property
    def resumes(self) -> str | None:
        """The worker that had it when it was parked, until one takes it again."""
        return self.assignee if self.parked else getattr(self.phase, "resumes", None)

    @property
    def claim(self) -> Claim | None:
        return getattr(self.phase, "claim", None)

    @property
    def setback(self) -> Setback | None:
        return getattr(self.phase, "setback", None)

    @property
    def trouble(self) -> str:
        return getattr(self.phase, "trouble", "")

    @property
    def step(self) -> CheckStep | None:
        return self.phase.step if isinstance(self.phase, Checking) else None

    @property
    def merging(self) -> bool:
        return self.step == "land" or isinstance(self.phase, Merging)

    @property
    def result(self) -> Result | None:
        return self.phase.result if isinstance(self.phase, Done) else None

    @property
    def shown_receipt(self) -> Receipt | None:
        """One whose result can be stated: not while the steps still run, nor where they were cut short."""
        receipt = self.receipt
        if receipt is None or self.result:
            return receipt
        settled = receipt.commit is not None and self.step not in ("commit", "check", "review", "update")
        return receipt if settled and not receipt.lands else None

    @property
    def finished(self) -> bool:
        """Done, in a way that ticks it in its list. One that changed nothing is so only once the human keeps it."""
        return isinstance(self.phase, Done) and (self.phase.result != "unchanged" or self.phase.kept)

    @property
    def kept(self) -> bool:
        return isinstance(self.phase, Done) and self.phase.kept

    @property
    def follow_up(self) -> str | None:
        return self.phase.follow_up if isinstance(self.phase, Done) else None

    @property
    def merged(self) -> bool:
        """On the forge."""
        return isinstance(self.phase, Done) and self.phase.merged

    @property
    def irrevocable(self) -> bool:
        """Done in place, or merged on the forge. One that `merge` has delivered is known only to git/ledger.py."""
        return isinstance(self.phase, Done) and (self.branch is None or self.phase.merged)

    @property
    def landed(self) -> bool:
        return (
            isinstance(self.phase, Done)
            and bool(self.branch)
            and self.result != "unchanged"
            and not self.phase.unmerged
        )

    @property
    def outcome(self) -> str:
        """Of a done task, in a word."""
        return self.result or ("verified" if self.verified else "unverified")

    @property
    def verified(self) -> bool:
        return isinstance(self.phase, Done) and self.phase.verified

    @property
    def frees_dependants(self) -> bool:
        return isinstance(self.phase, Done) and not self.phase.unmerged

    @property
    def rungs(self) -> list[Rung]:
        """Across unblocks."""
        return [*self.past_rungs, *self.ladder.rungs]

    @property
    def rank(self) -> tuple[int, float]:
        return PRIORITIES.index(self.priority), self.order

    @property
    def number(self) -> int:
        return int(self.id[1:])

    def as_json(self) -> dict[str, object]:
        """What `status` and `task list` give of it."""
        keys = ("id", "title", "status", "reason", "assignee", "team", "role", "priority", "after", "verified")
        return {key: getattr(self, key) for key in (*keys, "result")}


class ListItem(Struct, frozen=True):
    """One item of a task list."""

    key: str  # the same at each import, while the item's text and place in the outline are
    title: str
    detail: str = ""
    done: bool = False  # or for another reason not to be added
    after: tuple[str, ...] = ()  # keys of the items that it waits for
    priority: Priority = "medium"
    former_key: str = ""  # the key that release 1 gave it, if that is another

    def task_in(self, by_key: dict[str, Task]) -> Task | None:
        return by_key.get(self.key) or by_key.get(self.former_key)


def without_waiting(task: "Task", others: list[str]) -> tuple[str, ...]:
    """The command after which it no longer waits for those, and still waits for the rest."""
    rest = [word for id in task.after if id not in others for word in ("--after", id)]
    return ("task", "edit", task.id, *(rest or ["--no-after"]))


def ids_in(text: str) -> tuple[str, ...]:
    """As people list tasks: apart by commas or spaces."""
    return tuple(text.replace(",", " ").split())
