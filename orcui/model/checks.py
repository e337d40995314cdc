"""Evidence about a task's work."""

from typing import Literal

from msgspec import Struct


class CheckRun(Struct, frozen=True):
    command: str
    outcome: Literal["passed", "failed", "timeout", "unrunnable", "no tests"]
    tree: str = ""  # the git tree that was checked; empty outside git
    passed: int | None = None
    total: int | None = None
    failures: tuple[str, ...] = ()  # those that it names
    excerpt: str = ""  # the failing lines, short enough to send to an agent
    log: str | None = None  # the file with the whole output
    flaky: bool = False  # some of it failed once and passed on the second run
    seconds: float = 0
    skipped: int | None = None
    complete: bool = False  # every test was reached, and nothing failed but `failures`

    @property
    def red(self) -> bool:
        return self.outcome not in ("passed", "no tests")

    def does_as_well_as(self, other: "CheckRun") -> bool:
        return (self.outcome, self.passed) == (other.outcome, other.passed)

    @property
    def score(self) -> str:
        """As 116/183, if its output counts the tests."""
        return f"{self.passed}/{self.total}" if self.passed is not None and self.total else ""
