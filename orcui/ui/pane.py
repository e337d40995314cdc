"""A pane: rows with a cursor, on the Line API. Textual gives it its frame, its place and its scroll bar."""

from collections.abc import Hashable

from textual import events, scrollbar
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from orcui.ui.content import PaneContent, Row, paragraph
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, fit, highlight, joined, text_of
from orcui.ui.theme import SpanStyles

GUTTERS = 2  # columns: one for the cursor, and one for the scroll bar


class PaneView(ScrollView, can_focus=False):
    ALLOW_SELECT = False

    class Resized(Message):
        def __init__(self, name: str) -> None:
            super().__init__()
            self.name = name

    class Touched(Message):
        def __init__(self, name: str, *, scroll: int = 0, opened: bool = False) -> None:
            super().__init__()
            self.name, self.scroll, self.opened = name, scroll, opened

    def __init__(self, name: str, span_styles: SpanStyles) -> None:
        super().__init__(id=name)
        self.auto_links = self.display = False
        self.span_styles = span_styles
        self.content = PaneContent("")
        self.active = self.tiled = False
        self.search_text = ""
        self._rows: list[Row] = []
        self._drawn: dict[int, object] = {}  # by row, what it was last drawn from
        self._frame: object = None
        self.rewind()

    def rewind(self) -> None:
        self.top = 0  # Textual lays out later than a key is handled, so `draw` scrolls to this
        self.cursor: int | None = None
        self.from_end = 0  # for a tail: how far it is scrolled back
        self._key: Hashable = None
        self._match: int | None = None

    @property
    def rows_shown(self) -> int:
        return max(1, self.container_size.height)

    @property
    def text_width(self) -> int:
        """A guess until it has been laid out."""
        return max(1, (self.container_size.width or self.app.size.width) - GUTTERS)

    @property
    def has_content(self) -> bool:
        return bool(self.content.rows or self.content.empty or self.search_text)

    @property
    def _following(self) -> bool:
        return self.content.tail and not self.from_end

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
        """Only the lines that changed are sent to the terminal."""
        empty = f"Nothing matches “{self.search_text}”." if self.search_text else self.content.empty
        self._rows = self.content.rows or paragraph(empty, self.text_width, "muted")
        if self._following:  # it has no scroll bar, so the screen needs no new layout
            self.set_reactive(PaneView.virtual_size, Size(0, len(self._rows)))
        else:
            self.virtual_size = Size(0, len(self._rows))
        self._draw_frame()
        self._settle(len(self._rows))
        self.scroll_to(y=self.top, animate=False, force=True)
        old = self._drawn
        self._drawn = {index: self._line(index) for index in range(self.top, self.top + self.rows_shown)}
        for index, line in self._drawn.items():
            if line != old.get(index):
                self.refresh_line(index)

    def _draw_frame(self) -> None:
        content = self.content
        title: Line = ((content.title, f"bold {content.tone or 'accent' * self.active}"),)
        title += (("  ", ""), *content.note) if content.note else ()
        foot = joined([(f"/{self.search_text}" * bool(self.search_text), "bold warn")])
        foot += (("  " * bool(foot and content.foot), ""), *content.foot)
        classes = ["-active"] * self.active + [f"-{content.tone}"] * bool(content.tone)
        classes += ["-following"] * self._following + ["-tiled"] * self.tiled
        frame = title, foot, classes, self.span_styles
        if frame != self._frame:  # setting any of these repaints the whole pane
            self._frame = frame
            self.border_title, self.border_subtitle = self.span_styles.text(title), self.span_styles.text(foot)
            if self.classes != set(classes):
                self.set_classes(classes)

    def _line(self, index: int) -> tuple[Line, bool, bool]:
        """With whether it has the cursor, and whether it is the current match."""
        line = self._rows[index].line if index < len(self._rows) else ()
        if self.search_text and self.content.prose:
            line = highlight(line, self.search_text)
        return line, index == self.cursor and self.active, index == self._match

    def render_line(self, y: int) -> Strip:
        line, selected, found = self._line(self.scroll_offset.y + y)
        line = (*fit(line, self.text_width, "" if self.content.tail else "…"), (" ", ""))
        if selected:
            line = (("▌", "accent on-selection"), *((text, f"on-selection {style}") for text, style in line))
        else:
            line = (("›", "warn") if found else (" ", ""), *line)
        return self.span_styles.strip(line, self.text_width + GUTTERS)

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
        if not self.container_size:
            return
        if self.content.tail:
            self.top = count - self.rows_shown - self.from_end
        elif self.cursor is not None and not self.content.prose:
            margin = min(2, (self.rows_shown - 1) // 2)
            self.top = min(max(self.top, self.cursor + margin + 1 - self.rows_shown), self.cursor - margin)
        self.top = max(0, min(self.top, count - self.rows_shown))

    def on_resize(self) -> None:
        self.post_message(self.Resized(str(self.id)))

    def on_click(self, event: events.Click) -> None:
        rows, inside = self.content.rows, event.get_content_offset(self)
        index = self.top + inside.y if inside else len(rows)
        hit = index < len(rows) and bool(rows[index].target)
        if hit:
            self._rest_on(index)
        self.post_message(self.Touched(str(self.id), opened=hit and event.chain == 2))

    def _scrolled(self, message: Message, steps: int) -> None:
        """The mouse moves as the keys do, so the row that an action would apply to stays in sight."""
        message.stop().prevent_default()
        self.post_message(self.Touched(str(self.id), scroll=steps))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scrolled(event, 3 if self.content.prose else 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scrolled(event, -3 if self.content.prose else -1)

    def on_scroll_down(self, message: scrollbar.ScrollDown) -> None:
        self._scrolled(message, self.rows_shown)

    def on_scroll_up(self, message: scrollbar.ScrollUp) -> None:
        self._scrolled(message, -self.rows_shown)

    def on_scroll_to(self, message: scrollbar.ScrollTo) -> None:
        self._scrolled(message, round(message.y or 0) - self.top)
