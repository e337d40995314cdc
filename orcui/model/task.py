"""Tasks, and the retry ladder that each carries."""

from typing import Literal

from msgspec import Struct, field

from orcui.model.checks import CheckRun, Finding

Status = Literal["pending", "assigned", "in_progress", "checking", "done", "cancelled", "blocked"]
Priority = Literal["critical", "high", "medium", "low"]
BlockReason = Literal["retries", "reported", "reset", "preempted"]
Cause = Literal["gave up", "unclear", "blocked", "silent", "check", "audit", "old failures", "conflict"]

PRIORITIES: tuple[Priority, ...] = ("critical", "high", "medium", "low")
WHOLE_TASK = "the task"  # the subject of a rung that names no test or item
LAST_ADVISED, ULTRATHINK, LAST_ATTEMPT = 3, 4, 5


class Setback(Struct, frozen=True):
    """A reason to climb, before the reviewer has spoken."""

    cause: Cause
    subject: str
    text: str  # the worker's reply, or the failing lines
    task: str | None = None
    unchanged: bool = False  # the task has changed no file


class Rung(Struct, frozen=True):
    subject: str
    attempt: int
    time: float
    cause: Cause
    text: str
    advice: str = ""
    ref: str | None = None  # ties it to its events


class Ladder(Struct):
    rungs: list[Rung] = []
    dismissed: int = 0  # setbacks that cost no rung

    def attempts(self, subject: str) -> int:
        return sum(rung.subject == subject for rung in self.rungs)

    @property
    def last_advice(self) -> str:
        return next((rung.advice for rung in reversed(self.rungs) if rung.advice), "")


class Claim(Struct, frozen=True):
    """A worker's report, which is judged when its turn has ended."""

    kind: Literal["done", "block", "accept"]  # accept is the human's, and skips the check
    text: str
    clock: float
    by_human: bool = False


class Source(Struct, frozen=True):
    """The checklist item that a task came from."""

    path: str
    key: str
    sync: bool = False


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

    status: Status = "pending"
    reason: BlockReason | None = None
    assignee: str | None = None  # an agent's name
    assigned_by: str | None = None  # "human", "rule" or an agent's name
    wanted: bool = False  # it was assigned to nobody in particular, and goes to the next free worker
    changed: float = 0  # when the status last did
    changed_at: float = 0  # the same, in supervised time
    amendments: list[str] = []  # the human's words
    summary: str = ""  # the worker's last report, or why it is blocked
    trouble: str = ""  # something that only the human can mend, such as a check that cannot run
    noted: bool = False
    refusals: int = 0  # of its done, by the stop gate

    ladder: Ladder = field(default_factory=Ladder)
    past_rungs: list[Rung] = []  # from before an unblock
    claim: Claim | None = None
    nudged: bool = False

    folder: str | None = None
    branch: str | None = None
    base: str | None = None  # the commit or tree that its diff starts from
    tip: str | None = None  # the commit or tree that its diff ends at, once it has been checked or left
    stage: Literal["verify", "integrate", "reverify", "land"] | None = None
    commit: str | None = None  # what will land on the team's branch
    shared: bool = False  # another task was active in its folder
    run: CheckRun | None = None
    best_passed: int | None = None
    findings: list[Finding] = []
    old_failures: list[str] = []  # failed before it began, and still do
    verified: bool = False

    @property
    def open(self) -> bool:
        return self.status not in ("done", "cancelled")

    @property
    def needs_human(self) -> bool:
        return self.status == "blocked" and self.reason in ("retries", "reported")

    @property
    def rungs(self) -> list[Rung]:
        """Across unblocks."""
        return [*self.past_rungs, *self.ladder.rungs]

    @property
    def rank(self) -> tuple[int, float]:
        return PRIORITIES.index(self.priority), self.order


class ListItem(Struct, frozen=True):
    """One line of a Markdown checklist, in the file's order."""

    key: str  # the same at each import, while the item's text and place in the outline are
    title: str
    detail: str = ""
    done: bool = False
    after: tuple[str, ...] = ()  # keys of the items nested in it


def ids_in(text: str) -> tuple[str, ...]:
    """As people list tasks: apart by commas or spaces."""
    return tuple(text.replace(",", " ").split())
