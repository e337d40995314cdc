"""What orcui sees of an agent: its screen, what the screen means, and what its transcript says."""

from typing import Literal

from msgspec import Struct, field

from orcui.model.text import gist

Seen = Literal["starting", "idle", "busy", "waiting", "limited", "error", "exited", "unknown"]
FAILING: tuple[Seen, ...] = ("limited", "error")
RESTING: tuple[Seen, ...] = ("idle", *FAILING)  # no turn runs, and its input box is there
# Why a turn failed: an API error that may pass, a request that will fail again, a full context, login, credit.
Fault = Literal["passing", "rejected", "context", "login", "credit"]


class Screen(Struct, frozen=True):
    """A pane's visible text with its colour codes. The fields match a row of recorded samples."""

    screen: str
    width: int = 80
    height: int = 24
    title: str = ""
    command: str = ""
    alternate_on: bool = False
    cursor_x: int = 0
    cursor_y: int = 0
    cursor_visible: bool = True


class Choice(Struct, frozen=True):
    label: str
    keys: tuple[str, ...]  # tmux key names that pick it from where the cursor now stands


class Reading(Struct, frozen=True):
    """What a screen means."""

    state: Seen = "unknown"
    why: str = ""
    accepts_text: bool = False
    draft: str = ""  # unsent text in the input box, never a placeholder or a suggestion
    last_prompt: str | None = None  # the newest user message on screen that the model has; never a queued one
    last_reply: str | None = None  # the agent's last words after that message; never tool output
    interrupted: bool = False  # the last turn was cut off
    background: bool = False  # a background command is running
    question: str = ""  # a dialog's text, with what it asks about, without the cursor
    choices: tuple[Choice, ...] = ()
    held_back: bool = False  # the dialog waits behind the draft, which gets the keys
    notice: str = ""  # the text of a limit or an error; when idle, a warning that a limit is near
    resets_at: float | None = None
    resumes_itself: bool = False
    fault: Fault | None = None

    @property
    def at_dialog(self) -> bool:
        """A quota menu is one too, though its state is `limited`."""
        return self.state == "waiting" or bool(self.choices)

    @property
    def numbered_choices(self) -> list[str]:
        """By the numbers that `orcui answer` takes."""
        return [f"{at}. {each.label}" for at, each in enumerate(self.choices, 1)]

    @property
    def choices_in_a_line(self) -> str:
        """To go after its question."""
        return "".join(f" [{at}] {gist(each.label, 60)}" for at, each in enumerate(self.choices, 1))


class Tokens(Struct, frozen=True):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class Heard(Struct, frozen=True, tag=True):
    """The model was given a user's message. The CLI's own prompts and slash commands are left out."""

    time: float
    text: str


class Turn(Struct, frozen=True, tag=True):
    """A turn ended."""

    time: float
    id: str
    reply: str = ""
    end: Literal["finished", "interrupted", "failed"] = "finished"
    background: bool = False  # it began a background command that is still running
    denied: tuple[str, ...] = ()  # permission rules that would have let a refused tool run
    fault: Fault | None = None
    limited: bool = False  # it failed for a usage limit
    earlier: tuple[str, ...] = ()  # replies after which a hook of the user's made it go on


class Spent(Struct, frozen=True, tag=True):
    """Tokens, each counted once."""

    time: float
    tokens: Tokens
    context_percent: float | None = None


class Compacted(Struct, frozen=True, tag=True):
    time: float


class Edited(Struct, frozen=True, tag=True):
    """One of the CLI's editing tools has changed files. What a shell command changes is not recorded."""

    time: float
    files: tuple[str, ...]


Entry = Heard | Turn | Spent | Compacted | Edited


class Session(Struct, frozen=True):
    """What a CLI's own files say of a running process. Anything may be missing."""

    conversation: str | None = None
    transcript: str | None = None  # a JSON Lines file, which may not exist before the first turn
    status: Seen | None = None
    cost_usd: float | None = None  # so far, in this process
    context_percent: float | None = None
    weekly_percent: float | None = None


class Cursor(Struct, frozen=True):
    """How far an agent's turns have been read. It is stored with their effects, so none is judged twice."""

    since: float = 0  # older entries belong to a time before orcui watched this agent
    path: str | None = None
    offset: int = 0
    memo: dict[str, str] = {}  # what the transcript's reader must remember between two reads
    last: float = 0  # the time of the newest entry
    live: bool = False  # the transcript has been understood, so turns come from it and not from the screen
    failed: float | None = None  # when the last turn failed: a limit's time of day is read from then
    open: bool = False  # a turn has begun in the transcript, and has no end there
    failure: Turn | None = None  # the last turn failed, and the screen has not shown that
    overruled: Literal["busy", "idle"] | None = None  # what holds against the screen, until the transcript grows
    on_screen: dict[str, str] = {}  # what the screen last showed of the conversation
    subagents: dict[str, "Cursor"] = {}  # by the name of each one's transcript


class Process(Struct, frozen=True):
    """A pid alone can be reused, so its start time goes with it."""

    pid: int
    started: float


class Observation(Struct, frozen=True):
    """One look at one generation of an agent."""

    generation: int
    reading: Reading
    pane: str | None = None
    process: Process | None = None
    session: Session = field(default_factory=Session)
    entries: tuple[Entry, ...] = ()
    cursor: Cursor | None = None
    output_mark: str = ""  # changes when the output does, spinners and timers aside
    own_draft: bool = False  # the draft is orcui's last message
    clean_exit: bool = False
    doubtful: bool = False  # the reading is the last one, until a second look confirms that it has changed
    folder_gone: bool = False  # its worktree has been deleted


class Found(Struct, frozen=True):
    """An agent that runs on the tmux server and is not supervised."""

    pane: str
    kind: str
    session: str
    folder: str
    pid: int
    state: Seen


class Traits(Struct, frozen=True):
    """What the rules need to know about a kind of agent."""

    takes_role: bool = False  # its role can be given at launch
    queues: bool = False  # a message may safely be typed while it is busy
    resumes: bool = False
    compacts: bool = False
    think_word: str = ""  # a word that raises the reasoning effort for one turn
    thinks_by_launch: bool = False  # more reasoning needs a launch option
    posts: bool = False  # messages reach it as files, and never as keys
