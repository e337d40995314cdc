"""Finished work as the human reviews it, and which of it most needs them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from orcui.model.phase import Done
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.text import counted

# Where its change is. "waiting" is doubted work that has not landed.
Place = Literal["waiting", "landed", "own branch", "in place", "nowhere"]
LARGE_LINES = 400


class DiffSize(Struct, frozen=True):
    files: int = 0
    added: int = 0
    removed: int = 0

    @property
    def lines(self) -> int:
        return self.added + self.removed


class TaskCost(Struct, frozen=True):
    """Of its workers and its reviewers, over all its attempts."""

    tokens: int = 0
    dollars: float | None = None
    seconds: float = 0  # for which a model was busy
    unknown: tuple[str, ...] = ()  # "tokens" or "cost", where some or all went unreported


class Concern(NamedTuple):
    """A reason to read a task."""

    level: Literal["waits", "unverified", "notable"]
    text: str


class FinishedTask(Struct, frozen=True):
    task: Task
    place: Place
    size: DiffSize | None = None  # None where there is no diff, as outside git
    cost: TaskCost = TaskCost()
    notes: tuple[str, ...] = ()  # its worker's, from the journal

    @property
    def kept(self) -> bool:
        return isinstance(self.task.phase, Done) and self.task.phase.kept

    @property
    def receipt(self) -> Receipt:
        return self.task.receipt or Receipt()

    @property
    def result(self) -> str:
        return self.task.result or "doubted"

    @property
    def concerns(self) -> list[Concern]:
        """The gravest first."""
        return [concern for holds, concern in self._tests() if holds]

    @property
    def why(self) -> str:
        return ", ".join(each.text for each in self.concerns) or self.result

    @property
    def rank(self) -> tuple[object, ...]:
        """Sorts those that most need a human first."""
        holds = (not holds for holds, _ in self._tests())
        return self.kept, *holds, -len(self.task.rungs), -(self.size.lines if self.size else 0), self.task.number

    def _tests(self) -> Iterator[tuple[object, Concern]]:
        receipt, result, rungs = self.receipt, self.result, len(self.task.rungs)
        doubts, review = counted(len(receipt.doubts), "doubt"), receipt.review
        waits = f"{doubts} to settle" if receipt.doubts else "the reviewer asks for you"
        yield self.place == "waiting", Concern("waits", waits)
        yield result == "accepted", Concern("unverified", "accepted unverified")
        yield result == "old-failures", Concern("unverified", counted(len(receipt.old_failures), "old failure"))
        yield result == "unchecked", Concern("unverified", "unchecked")
        yield result == "unchanged", Concern("unverified", "changed nothing")
        yield receipt.doubts and result not in ("doubted", "accepted"), Concern("notable", f"{doubts} settled")
        # An approval always comes with some words. Remarks are what the reviewer wanted and did not get.
        remarks = review and review.verdict != "APPROVE" and self.place != "waiting"
        yield remarks, Concern("notable", "reviewer objects")
        yield rungs, Concern("notable", counted(rungs, "setback"))
        yield self.size and self.size.lines >= LARGE_LINES, Concern("notable", "large")


class ReviewList(Struct, frozen=True):
    tasks: list[FinishedTask]  # those that most need a human first
    left_out: int = 0  # for want of room; they come as others are kept
