"""The one way in: what a key, a CLI call or an agent asks of the engine.

Commands wait in the inbox as JSON tagged with their class name, so a released name or field must stay readable.
"""

from typing import TYPE_CHECKING, Union

from msgspec import Struct

from orcui.model.issues import IssueListing
from orcui.model.settings import Config, Kind
from orcui.model.task import ListItem, Priority


class Command(Struct, frozen=True, tag=True):
    pass


class Configure(Command, frozen=True):
    config: Config
    start: bool = False  # also bring up the agents that `down` stopped
    approved: str | None = None  # a digest of the launch commands that the human has agreed to


class Down(Command, frozen=True):
    pass


class Pause(Command, frozen=True):
    name: str | None = None


class Resume(Command, frozen=True):
    name: str | None = None


class Unpause(Command, frozen=True):
    """Lifts one pause, and no other hold: an agent's, a team's, or else the project's."""

    waive: bool = False  # also go over a spent budget, if `Meta.over_budget` names one
    name: str | None = None
    team: str | None = None


class DryRun(Command, frozen=True):
    on: bool


class Spawn(Command, frozen=True):
    name: str
    kind: Kind | None = None
    role: str | None = None
    team: str | None = None
    task: str | None = None
    worktree: bool = False
    permanent: str | None = None  # a role file
    role_to_come: bool = False  # start it even though that file is not there yet


class Adopt(Command, frozen=True):
    target: str  # a pane, or a session to adopt as a team
    name: str | None = None
    role: str | None = None
    team: str | None = None
    pm: str | None = None  # with a session: the pane of its PM


class Release(Command, frozen=True):
    name: str


class Reset(Command, frozen=True):
    name: str
    reason: str = ""


class Compact(Command, frozen=True):
    name: str


class Compacting(Command, frozen=True):
    """An agent's CLI is about to compact its conversation."""


class Kill(Command, frozen=True):
    name: str
    force: bool = False
    reason: str = ""


class Demote(Command, frozen=True):
    name: str | None = None  # None is every permanent worker


class Promote(Command, frozen=True):
    name: str


class Remove(Command, frozen=True):
    name: str


class Answer(Command, frozen=True):
    name: str
    choice: str  # a number or a label
    question: str | None = None  # the dialog that the human saw


class Send(Command, frozen=True):
    name: str
    text: str


class WriteNote(Command, frozen=True):
    text: str


class ReadNotes(Command, frozen=True):
    notes: tuple[str, ...] | None = None  # None is every unread one


class SetGoal(Command, frozen=True):
    text: str | None  # None closes it
    team: str | None = None


class Assign(Command, frozen=True):
    task: str  # an id, or the text of a new task
    name: str | None = None
    priority: Priority | None = None
    role: str | None = None
    team: str | None = None
    now: bool = False  # the named worker sets its present task aside


class AddTask(Command, frozen=True):
    text: str  # the first line is its title
    priority: Priority = "medium"
    role: str | None = None
    team: str | None = None
    after: tuple[str, ...] = ()
    check: str | None = None


class ImportTasks(Command, frozen=True):
    path: str
    items: tuple[ListItem, ...]
    sync: bool = False
    team: str | None = None
    notes: tuple[str, ...] = ()  # what the reader left out or guessed
    reorder: bool = False  # tasks that an earlier import added take the items' order too, if they have not begun


class ImportIssues(Command, frozen=True):
    listing: IssueListing
    in_order: bool = False
    team: str | None = None


class EditTask(Command, frozen=True):
    """None leaves a field alone; an empty role or check clears it."""

    task: str
    text: str | None = None
    priority: Priority | None = None
    role: str | None = None
    after: tuple[str, ...] | None = None
    check: str | None = None
    before: str | None = None  # move it ahead of this task


class FinishTask(Command, frozen=True):
    task: str | None = None  # None is the actor's own
    text: str = ""


class BlockTask(Command, frozen=True):
    task: str | None = None
    text: str = ""


class UnblockTask(Command, frozen=True):
    task: str
    text: str = ""


class AnswerTask(Command, frozen=True):
    task: str
    text: str


class AcceptTask(Command, frozen=True):
    task: str


class KeepTasks(Command, frozen=True):
    tasks: tuple[str, ...]
    undo: bool = False


class RejectTask(Command, frozen=True):
    task: str
    text: str
    along: tuple[str, ...] | None = None  # the tasks that the human has agreed to send back with it; None is any


class CancelTask(Command, frozen=True):
    task: str
    text: str = ""


class Merge(Command, frozen=True):
    team: str | None = None
    kept: bool = False
    dry_run: bool = False


class PushPulls(Command, frozen=True):
    tasks: tuple[str, ...] = ()  # one pull request for each; with none, one for the team's landed work
    team: str | None = None


class RepairPull(Command, frozen=True):
    task: str


class PhonePress(Command, frozen=True):
    """A button whose token was good."""

    bulletin: str
    button: int


class PhoneText(Command, frozen=True):
    id: str  # the server's, as is the time
    time: int
    text: str


if TYPE_CHECKING:
    AnyCommand = Command
else:  # the decoder needs every member
    AnyCommand = Union[*Command.__subclasses__()]


class Caller(Struct, frozen=True):
    """The agent that gave a command."""

    id: str
    generation: int


class Request(Struct, frozen=True):
    id: int
    command: Command
    caller: Caller | None = None  # None is the human


class Reply(Struct, frozen=True):
    ok: bool
    text: str
    data: dict[str, str] = {}  # for --json
    final: bool = True  # false for the receipt of a slow command
