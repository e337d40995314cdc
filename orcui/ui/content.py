"""What a pane is given to show, and what it is drawn from."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, wrap


class Row(NamedTuple):
    """The cursor rests only on rows with a target, and keeps to its row's key."""

    line: Line = ()
    target: ActionTarget | None = None
    key: Hashable = None


@dataclass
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


@dataclass
class RoomContext:
    sources: list[DataSource]
    summary: bool = False
    sort: str = "role"
    keys: dict[str, str] = field(default_factory=dict)  # how to press each action that is on offer

    def titled(self, source: DataSource, name: str) -> str:
        return f"{source.label}/{name}" if len(self.sources) > 1 else name

    def prefix(self, source: DataSource) -> str:
        """Before a sentence about one of several projects."""
        return f"{source.label}: " if len(self.sources) > 1 else ""

    def hint(self, action: str, text: str) -> str:
        return f" Press {self.keys[action]} {text}." if self.keys.get(action) else ""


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
