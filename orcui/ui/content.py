"""What a pane is given to show, and what it is drawn from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from orcui.client.health import Health, health
from orcui.model.state import Snapshot
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, wrap


class Spot(NamedTuple):
    """A place within a row on which the cursor can rest, such as a mark on a lane."""

    column: int
    target: ActionTarget
    key: Hashable


class Row(NamedTuple):
    """The cursor rests only on rows with a target, and keeps to its row's key."""

    line: Line = ()
    target: ActionTarget | None = None
    key: Hashable = None
    draw: Callable[[], Line] | None = None  # in place of `line` in a long list: called only when the row is in sight
    spots: tuple[Spot, ...] = ()


@dataclass(eq=False)
class PaneContent:
    title: str
    rows: list[Row] = field(default_factory=list)
    note: Line = ()  # beside the title
    foot: Line = ()  # in the bottom border
    empty: str = ""  # what would fill it; with neither this nor rows, the pane gives up its room
    tone: str = ""  # the colour of its frame, when it is news
    prose: bool = False  # it scrolls by lines, and `/` searches it
    tail: bool = False  # it starts at its end, and stays there
    newest_first: bool = False  # a cursor on its first row stays on the first row
    start: Hashable = None  # the key on which the cursor begins
    heading: tuple[Line, ...] = ()  # above the rows, however far they are scrolled


@dataclass
class RoomContext:
    sources: list[DataSource]
    summary: bool = False
    sort: str = "role"
    keys: dict[str, str] = field(default_factory=dict)  # how to press each action that is on offer
    _judged: tuple[list[Snapshot], Health] = field(default_factory=lambda: ([], Health()))

    @property
    def health(self) -> Health:
        """Of the projects that have been read. It is worked out once for each snapshot."""
        snapshots = [source.snapshot for source in self.sources if source.loaded]
        if list(map(id, snapshots)) != list(map(id, self._judged[0])):
            self._judged = snapshots, health(*snapshots)
        return self._judged[1]

    def titled(self, source: DataSource, name: str) -> str:
        return f"{source.label}/{name}" if len(self.sources) > 1 else name

    def prefix(self, source: DataSource) -> str:
        """Before a sentence about one of several projects."""
        return f"{source.label}: " if len(self.sources) > 1 else ""

    def hint(self, action: str, text: str) -> str:
        return f" Press {self.keys[action]} {text}." if self.keys.get(action) else ""

    def offers(self, tone: str = "accent", **words: str) -> Line:
        """For a pane's border: the key of each of those actions, with a word."""
        pairs = [(self.keys[name], word) for name, word in words.items() if self.keys.get(name)]
        return tuple(
            span
            for at, (key, word) in enumerate(pairs)
            for span in (("  " * bool(at) + key, f"bold {tone}"), (f" {word}", "muted"))
        )


def matches(search_text: str, *fields: str | None) -> bool:
    """Every word of the filter is in some field."""
    if not search_text:
        return True
    text = " ".join(filter(None, fields)).casefold()
    return all(word in text for word in search_text.casefold().split())


def paragraph(text: str, width: int, style: str = "", indent: int = 0) -> list[Row]:
    return [Row(((" " * indent + line, style),)) for line in wrap(text, width - indent)]


def heading(text: str, width: int) -> list[Row]:
    return [Row(), Row(((text + " ", "bold accent"), ("─" * max(0, width - len(text) - 1), "border")))]


def facts(pairs: list[tuple[str, str | None]], width: int) -> list[Row]:
    """Labels with their values. One with no value is left out."""
    margin = 11
    return [
        Row(((f"{'' if index else label:<{margin}}", "muted"), (line, "")))
        for label, value in pairs
        if value
        for index, line in enumerate(wrap(value, width - margin))
    ]
