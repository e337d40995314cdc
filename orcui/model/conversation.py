"""What has passed between an agent and the others, and what is still owed either way."""

from msgspec import Struct, field

from orcui.model.ladder import Ladder, Setback
from orcui.model.observation import Turn
from orcui.model.text import clip

KEPT_TURNS = 50
KEPT_NOTES = 10


class Question(Struct, frozen=True):
    to: str
    text: str
    clock: float


class Note(Struct, frozen=True):
    time: float
    text: str


class Conversation(Struct):
    turns: list[Turn] = []  # ended and not yet judged
    excused: list[str] = []  # ids of turns that ended while the human was there
    finished_turns: int = 0  # since it began
    last_reply: str = ""
    silent: bool = False  # its last turn ended with no report
    nudged: bool = False  # it has been asked to go on with its task or report
    awaits_background: bool = False
    left_at: float = 0  # when it last left a task

    heard: str = ""  # the purpose of the last message that its model had
    last_sent: str = ""
    interrupting: bool = False  # orcui, not the human, cut its turn off
    halting: bool = False  # its turn is to be cut off, with no message
    halts: int = 0  # tries at that, since its last message
    halted_at: float = 0
    workers_told: str | None = None  # of a PM: its workers, as it last had them
    preface: list[str] = []  # goes with its next message, so that it costs no turn of its own

    question: Question | None = None
    chatter: list[tuple[str, float]] = []  # to whom and when it has lately sent messages
    notes: list[Note] = []

    ladder: Ladder = field(default_factory=Ladder)  # for giving up with no task
    setback: Setback | None = None  # the same, with the reviewer now

    # Its turns

    def end_turn(self, turn: Turn, *, excused: bool) -> None:
        if turn.end == "finished":
            self.last_reply, self.finished_turns = turn.reply or self.last_reply, self.finished_turns + 1
        self.turns = [*(each for each in self.turns[1 - KEPT_TURNS :] if each.id != turn.id), turn]
        self.excused = [*(id for id in self.excused if any(each.id == id for each in self.turns)), *[turn.id] * excused]

    def next_turn(self) -> tuple[Turn, bool]:
        """The oldest that is to be judged, and whether it is excused."""
        turn = self.turns.pop(0)
        excused, self.excused = turn.id in self.excused, [id for id in self.excused if id != turn.id]
        return turn, excused

    def drop_turns(self) -> None:
        self.turns, self.excused = [], []

    def stop_silently(self, *, background: bool, first: bool) -> None:
        """With `first`, an earlier nudge no longer counts."""
        self.silent, self.awaits_background, self.nudged = True, background, self.nudged and not first

    def answer_stop(self, *, nudge: bool = False) -> None:
        self.silent, self.nudged = False, self.nudged or nudge

    # Messages to it

    def set_preface(self, *parts: str) -> None:
        self.preface = list(parts)

    def add_to_preface(self, part: str) -> None:
        """The first part may be its role, so that one stays however many follow."""
        self.preface = [*self.preface[:1], *self.preface[1:][-KEPT_NOTES:], part]

    def drop_from_preface(self, *parts: str) -> None:
        self.preface = [part for part in self.preface if part not in parts]

    def tell_workers(self, workers: str) -> None:
        self.workers_told = workers

    def halt(self, wanted: bool = True) -> None:
        self.halting = wanted

    def try_halt(self, clock: float) -> None:
        self.halts, self.halted_at, self.interrupting = self.halts + 1, clock, True

    def send(self, text: str, *, interrupt: bool) -> None:
        self.last_sent, self.interrupting = text, self.interrupting or interrupt

    def hear(self, purpose: str | None = None, *, interrupted: bool = False) -> None:
        self.heard, self.interrupting = purpose or self.heard, self.interrupting and not (interrupted or self.halts)
        self.halts, self.halting = 0, False
        self.silent = self.awaits_background = False

    # Messages from it

    def ask(self, to: str, text: str, clock: float) -> None:
        self.question = Question(to, clip(text, 2000), clock)

    @property
    def awaits_answer(self) -> bool:
        """It has asked, and ended its turn."""
        return self.silent and self.question is not None

    def drop_question(self) -> None:
        self.question = None

    def chat(self, to: str, clock: float) -> None:
        self.chatter.append((to, clock))

    def forget_chatter(self, before: float = float("inf")) -> None:
        self.chatter = [(name, at) for name, at in self.chatter if at > before]

    def write_note(self, text: str, time: float) -> None:
        self.notes = [*self.notes[1 - KEPT_NOTES :], Note(time, clip(text, 4000))]

    # Giving up with no task

    def await_advice(self, setback: Setback | None) -> None:
        self.setback = setback

    def clear_ladder(self) -> None:
        self.ladder = Ladder()

    # Tasks and processes

    def take_task(self) -> None:
        self.question, self.ladder, self.last_reply = None, Ladder(), ""

    def leave_task(self, clock: float) -> None:
        self.question, self.heard, self.left_at = None, "task", clock
        self.silent = self.nudged = self.awaits_background = False

    def forget_process(self) -> None:
        self.last_sent = ""
        self.interrupting = self.halting = self.awaits_background = False
        self.silent = self.awaits_answer

    def begin_afresh(self) -> None:
        self.preface, self.heard, self.question, self.finished_turns = [], "", None, 0
        self.silent = False
