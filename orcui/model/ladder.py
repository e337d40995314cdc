"""The retry ladder that a task, or an agent with none, carries."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from orcui.model.text import gist

Cause = Literal["gave up", "unclear", "blocked", "silent", "check", "audit", "old failures", "conflict"]

WHOLE_TASK = "the task"  # the subject of a rung that names no test or item
LAST_ADVISED, ULTRATHINK, LAST_ATTEMPT = 3, 4, 5


class Setback(Struct, frozen=True):
    """A reason to climb, before the reviewer has spoken."""

    cause: Cause
    subject: str
    text: str  # the worker's reply, or the failing lines
    task: str | None = None


class Rung(Struct, frozen=True):
    subject: str
    attempt: int
    time: float
    cause: Cause
    text: str
    advice: str = ""
    ref: str | None = None  # ties it to its events


class Ladder(Struct):
    rungs: list[Rung] = []
    dismissed: int = 0  # setbacks that cost no rung
    returns: dict[str, int] = {}  # how often a report was sent back, by why

    def attempts(self, subject: str) -> int:
        return sum(rung.subject == subject for rung in self.rungs)

    def count_return(self, why: str) -> int:
        self.returns[why] = self.returns.get(why, 0) + 1
        return self.returns[why]

    @property
    def last_advice(self) -> str:
        return next((rung.advice for rung in reversed(self.rungs) if rung.advice), "")


def history(rungs: Iterable[Rung]) -> str:
    return "\n".join(
        f"Attempt {rung.attempt} on {rung.subject} ({rung.cause}): {gist(rung.text, 300)}"
        + (f"\n  Advice: {gist(rung.advice, 600)}" if rung.advice else "")
        for rung in rungs
    )
