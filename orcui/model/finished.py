"""Finished work as the human reviews it, and which of it most needs them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from orcui.model.durations import format_duration
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.text import counted, rounded

# Where its change is. "waiting" is doubted work that has not landed.
Whereabouts = Literal["waiting", "landed", "own branch", "in place", "nowhere"]
_PLACES: dict[Whereabouts, str] = {
    "waiting": "not landed; its edits are in {own}",
    "landed": "landed on {team}",
    "own branch": "only on {own}, which a merge does not bring",
    "in place": "done in place, in your files",
    "nowhere": "nothing to land",
}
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

    @property
    def words(self) -> str:
        dollars = "" if self.dollars is None else f"${self.dollars:,.2f}{'+' * ('cost' in self.unknown)}"
        tokens = f"{rounded(self.tokens)}{'+' * ('tokens' in self.unknown)} tokens" * bool(self.tokens)
        time = format_duration(self.seconds) * bool(self.seconds)
        return " · ".join(filter(None, (dollars, tokens, time))) or "unknown"


class Caution(NamedTuple):
    """A reason to read a task."""

    level: Literal["waits", "unverified", "notable"]
    text: str


class FinishedTask(Struct, frozen=True):
    task: Task
    place: Whereabouts
    size: DiffSize | None = None  # None where there is no diff, as outside git
    cost: TaskCost = TaskCost()
    notes: tuple[str, ...] = ()  # its worker's, from the journal

    @property
    def kept(self) -> bool:
        return self.task.kept

    @property
    def receipt(self) -> Receipt:
        return self.task.receipt or Receipt()

    @property
    def result(self) -> str:
        return self.task.result or "doubted"

    @property
    def report(self) -> str:
        """Its worker's."""
        return self.task.summary * (self.place != "waiting") or self.task.reported

    @property
    def where(self) -> str:
        work = self.task.work
        return _PLACES[self.place].format(
            team=work.team_branch if work else "the team's branch", own=self.task.branch or "its worker's folder"
        )

    @property
    def cautions(self) -> list[Caution]:
        """The gravest first."""
        return [caution for holds, caution in self._tests() if holds]

    @property
    def why(self) -> str:
        return ", ".join(each.text for each in self.cautions) or self.result

    @property
    def rank(self) -> tuple[object, ...]:
        """Sorts those that most need a human first."""
        holds = (not holds for holds, _ in self._tests())
        return self.kept, *holds, -len(self.task.rungs), -(self.size.lines if self.size else 0), self.task.number

    def _tests(self) -> Iterator[tuple[object, Caution]]:
        receipt, result, rungs = self.receipt, self.result, len(self.task.rungs)
        doubts, review = counted(len(receipt.doubts), "doubt"), receipt.review
        waits = f"{doubts} to settle" if receipt.doubts else "the reviewer asks for you"
        yield self.place == "waiting", Caution("waits", waits)
        yield result == "accepted", Caution("unverified", "accepted unverified")
        yield result == "old-failures", Caution("unverified", counted(len(receipt.old_failures), "old failure"))
        yield result == "unchecked", Caution("unverified", "unchecked")
        yield result == "unchanged", Caution("unverified", "changed nothing")
        yield receipt.doubts and result not in ("doubted", "accepted"), Caution("notable", f"{doubts} settled")
        # An approval always comes with some words. Remarks are what the reviewer wanted and did not get.
        remarks = review and review.verdict != "APPROVE" and self.place != "waiting"
        yield remarks, Caution("notable", "reviewer objects")
        yield rungs, Caution("notable", counted(rungs, "setback"))
        yield self.size and self.size.lines >= LARGE_LINES, Caution("notable", "large")


class ReviewList(Struct, frozen=True):
    tasks: list[FinishedTask]  # those that most need a human first
    left_out: int = 0  # for want of room; they come as others are kept
