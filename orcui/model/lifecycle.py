"""Whether an agent should run, and how far its start or stop has come."""

from typing import Literal

from msgspec import Struct

Why = Literal[
    "start",
    "crash",
    "strike",
    "reset",
    "refresh",
    "context",
    "effort",
    "folder",
    "limit",
    "stall",
    "kill",
    "reap",
    "down",
]
Want = Literal["running", "stopped", "failed"]
Step = Literal["artifact", "stop", "start", "ready", "brief"]

ENDINGS: tuple[Why, ...] = ("kill", "reap", "down")
RESTART_WINDOW_S = 3600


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


class Lifecycle(Struct):
    want: Want = "stopped"
    stays_down: bool = False  # only `spawn` starts it again
    cycle: Cycle | None = None
    generation: int = 0
    started_at: float = 0
    folder: str | None = None
    in_shell: bool = False  # its pane goes back to a shell when it exits
    deep: bool = False  # launched for its strongest reasoning
    artifact: str | None = None  # the latest
    restarts_at: list[float] = []
    restarts_since_done: int = 0
    tasks_since_start: int = 0
    role_mark: str | None = None  # of the role file that it was launched with; release 1 kept none
    role_told: str | None = None  # of a later one, that it was sent
    role_file: Literal["same", "changed", "missing"] = "same"  # how the file now compares with what it has

    def keep_running(self) -> None:
        self.want = "running"

    def start_by_hand(self) -> None:
        self.want, self.stays_down, self.restarts_at, self.restarts_since_done = "running", False, [], 0

    def keep_down(self) -> None:
        self.stays_down = True

    def adopt(self, folder: str, in_shell: bool, clock: float) -> None:
        self.folder, self.in_shell, self.generation, self.started_at = folder, in_shell, 1, clock

    def begin(self, cycle: Cycle) -> None:
        self.cycle, self.want = cycle, "stopped" if cycle.why in ENDINGS else self.want

    def settle(self, want: Want) -> None:
        """Its cycle, if it had one, is over."""
        self.cycle, self.want = None, want

    def next_generation(self, cycle: Cycle, clock: float) -> None:
        self.generation, self.started_at = self.generation + 1, clock
        self.deep = cycle.why == "effort" or (self.deep and cycle.resume)
        self.tasks_since_start = self.tasks_since_start if cycle.resume else 0

    def launched_in(self, folder: str) -> None:
        self.folder = folder

    def give_role(self, mark: str | None) -> None:
        self.role_mark, self.role_told = mark, None

    def tell_role(self, mark: str | None) -> None:
        """With None, what it was sent has left its conversation."""
        self.role_told, self.role_file = mark, "same"

    def compare_role(self, mark: str | None, *, running: bool) -> None:
        """With the file as it is now, or None if that cannot be read."""
        if running and self.role_mark is None:
            self.role_mark = mark or ""
        known = self.role_mark if self.role_told is None else self.role_told
        self.role_file = "missing" if mark is None else "changed" if running and mark != known else "same"

    def deepen(self) -> None:
        self.deep = True

    def keep_artifact(self, path: str | None) -> None:
        self.artifact = path

    def count_restart(self, clock: float) -> None:
        self.restarts_at = [*(at for at in self.restarts_at if clock - at < RESTART_WINDOW_S), clock]
        self.restarts_since_done += 1

    def restarts(self, clock: float) -> int:
        """Unplanned ones: within the hour, or since a task was last done, whichever is more."""
        return max(sum(clock - at < RESTART_WINDOW_S for at in self.restarts_at), self.restarts_since_done)

    def count_task(self) -> None:
        self.tasks_since_start += 1

    def forgive_restarts(self) -> None:
        self.restarts_since_done = 0
