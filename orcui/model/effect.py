"""Slow work that the rules ask for, and what comes back.

An effect is stored before it runs and runs again if the engine dies first, so each must be safe to repeat.
One that fails raises OrcuiError, which comes back as Failed.
"""

from typing import TYPE_CHECKING, Union

from msgspec import Struct

from orcui.model.checks import CheckRun, Finding
from orcui.model.conversation import Note
from orcui.model.observation import Process, Tokens
from orcui.model.settings import AgentSpec, Kind


class Effect(Struct, frozen=True, tag=True):
    pass


class Failed(Struct, frozen=True):
    text: str
    passing: bool = False  # another try may do


class Target(Struct, frozen=True):
    """One generation of an agent, as an effect needs to know it."""

    id: str
    name: str
    generation: int
    tag: str  # the value of the pane option that marks its pane
    spec: AgentSpec
    process: Process | None = None
    folder: str | None = None
    conversation: str | None = None
    transcript: str | None = None
    adopted: bool = False
    in_shell: bool = False

    @property
    def token(self) -> str:
        """In the environment of this generation, and so of all that it starts."""
        return f"{self.tag}:{self.generation}"


class Deliver(Effect, frozen=True):
    target: Target
    message: str
    text: str
    previous: str = ""  # the message before it, which an interrupt may have put back in the input box
    interrupt: bool = False
    submitted: bool = False  # an earlier try may have sent it


class Delivery(Struct, frozen=True):
    sent: bool
    why: str = ""  # if not sent
    had: bool = False  # the model has it, as far as anything will ever show
    submitted: bool = False  # Enter was pressed


class RunCompaction(Effect, frozen=True):
    target: Target


class PressChoice(Effect, frozen=True):
    target: Target
    question: str
    label: str


class WriteArtifact(Effect, frozen=True):
    """Returns the file's path."""

    target: Target
    reason: str
    time: float
    task: dict[str, str] | None
    last_reply: str
    notes: tuple[Note, ...]


class Stop(Effect, frozen=True):
    target: Target
    close: bool = False  # also remove its pane


class Start(Effect, frozen=True):
    target: Target  # the new generation
    instructions: str
    resume: bool = False
    deep: bool = False


class Started(Struct, frozen=True):
    pane: str
    folder: str
    role: str  # the instructions with the role file
    conversation: str | None = None
    warning: str = ""


class TakePanes(Effect, frozen=True):
    """Find the agents in a pane or a session. Returns a tuple of Taken."""

    where: str
    name: str | None
    role: str | None
    team: str | None
    pm: str | None


class Taken(Struct, frozen=True):
    pane: str
    session: str
    window: str
    kind: Kind
    process: Process
    folder: str
    command: tuple[str, ...]  # its command line without a prompt or a conversation
    in_shell: bool
    foreign: bool
    is_pm: bool = False


class TagPane(Effect, frozen=True):
    target: Target
    pane: str


class UntagPane(Effect, frozen=True):
    target: Target


class Review(Effect, frozen=True):
    target: Target
    prompt: str


class Advice(Struct, frozen=True):
    text: str
    tokens: Tokens = Tokens()
    cost_usd: float | None = None
    seconds: float = 0


class Prepare(Effect, frozen=True):
    """Make a worker's folder ready for a task, and return what the task's diff starts from, or None outside git.

    With a branch: bring the team's branch up to the user's, then check out the task's, new or as it was left.
    Without: only record the tree as it stands.
    """

    folder: str
    task: str
    branch: str | None
    team_branch: str


class Verify(Effect, frozen=True):
    """Audit what changed since `base`, and run the check unless this tree has passed it."""

    folder: str
    task: str
    check: str | None
    base: str | None
    env: dict[str, str] = {}


class Verification(Struct, frozen=True):
    tree: str | None = None
    changed: tuple[str, ...] = ()  # paths that differ from the base
    uncommitted: tuple[str, ...] = ()  # those of them that also differ from HEAD
    findings: tuple[Finding, ...] = ()
    run: CheckRun | None = None
    baseline: CheckRun | None = None  # the check at the base; only when `run` names failures


class ListUncommitted(Effect, frozen=True):
    """Returns the paths that differ both from `base` and from HEAD."""

    folder: str
    task: str
    base: str
    report: str  # the worker's, which stands if there are none


class Integrate(Effect, frozen=True):
    """Commit the work on the task's branch, and merge the team's branch into it."""

    folder: str
    task: str
    branch: str
    team_branch: str
    message: str


class Integration(Struct, frozen=True):
    base: str  # the team's tip, which is now the task's base
    commit: str
    tree: str
    conflicts: tuple[str, ...] = ()  # left in the folder for the worker to resolve


class Land(Effect, frozen=True):
    """Move the team's branch to `commit` and free the folder. Returns False if the branch has moved on meanwhile."""

    folder: str
    task: str
    team_branch: str
    commit: str


class Shelve(Effect, frozen=True):
    """Save every edit on the task's branch and clean the folder. Returns the commit."""

    folder: str
    task: str
    branch: str
    team_branch: str
    message: str


class DropWorktree(Effect, frozen=True):
    """Remove an ended worker's folder if it holds nothing unsaved. Returns where its work is, or nothing."""

    folder: str


class MergeTeam(Effect, frozen=True):
    """Bring the team's branch into the user's. Returns a sentence for the human."""

    team_branch: str


class FindTask(Effect, frozen=True):
    """Look for the change of a task that was closed without landing, on the user's branch or the team's."""

    task: str
    title: str
    branch: str
    team_branch: str


class Sought(Struct, frozen=True):
    found: bool
    commit: str  # its whole change as one commit, kept from pruning, for `git cherry-pick`


class Survey(Effect, frozen=True):
    """Returns a mark that changes when a file in the folder does."""

    folder: str


class Tick(Effect, frozen=True):
    """Tick an item in a checklist."""

    path: str
    key: str


class SaveRoster(Effect, frozen=True):
    """Set keys of one agent's table in the roster."""

    name: str
    table: dict[str, str | bool | list[str]]


class Notify(Effect, frozen=True):
    title: str
    body: str


if TYPE_CHECKING:
    AnyEffect = Effect
else:  # the decoder needs every member
    AnyEffect = Union[*Effect.__subclasses__()]


class Job(Struct):
    id: str
    effect: AnyEffect
    actor: str = "rule"
    agent: str | None = None
    task: str | None = None
    request: int | None = None  # the command that waits for it


class Outcome(Struct, frozen=True):
    job: str
    result: object
