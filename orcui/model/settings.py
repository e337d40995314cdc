"""What orcui.toml can say. Field names are the config keys, so they are public."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field, structs

# Written as "3m" in a config file, and held as seconds.
Duration = Annotated[float, Meta(ge=0, description="duration")]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Percent = Annotated[float, Meta(gt=0, le=100)]
Dollars = Annotated[float, Meta(gt=0)]
Kind = Literal["claude", "codex", "gemini", "opencode", "aider", "loop", "generic"]

ReviewerKind = Literal["claude", "codex", "gemini"]
SCRIPTED_KINDS = ("loop", "generic")  # whose login and conversation orcui does not know
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"  # agents and teams: safe in a shell, a path, tmux and a git branch
TASKLESS_ROLES = ("pm", "sentry")
LAUNCH_KEYS = ("command", "args", "env", "patterns", "process")  # what a new worker takes from a teammate
RESERVED_NAMES = ("human", "rule", "reviewer")


class Patterns(Struct):
    """Regular expressions for the bottom of a generic agent's screen."""

    idle: str | None = None
    busy: str | None = None
    waiting: str | None = None


class AgentSpec(Struct):
    kind: Kind = "claude"
    role: str = "worker"
    team: str = "main"
    role_context: str | None = None  # a file, relative to the project
    args: list[str] = []
    command: list[str] | str | None = None  # a string is split as a shell would, but no shell runs it
    env: dict[str, str] = {}
    worktree: bool = False
    dir: str | None = None
    check: str | None = None
    permanent: bool = True
    standby: bool = False  # started only to take over work; implies `worktree`
    process: str | None = None  # generic: the process that counts as the agent
    patterns: Patterns = field(default_factory=Patterns)
    pause: Duration = 5  # loop: the rest between two runs

    def __post_init__(self) -> None:
        self.worktree |= self.standby

    @property
    def takes_tasks(self) -> bool:
        return self.role not in TASKLESS_ROLES

    def launched_like(self, other: "AgentSpec") -> "AgentSpec":
        """With the other's program, options and environment."""
        return structs.replace(self, **{key: getattr(other, key) for key in LAUNCH_KEYS})

    def updated(self, new: "AgentSpec") -> "AgentSpec":
        """`new`, but for the keys that describe a process that is already running."""
        return structs.replace(new, kind=self.kind, worktree=self.worktree, dir=self.dir, process=self.process)


class TmuxSettings(Struct):
    socket: str | None = None


class Deadlines(Struct, frozen=True):
    first: float
    second: float
    replace: float
    cooldown: float


PROFILES = {"production": Deadlines(180, 360, 600, 60), "research": Deadlines(600, 1200, 1800, 300)}


class StrikeSettings(Struct):
    profile: Literal["production", "research"] = "production"
    first: Duration | None = None
    second: Duration | None = None
    replace: Duration | None = None
    cooldown: Duration | None = None
    hand_out: bool = True  # orcui gives out the tasks that a PM leaves waiting

    @property
    def deadlines(self) -> Deadlines:
        profile = PROFILES[self.profile]
        chosen = ((getattr(self, key), getattr(profile, key)) for key in Deadlines.__struct_fields__)
        return Deadlines(*(usual if own is None else own for own, usual in chosen))


class LadderSettings(Struct):
    reviewer: list[str] | str | None = None
    reviewer_kind: ReviewerKind | None = None
    timeout: Duration = 300


class CheckSettings(Struct):
    timeout: Duration = 1800
    parallel: Positive = 1
    junit: str | None = None  # a glob, relative to the folder in which the check runs
    prove: bool = True
    tests: list[str] = []  # globs for test files that the usual names miss
    require_green: bool = False
    sandbox: bool = False  # checks, git hooks and `setup` can write only to their checkout
    writable: list[str] = []  # more folders that they may write to


class ReviewSettings(Struct):
    when: Literal["always", "doubt", "never"] = "doubt"
    kind: ReviewerKind | None = None
    command: list[str] | str | None = None


class GitSettings(Struct):
    hooks: bool = False


class ResetSettings(Struct):
    """Zero turns a trigger off."""

    after_tasks: Count = 5
    after: Duration = 7200
    after_compactions: Count = 0
    compact_at: Annotated[float, Meta(ge=0, le=100)] = 70  # percent of the context window


class WorkerSettings(Struct):
    overflow: Count = 2  # ephemeral workers that `assign` may start in a team
    reap_after: Duration = 1800


class Timing(Struct):
    human: Duration = 300  # rules leave an agent alone for this long after the human typed in its pane
    silence: Duration = 300  # open work with nothing behind it goes to attention
    stall: Duration = 1200
    dialog: Duration = 600  # a worker that has waited this long stops holding up its team
    start: Duration = 300  # an agent that is not ready by then goes to attention
    stop: Duration = 5  # between SIGTERM and SIGKILL
    retry: Duration = 30  # the first back-off after an API error; it doubles
    wake: Duration = 15  # after a usage limit's stated reset
    park: Duration = 600  # how long a task waits for an answer, or for a usage limit to end; zero turns parking off


class Budget(Struct):
    tokens: Positive | None = None  # in each `per`
    per: Duration = 86400
    weekly_percent: Percent | None = None
    dollars: Dollars | None = None  # in each `per`
    task_tokens: Positive | None = None
    task_dollars: Dollars | None = None
    hard: bool = False


class NotifySettings(Struct):
    bell: bool = True
    desktop: bool = True
    command: list[str] | str | None = None
    urls: list[str] = []


class PhoneSettings(Struct):
    url: str | None = None  # of an ntfy topic
    dialogs: bool = False


class ForgeSettings(Struct):
    kind: Literal["github", "gitea"] | None = None  # by default, from the git remote
    url: str | None = None  # of the server
    label: str | None = None
    pull_requests: Literal["manual", "team", "task"] = "manual"
    repair: bool = False
    poll: Duration = 60


class Settings(Struct):
    check: str | None = None
    plan: str | None = None
    setup: str | None = None
    keep_awake: bool = True
    tmux: TmuxSettings = field(default_factory=TmuxSettings)
    strikes: StrikeSettings = field(default_factory=StrikeSettings)
    ladder: LadderSettings = field(default_factory=LadderSettings)
    checks: CheckSettings = field(default_factory=CheckSettings)
    review: ReviewSettings = field(default_factory=ReviewSettings)
    git: GitSettings = field(default_factory=GitSettings)
    reset: ResetSettings = field(default_factory=ResetSettings)
    workers: WorkerSettings = field(default_factory=WorkerSettings)
    timing: Timing = field(default_factory=Timing)
    budget: Budget = field(default_factory=Budget)
    notify: NotifySettings = field(default_factory=NotifySettings)
    phone: PhoneSettings = field(default_factory=PhoneSettings)
    forge: ForgeSettings = field(default_factory=ForgeSettings)
    agents: dict[str, AgentSpec] = {}


class Config(Struct):
    """Everything read from the user's files at a start or a reload."""

    settings: Settings = field(default_factory=Settings)
    exists: bool = False  # whether there is an orcui.toml
    prompts: dict[str, str] = {}  # the project's overrides, by prompt name
    warnings: list[str] = []
    rostered: list[str] = []  # the agents that only the roster defines
    unmatched: list[str] = []  # of those, the ones that were launched like an agent that has gone
