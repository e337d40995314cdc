"""A team, and the strike clock of its PM."""

from typing import Literal

from msgspec import Struct, field

from orcui.model.settings import Deadlines
from orcui.model.work import Notice

MarkKind = Literal["strike 1", "strike 2", "replaced", "extended", "cleared"]


class Mark(Struct, frozen=True):
    """A point on the strike timeline."""

    kind: MarkKind
    time: float
    elapsed: float
    ref: str | None = None  # ties it to its events


class Strikes(Struct):
    elapsed: float = 0  # seconds for which the clock has run
    level: int = 0
    extension: float = 0
    minimal: int = 0
    said_at: float | None = None  # supervised time of the last strike message
    said_elapsed: float = 0  # `elapsed` then
    warning: str | None = None  # the id of that message
    warned: float | None = None  # `elapsed` when the model had strike 2
    asked: dict[str, int] = {}  # workers that the PM has messaged, and how long the transcript of each then was
    chatted: bool = False  # it has sent messages that led to nothing

    def due(self, deadlines: Deadlines) -> float:
        """The value of `elapsed` at which the next strike falls."""
        if self.level == 0:
            return deadlines.first + self.extension
        if self.level == 1:
            return deadlines.second + self.extension
        warned = self.elapsed if self.warned is None else self.warned
        return max(deadlines.replace + self.extension, warned + deadlines.replace - deadlines.second)


class TaskWait(Struct):
    """Of a task that its PM could have given to an idle worker."""

    seconds: float = 0
    due: float | None = None  # the value of `seconds` at which orcui hands it out, set once the PM is reminded


class Team(Struct):
    name: str
    goal: str | None = None
    strikes: Strikes = field(default_factory=Strikes)
    standing: str = "resting"  # why the clock is not running; empty while it runs
    marks: list[Mark] = []  # the latest, across clearings and replacements
    paused: str = ""  # why, if the team was paused for spinning
    blocked_in_a_row: int = 0
    empty_clears: int = 0  # strike clocks cleared with no task done and no file changed
    closed: dict[
        str, int
    ] = {}  # how many of its tasks are done, cancelled, and of each result (`unchanged` until kept)
    red: list[str] = []  # what failed in the last check of finished work
    notices: dict[str, Notice] = {}  # by topic
    followed_at: float = 0  # when its branch last tried to follow the user's, after it could not
    spun: bool = False  # its last PM was replaced for messages that led to nothing
    untold: list[str] = []  # tasks that the human has added, and of which its PM has yet to hear
    waits: dict[str, TaskWait] = {}  # by task
    reminders: int = 0
    reminded_at: float = 0
    reminder: str | None = None  # the id of the last
    had_work: bool = False
    moved_at: float = 0  # something was last under way

    def clear_strikes(self) -> None:
        """The cooldown still counts from the last strike."""
        self.strikes = Strikes(said_at=self.strikes.said_at)

    @property
    def branch(self) -> str:
        return f"orcui/{self.name}"
