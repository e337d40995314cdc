"""What was last seen of an agent's process, pane and files."""

from msgspec import Struct, field
from msgspec.structs import replace

from orcui.model.observation import RESTING, Cursor, Observation, Process, Reading, Session


class Observed(Struct):
    pane: str | None = None
    process: Process | None = None
    seen: Reading = field(default_factory=Reading)
    since: float = 0  # when its state last changed
    since_time: float = 0
    turn_time: float = 0  # when it was last seen to leave a rest; a screen that cannot be read begins no turn
    session: Session = field(default_factory=Session)
    cursor: Cursor = field(default_factory=Cursor)
    clean_exit: bool = False
    own_draft: bool = False
    folder_gone: bool = False  # its worktree was deleted under this process
    human_time: float | None = None  # the human's last input in its pane

    output_mark: str = ""
    files_mark: str = ""
    active_at: float = 0  # its output, transcript or files last changed
    surveyed_at: float = 0
    probed_at: float = 0  # when orcui last looked whether a command of its turn still runs

    tallied_at: float = 0
    tallied_as: str = "stopped"  # the state that it has been in since then
    tallied_for: str = ""  # and what that time has gone to, if it is a worker

    @property
    def tallying(self) -> str:
        return f"time:{self.tallied_as}:{self.tallied_for}".rstrip(":")

    def take(self, look: Observation, clock: float, time: float, *, typing: bool) -> None:
        """`typing`: orcui is putting text in its input box, which may not be whole yet."""
        changed, old, new = look.reading.state != self.seen.state, self.session, look.session
        if look.entries or changed or look.output_mark != self.output_mark:
            self.output_mark, self.active_at = look.output_mark, clock
        if changed:
            self.since, self.since_time = clock, time
            if self.seen.state in ("starting", *RESTING):
                self.turn_time = time
        self.pane, self.process, self.cursor = look.pane, look.process, look.cursor or self.cursor
        self.seen, self.own_draft, self.clean_exit = look.reading, look.own_draft or typing, look.clean_exit
        self.folder_gone |= look.folder_gone
        share = new.context_percent or (old.context_percent if new.conversation == old.conversation else None)
        cost = old.cost_usd if new.cost_usd is None else new.cost_usd
        self.session = replace(new, context_percent=share, cost_usd=cost)

    def lose_sight(self, why: str) -> None:
        self.seen = Reading("unknown", why)

    def adopt(self, process: Process, time: float) -> None:
        self.process, self.cursor = process, Cursor(time)

    def place(self, pane: str | None, conversation: str | None = None) -> None:
        self.pane = pane
        if conversation:
            self.session = Session(conversation, self.session.transcript)

    def forget_process(self, reading: Reading) -> None:
        self.process, self.seen, self.human_time = None, reading, None
        self.own_draft = self.clean_exit = self.folder_gone = False

    def next_generation(self, time: float, *, resume: bool) -> None:
        session, known = self.session, self.cursor
        self.session = Session(session.conversation, session.transcript) if resume else Session()
        read = (known.path, known.offset, known.memo, known.last, known.live)
        self.cursor = Cursor(time, *read) if resume else Cursor(time)

    def fill_context(self, percent: float | None) -> None:
        self.session = replace(self.session, context_percent=percent)

    def human_typed(self, time: float) -> None:
        self.human_time = max(time, self.human_time or 0)

    def human_left(self) -> None:
        self.human_time = None

    def begin_survey(self, clock: float) -> None:
        self.surveyed_at = clock

    def begin_probe(self, clock: float) -> None:
        self.probed_at = clock

    def end_survey(self, mark: str, clock: float) -> bool:
        """Whether its files have changed since the last."""
        changed, self.files_mark = self.files_mark not in ("", mark), mark
        if changed:
            self.active_at = clock
        return changed

    def tally(self, state: str, clock: float, time: float, use: str = "") -> None:
        if state != self.tallied_as:
            self.since, self.since_time = clock, time
        self.tallied_at, self.tallied_as, self.tallied_for = clock, state, use
