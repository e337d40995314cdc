"""An agent: what the user wants of it, what was last seen of it, and what the rules remember."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from orcui.model.observation import Cursor, Process, Reading, Session, Turn
from orcui.model.settings import AgentSpec
from orcui.model.task import Ladder, Setback

Why = Literal["start", "crash", "strike", "reset", "refresh", "context", "effort", "kill", "reap", "down"]
Step = Literal["artifact", "stop", "start", "ready", "brief"]

ENDINGS: tuple[Why, ...] = ("kill", "reap", "down")


class Cycle(Struct):
    """One pass through the lifecycle: artifact, stop, start, ready, brief. An ending leaves after `stop`."""

    why: Why
    actor: str
    text: str = ""
    step: Step = "artifact"
    since: float = 0  # supervised time at which the step began
    resume: bool = False
    artifact: str | None = None
    failures: int = 0  # of the present step
    retry_at: float = 0


class Question(Struct, frozen=True):
    to: str
    text: str
    clock: float


class Note(Struct, frozen=True):
    time: float
    text: str


class Agent(Struct):
    """Fields that end in `_at`, and `since`, hold supervised time; those that end in `_time` hold wall time."""

    id: str
    name: str
    spec: AgentSpec
    defined: bool = False  # by orcui.toml or the roster
    adopted: bool = False
    teamed: bool = True  # false for an adopted agent that was put in no team
    foreign: bool = False  # adopted, and working in another repository

    want: Literal["running", "stopped", "failed"] = "running"
    stays_down: bool = False  # only `spawn` starts it again
    paused: bool = False
    cycle: Cycle | None = None
    generation: int = 0
    started_at: float = 0
    pane: str | None = None
    process: Process | None = None
    folder: str | None = None
    in_shell: bool = False  # its pane goes back to a shell when it exits
    deep: bool = False  # launched for its strongest reasoning

    seen: Reading = field(default_factory=Reading)
    since: float = 0
    since_time: float = 0
    tallied_at: float = 0
    tallied_as: str = "stopped"  # the state that it has been in since then
    session: Session = field(default_factory=Session)
    cursor: Cursor = field(default_factory=Cursor)
    clean_exit: bool = False
    own_draft: bool = False
    turns: list[Turn] = []  # ended and not yet judged
    last_reply: str = ""
    human_time: float | None = None  # the human's last input in its pane
    excused: list[str] = []  # ids of turns that ended while the human was there

    task: str | None = None
    left: str | None = None  # a task whose edits are still in its worktree
    heard: str = ""  # the purpose of the last message that its model had
    silent: bool = False  # its last turn ended with no report
    interrupting: bool = False  # orcui, not the human, cut its turn off
    last_sent: str = ""
    preface: list[str] = []  # goes with its next message, so that it costs no turn of its own
    question: Question | None = None
    chatter: list[tuple[str, float]] = []  # to whom and when it has lately sent messages
    notes: list[Note] = []
    artifact: str | None = None
    troubles: dict[str, str] = {}  # by topic: what only the human can mend

    ladder: Ladder = field(default_factory=Ladder)  # for giving up with no task
    setback: Setback | None = None  # with the reviewer now
    awaits_background: bool = False

    restarts_at: list[float] = []
    restarts_since_done: int = 0
    tasks_since_start: int = 0
    turns_since_start: int = 0
    compactions: int = 0
    compacting_at: float | None = None
    compact_sent_at: float | None = None
    compact_for: str | None = None  # who asked for a compaction, unless its CLI began it
    turns_since_compaction: int = 0

    retries: int = 0  # wake-ups since its last finished turn
    retry_at: float | None = None
    resets_time: float | None = None

    output_mark: str = ""
    files_mark: str = ""
    active_at: float = 0  # its output, transcript or files last changed
    surveyed_at: float = 0

    @property
    def is_pm(self) -> bool:
        return self.spec.role == "pm"

    @property
    def permanent(self) -> bool:
        return self.spec.permanent

    @property
    def ephemeral(self) -> bool:
        return not (self.permanent or self.adopted or self.is_pm)

    @property
    def alive(self) -> bool:
        return self.process is not None and self.seen.state != "exited"

    @property
    def launched(self) -> bool:
        """orcui started its present process, which so has `orcui` on its PATH and may run it."""
        return not self.adopted or self.generation > 1

    @property
    def has_no_prompt(self) -> bool:
        """Nothing is known of its screen that would show it ready, so `unknown` is no fault."""
        return self.spec.kind == "generic" and not self.spec.patterns.idle

    @property
    def in_worktree(self) -> bool:
        return self.spec.worktree and not self.adopted

    @property
    def state(self) -> str:
        """The observed state, or the one that is shown instead while it lasts."""
        if self.want != "running":
            return self.want
        if self.process is None and self.cycle is None:  # a pause or a dry run holds its start
            return "stopped"
        if self.cycle and self.cycle.why != "start":
            return "resetting"
        if self.cycle and self.seen.state != "waiting":
            return "starting"
        return "compacting" if self.compacting_at is not None else self.seen.state

    def forget_compaction(self) -> None:
        self.compacting_at = self.compact_for = self.compact_sent_at = None


def roll(agents: Iterable[Agent]) -> str:
    return ", ".join(f"{agent.name} ({agent.spec.role})" for agent in agents)
