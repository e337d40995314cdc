"""A window on rows that may each take several lines. Only the rows in sight are ever laid out."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from orcui.ui.spans import Line, fit
from orcui.ui.theme import SpanStyles

_WHEEL_LINES = 3


class Rows(Protocol):
    def __len__(self) -> int: ...

    def lines(self, index: int, width: int) -> list[Line]:
        """At least one."""


class LaidRows(list[list[Line]]):
    """Rows that are few enough to be laid out beforehand."""

    def lines(self, index: int, width: int) -> list[Line]:
        return self[index]


class Viewport(Widget, can_focus=False):
    """Its place is a row and a line of that row, so it needs the height of no row above it."""

    ALLOW_SELECT = False

    class Touched(Message):
        def __init__(self, view: "Viewport", *, row: int | None = None, scroll: int = 0) -> None:
            super().__init__()
            self.view, self.row, self.scroll = view, row, scroll

    class Resized(Message):
        pass

    def __init__(self, name: str, span_styles: SpanStyles) -> None:
        super().__init__(id=name)
        self.auto_links = False
        self.span_styles = span_styles
        self.rows: Rows = LaidRows()
        self.top = (0, 0)
        self.cursor: int | None = None
        self._shown: list[tuple[int, Line]] = []
        self._drawn: list[Line] = []
        self._frame: object = None

    @property
    def text_width(self) -> int:
        """Less a column for the cursor and one for the scroll bar. A guess until it has been laid out."""
        return max(16, (self.size.width or self.app.size.width) - 2)

    @property
    def height(self) -> int:
        return max(1, self.size.height)

    @property
    def last_row(self) -> int:
        """The last that is in sight."""
        return self._shown[-1][0] if self._shown else 0

    def _from(self, row: int, line: int) -> Iterator[tuple[int, int, Line]]:
        for index in range(row, len(self.rows)):
            lines = self.rows.lines(index, self.text_width)
            start = min(line, len(lines) - 1) if index == row else 0
            yield from ((index, at, lines[at]) for at in range(start, len(lines)))

    def _above(self, row: int, line: int, count: int) -> tuple[int, int]:
        while count > line and row > 0:
            row, count = row - 1, count - line
            line = len(self.rows.lines(row, self.text_width))
        return row, max(0, line - count)

    def scroll_lines(self, count: int) -> None:
        if count < 0:
            self.top = self._above(*self.top, -count)
        elif ahead := list(islice(self._from(*self.top), count + self.height)):
            self.top = ahead[max(0, len(ahead) - self.height)][:2]

    def show_row(self, row: int, above: int = 0) -> None:
        """With that many lines above it. With none it is at the top, even if little comes after it."""
        self.top = min(self._above(row, 0, above), self._end()) if above else (row, 0)

    def _end(self) -> tuple[int, int]:
        return self._above(len(self.rows), 0, self.height)

    def show_end(self) -> None:
        self.top = self._end()

    def draw(self, title: Line, foot: Line = (), *, active: bool = False) -> None:
        if self.cursor is not None and self.size:
            self.top = min(max(self.top, self._above(self.cursor + 1, 0, self.height)), (self.cursor, 0), self._end())
        self._shown = [(row, line) for row, _, line in islice(self._from(*self.top), self.height)]
        thumb = self._thumb()
        drawn = [self._dressed(row, line) for row, line in self._shown]
        drawn += [self._dressed(-1, ())] * (self.height - len(drawn))
        drawn = [(*line, ("▐" if y in thumb else " ", "border")) for y, line in enumerate(drawn)]
        if drawn != self._drawn:
            self._drawn = drawn
            self.refresh()
        if (title, foot, active) != self._frame:
            self._frame = title, foot, active
            self.border_title, self.border_subtitle = self.span_styles.text(title), self.span_styles.text(foot)
            self.set_class(active, "-active")

    def _dressed(self, row: int, line: Line) -> Line:
        line = fit(line, self.text_width)
        if row != self.cursor:
            return ((" ", ""), *line)
        return (("▌", "accent on-selection"), *((text, f"on-selection {style}") for text, style in line))

    def _thumb(self) -> range:
        """Where the scroll bar is filled, by lines in sight and rows out of it."""
        above, below = sum(self.top), len(self.rows) - 1 - self.last_row
        below += sum(1 for _ in islice(self._from(*self.top), self.height, self.height + 1))
        if above + below <= 0:
            return range(0)
        size = max(1, self.height * self.height // (above + self.height + below))
        start = (self.height - size) * above // (above + below)
        return range(start, start + size)

    def render_line(self, y: int) -> Strip:
        return self.span_styles.strip(self._drawn[y] if y < len(self._drawn) else (), self.size.width)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self)
        row = self._shown[inside.y][0] if inside and inside.y < len(self._shown) else None
        self.post_message(self.Touched(self, row=row))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Touched(self, scroll=_WHEEL_LINES))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Touched(self, scroll=-_WHEEL_LINES))
