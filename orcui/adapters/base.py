"""What orcui needs from a kind of agent CLI.

An adapter holds knowledge and no state. The engine does the typing, waiting and killing, the same way for every kind.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.readiness import Setup, Stall
from orcui.adapters.support import Support
from orcui.host.run import words
from orcui.model.effect import Advice
from orcui.model.observation import Entry, Reading, Screen, Session, Traits, Turn
from orcui.model.settings import AgentSpec
from orcui.model.text import is_shell


@dataclass(frozen=True)
class Plan:
    """A launch that the engine wants."""

    name: str
    spec: AgentSpec
    role: str  # its standing instructions
    folder: Path  # where it starts
    home: Path  # a private folder for its launch files, kept across generations
    state: Path  # the project's state folder, which `orcui` must be able to write from inside the agent
    artifacts: Path  # which it must be able to read
    orcui: Path  # the program; it is also first on the agent's PATH, as `orcui`
    env: Mapping[str, str]  # the environment that it will have
    resume: str | None = None  # a conversation
    deep: bool = False  # the strongest reasoning that it offers
    support: Support = field(default_factory=Support)


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str] = field(default_factory=dict)  # added to the environment
    files: dict[Path, str] = field(default_factory=dict)  # written first
    conversation: str | None = None  # if the launch fixes it


@dataclass(frozen=True)
class Running:
    """An agent's live process, whether orcui started it or not."""

    pid: int
    started: float
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    home: Path
    spec: AgentSpec
    conversation: str | None = None  # the last that is known
    transcript: str | None = None


class Adapter:
    kind: ClassVar[str]
    program: ClassVar[tuple[str, ...]]
    traits: ClassVar[Traits] = Traits()
    interrupt_keys: ClassVar[tuple[str, ...]] = ("Escape",)
    compact_command: ClassVar[str | None] = None
    shared_server: ClassVar[str | None] = None  # an argument of a process that works for the user's other sessions too
    reported: ClassVar[tuple[str, ...]] = ()  # of "tokens" and "dollars"
    shows_draft: ClassVar[bool] = True  # typed text can be seen to land in an input box

    def command(self, spec: AgentSpec) -> list[str]:
        """The user's part of the command line."""
        return [*words(spec.command or self.program), *spec.args]

    def support(
        self, spec: AgentSpec, folder: Path, env: Mapping[str, str], cancel: Event, *, review: bool = False
    ) -> Support:
        """What the installed program offers to a session, or to a reviewer. It may run it, so only an effect asks."""
        return Support()

    def launch(self, plan: Plan) -> Launch:
        return Launch(self.command(plan.spec))

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        """Whether a process is this CLI's interactive session, whatever the process is named."""
        raise NotImplementedError

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        """An adopted process's command line, without its prompt and without what picks a conversation."""
        return list(argv)

    def read_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        """With nothing known of its process. One that has exited leaves its last picture above the shell's prompt."""
        if is_shell(screen.command) and spec.kind != "generic":
            return Reading("exited", "a shell holds the pane")
        return self.read_own_screen(screen, now, spec)

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        """Pure, and run for every changed pane at every tick. `now` is aware, in the local zone."""
        raise NotImplementedError

    def session(self, running: Running) -> Session:
        """Run whenever the pane has changed, so a few small file reads at most."""
        return Session()

    def last_session(self, running: Running) -> Session:
        """What a process that has gone left behind, since it may have changed conversation after the last look."""
        return Session()

    def read_transcript(self, rows: Sequence[dict[str, Any]], memo: dict[str, str]) -> list[Entry]:
        """Pure. The rows are those added since the last call, cut at any row; `memo` is kept between calls."""
        return []

    def end_turn(self, memo: dict[str, str], time: float) -> Turn | None:
        """The turn as far as `read_transcript` has it, for one that is over and has no row to say so."""
        return None

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        """Files of the same format, which count only for their tokens."""
        return []

    def tool_calls(self, rows: Sequence[dict[str, Any]]) -> list[tuple[str, str]]:
        """Each call in these transcript rows and its result, for a CLI whose screen folds them away."""
        return []

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """Whether a process that has gone, and whose exit status only a shell knows, was quit by its user."""
        return True

    def post(self, spec: AgentSpec, home: Path, message: str, text: str) -> bool:
        """Hand over a message without the terminal, if the kind takes them so. Posting an id twice is harmless."""
        return False

    def takes_posts(self, spec: AgentSpec) -> bool:
        return False

    def pastes(self, text: str) -> list[str]:
        """The bracketed pastes that put a message in the input box as the user's own words."""
        return [text + " "]

    def owns(self, draft: str, text: str) -> bool:
        """Whether the input box shows `text`, or the part of it that fits, and nothing else."""
        return shows_whole_or_end(draft, text)

    def clear_keys(self, text: str) -> list[str]:
        """Keys that remove our own `text` from the input box, and that neither interrupt nor quit."""
        return ["C-u", "BSpace"] * (text.count("\n") + 1)

    def reports(self, spec: AgentSpec | None) -> tuple[str, ...]:
        """What it tells of its spending, as an agent and as a reviewer."""
        return self.reported

    def stalls(self, setup: Setup) -> Iterable[Stall]:
        """For `orcui doctor`."""
        return ()

    def stalls_shown(self, screen: Screen, setup: Setup) -> Iterable[Stall]:
        """Those that only its first prompt shows, for a rehearsal."""
        return ()

    def same_login(self, env: Mapping[str, str]) -> dict[str, str]:
        """What to add to that environment, so that a one-shot run is paid for as a session would be."""
        return {}

    def reviewer(self, spec: AgentSpec | None, scratch: Path) -> Launch | None:
        """A one-shot run that reads its prompt from stdin and can change nothing.

        `spec` is the worker's, if it is of this kind: its program and model settings carry over, its permissions never.
        """
        return None

    def fit_review(self, argv: list[str], spec: AgentSpec, support: Support) -> list[str]:
        """A reviewer's whole command line, as this version takes it. Raises OrcuiError if it could then write."""
        return argv

    def read_review(self, output: str) -> Advice:
        """Raises OrcuiError if the output reports a failure."""
        return Advice(output.strip())
