"""The Line API widgets. Each repaints only the lines that changed, and draws its own frame to keep it so."""

from collections.abc import Hashable

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from orcui.ui.content import PaneContent, Row, paragraph
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, fit, highlight, text_of, width_of
from orcui.ui.theme import SpanStyles

FRAME = 4  # columns: a border and a gutter on each side


class LineView(Widget):
    ALLOW_SELECT = False

    def __init__(self, name: str, span_styles: SpanStyles) -> None:
        super().__init__(id=name)
        self.auto_links = False
        self.span_styles = span_styles
        self.place = Region()
        self.lines: list[Line] = []
        self.display = False

    def put(self, place: Region) -> None:
        if place != self.place:
            self.place = place
            self.display = bool(place)
            self.styles.offset = place.offset
            self.styles.width, self.styles.height = place.size

    def paint(self, lines: list[Line]) -> None:
        old, self.lines = self.lines, lines
        changed = [y for y, line in enumerate(lines) if y >= len(old) or line != old[y]]
        if changed:
            self.refresh(*(Region(0, y, self.place.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return self.span_styles.strip(self.lines[y] if y < len(self.lines) else (), self.size.width)


class Bar(LineView):
    """One line, whose parts run actions when clicked."""

    class Pressed(Message):
        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    parts: tuple[tuple[Line, str], ...] = ()

    def show(self, parts: list[tuple[Line, str]]) -> None:
        self.parts = tuple(parts)
        line = fit(tuple(span for part, _ in parts for span in part), self.place.width)
        self.paint([tuple((text, f"on-surface {style}") for text, style in line)])

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for part, action in self.parts:
            edge += width_of(part)
            if event.x < edge:
                if action:
                    self.post_message(self.Pressed(action))
                return


class PaneView(LineView):
    """A framed content, with a cursor and a scroll position."""

    class Touched(Message):
        def __init__(self, pane: "PaneView", *, scroll: int = 0, opened: bool = False) -> None:
            super().__init__()
            self.pane, self.scroll, self.opened = pane, scroll, opened

    def __init__(self, name: str, span_styles: SpanStyles) -> None:
        super().__init__(name, span_styles)
        self.content = PaneContent("")
        self.active = False
        self.search_text = ""
        self.rewind()

    def rewind(self) -> None:
        self.top = 0
        self.cursor: int | None = None
        self.from_end = 0  # for a tail: how far it is scrolled back
        self._key: Hashable = None
        self._match: int | None = None

    @property
    def rows_shown(self) -> int:
        return max(1, self.place.height - 2)

    @property
    def target(self) -> ActionTarget | None:
        return None if self.cursor is None else self.content.rows[self.cursor].target

    def fill(self, content: PaneContent) -> None:
        self.content = content
        stops = self._stops()
        # A filter that hides the selected row puts the cursor on its first match.
        wanted = (
            [content.start] if self._key is None else [self._key, content.start] if self.search_text else [self._key]
        )
        kept = next((index for key in wanted for index in stops if content.rows[index].key == key), None)
        if kept is None and stops and not content.prose:
            kept = min(stops, key=lambda index: abs(index - (self.cursor or 0)))
        self._rest_on(kept)

    def select(self, key: Hashable) -> None:
        self._key = key
        self.fill(self.content)

    def move(self, steps: int) -> None:
        stops = self._stops()
        if self.content.prose:
            ahead = [index for index in stops[:: 1 if steps > 0 else -1] if self._is_next(index, steps)]
            if abs(steps) == 1 and ahead:
                self._rest_on(ahead[0])
            else:
                self._scroll(self.top + steps)
        elif self.cursor is not None:
            self._rest_on(stops[max(0, min(len(stops) - 1, stops.index(self.cursor) + steps))])

    def find(self, step: int) -> bool:
        """Scroll to the next match in that direction, wrapping round."""
        search_text = self.search_text.casefold()
        found = [index for index, row in enumerate(self.content.rows) if search_text in text_of(row.line).casefold()][
            ::step
        ]
        if not search_text or not found:
            return False
        edge = self.top - 1 if step > 0 else self.top + self.rows_shown
        here = edge if self._match is None else self._match
        self._match = next((index for index in found if (index - here) * step > 0), found[0])
        self._scroll(self._match - self.rows_shown // 2)
        return True

    def search(self, search_text: str) -> None:
        self.search_text, self._match = search_text, None

    def draw(self) -> None:
        width, height = self.place.size
        content, inner = self.content, width - FRAME
        rows = content.rows or paragraph(
            f"Nothing matches “{self.search_text}”." if self.search_text else content.empty, inner, "muted"
        )
        self._settle(len(rows))
        tone = content.tone or ("accent" if self.active else "border")
        corners, level, side = ("┏┓┗┛", "━", "┃") if self.active else ("╭╮╰╯", "─", "│")
        title: Line = ((content.title, f"bold {content.tone or ('accent' if self.active else '')}"),)
        title += (("  ", ""), *content.note) if content.note else ()
        foot = content.foot
        if self.search_text:
            foot = ((f"/{self.search_text}", "bold warn"), *((("  ", ""), *foot) if foot else ()))
        lines = [_border(corners[:2], level, title, tone, width)]
        thumb = self._thumb(len(rows))
        for y in range(height - 2):
            edge = ("█", "muted") if y in thumb else (side, tone)
            lines.append(((side, tone), *self._body(rows, self.top + y, inner), edge))
        lines.append(_border(corners[2:], level, foot, tone, width))
        self.paint(lines[:height])

    def _body(self, rows: list[Row], index: int, inner: int) -> Line:
        line = rows[index].line if index < len(rows) else ()
        if self.search_text and self.content.prose:
            line = highlight(line, self.search_text)
        line = (*fit(line, inner, "" if self.content.tail else "…"), (" ", ""))
        if index == self.cursor and self.active:
            return (("▌", "accent on-selection"), *((text, f"on-selection {style}") for text, style in line))
        return (("›", "warn") if index == self._match else (" ", ""), *line)

    def _stops(self) -> list[int]:
        return [index for index, row in enumerate(self.content.rows) if row.target]

    def _is_next(self, index: int, step: int) -> bool:
        ahead = self.cursor is None or (index - self.cursor) * step > 0
        return ahead and self.top <= index < self.top + self.rows_shown

    def _rest_on(self, index: int | None) -> None:
        self.cursor = index
        if index is not None:
            self._key = None if self.content.newest_first and index == 0 else self.content.rows[index].key

    def _scroll(self, top: int) -> None:
        last = max(0, len(self.content.rows) - self.rows_shown)
        self.top = max(0, min(top, last))
        self.from_end = last - self.top
        if self.cursor is not None and not self.top <= self.cursor < self.top + self.rows_shown:
            self.cursor = self._key = None

    def _settle(self, count: int) -> None:
        if self.content.tail:
            self.top = count - self.rows_shown - self.from_end
        elif self.cursor is not None and not self.content.prose:
            margin = min(2, (self.rows_shown - 1) // 2)
            self.top = min(max(self.top, self.cursor + margin + 1 - self.rows_shown), self.cursor - margin)
        self.top = max(0, min(self.top, count - self.rows_shown))

    def _thumb(self, count: int) -> range:
        if count <= self.rows_shown or (self.content.tail and not self.from_end):
            return range(0)
        size = max(1, self.rows_shown * self.rows_shown // count)
        start = round((self.rows_shown - size) * self.top / (count - self.rows_shown))
        return range(start, start + size)

    def on_click(self, event: events.Click) -> None:
        index = self.top + event.y - 1
        hit = (
            0 < event.y <= self.rows_shown and index < len(self.content.rows) and bool(self.content.rows[index].target)
        )
        if hit:
            self._rest_on(index)
        self.post_message(self.Touched(self, opened=hit and event.chain == 2))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Touched(self, scroll=3 if self.content.prose else 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Touched(self, scroll=-3 if self.content.prose else -1))


def _border(corners: str, level: str, label: Line, tone: str, width: int) -> Line:
    label = ((" ", ""), *fit(label, min(width_of(label), width - 6)), (" ", "")) if label else ()
    return ((corners[0] + level, tone), *label, (level * (width - 3 - width_of(label)) + corners[1], tone))
