"""Slow work that the rules ask for, and what comes back.

An effect is stored before it runs and runs again if the engine dies first, so each must be safe to repeat.
One that fails raises OrcuiError, which comes back as Failed.
"""

from msgspec import Struct

from orcui.model.conversation import Note
from orcui.model.forge import Cause
from orcui.model.issues import IssueQuery
from orcui.model.observation import Process, Seen, Tokens
from orcui.model.settings import AgentSpec, Kind


class Effect(Struct, frozen=True, tag=True):
    pass


class Failed(Struct, frozen=True):
    text: str
    passing: bool = False  # another try may do
    until: float | None = None  # the time at which the usage limit that stopped it ends
    forge: Cause | None = None  # why, if it was a forge that failed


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
    overruled: tuple[int, Seen] | None = None  # its state while its transcript has that length, against its screen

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


class Interrupt(Effect, frozen=True):
    """Cut off its turn, and type nothing."""

    target: Target


class FindCommand(Effect, frozen=True):
    """Returns whether a process that the agent started after `since_time` still runs."""

    target: Target
    since_time: float


class FindActivity(Effect, frozen=True):
    """Returns whether it has used a tool past that offset of its transcript, or its files no longer have that mark."""

    target: Target
    offset: int
    mark: str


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
    role_mark: str | None = None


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
    named: bool = True  # its window was named by the user, and not by tmux for its program


class TagPane(Effect, frozen=True):
    target: Target
    pane: str


class UntagPane(Effect, frozen=True):
    target: Target


class Review(Effect, frozen=True):
    target: Target
    prompt: str
    again: bool = False  # takes another configured kind, if there is one
    after_time: float = 0  # it waits for a usage limit to end
    waited_s: float = 0  # for such limits, in all


class Advice(Struct, frozen=True):
    text: str
    tokens: Tokens = Tokens()
    cost_usd: float | None = None
    seconds: float = 0


class ListUncommitted(Effect, frozen=True):
    """Returns the paths that differ both from `base` and from HEAD."""

    folder: str
    task: str
    base: str
    report: str  # the worker's, which stands if there are none


class DropWorktree(Effect, frozen=True):
    """Remove an ended worker's folder if it holds nothing unsaved. Returns where its work is, or nothing."""

    folder: str


class MergeTeam(Effect, frozen=True):
    """Bring the team's branch into the user's. Returns what to tell the human."""

    team_branch: str
    kept: bool = False  # only the tasks that the human has kept, checked as that set
    dry_run: bool = False


class Survey(Effect, frozen=True):
    """Returns a mark that changes when a file in the folder does."""

    folder: str


class Tick(Effect, frozen=True):
    """Tick an item in a checklist, or take the tick back."""

    path: str
    key: str
    done: bool = True


class SaveRoster(Effect, frozen=True):
    """Set keys of one agent's table in the roster, or with None drop it."""

    name: str
    table: dict[str, str | bool | list[str]] | None


class ReadIssues(Effect, frozen=True):
    """Returns an IssueListing."""

    query: IssueQuery


class Notify(Effect, frozen=True):
    title: str
    body: str


class Publish(Effect, frozen=True):
    """Put a bulletin on the phone, in the place of any earlier form of it. Returns Published."""

    key: str  # the store's
    bulletin: str
    title: str
    body: str
    buttons: dict[int, str] = {}  # labels, by number
    hint: str = ""  # how to answer, if answers are taken
    quiet: bool = False
    headline: bool = False  # the report's goes first


class Published(Struct, frozen=True):
    time: int  # the server's
    answerable: bool = False


class Withdraw(Effect, frozen=True):
    """Take a bulletin off the phone. Returns Published."""

    key: str
    bulletin: str


class Outcome(Struct, frozen=True):
    job: str
    result: object
