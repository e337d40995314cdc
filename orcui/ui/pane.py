"""A pane: rows with a cursor, on the Line API. Textual gives it its frame, its place and its scroll bar."""

from collections.abc import Hashable

from textual import events, scrollbar
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from orcui.ui.content import PaneContent, Row, Spot, paragraph
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, end_of_change, fit, highlight, joined, marked_at, text_of
from orcui.ui.theme import SpanStyles

Drawn = tuple[Line, bool, bool]  # with whether it has the cursor, and whether it is the current match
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
        self.active = False
        self.search_text = ""
        self._rows: list[Row] = []
        self._drawn: dict[int, Drawn] = {}  # by row, what it was last drawn from
        self._laid: dict[int, Line] = {}  # by row, of those that are laid out only when in sight
        self._frame: object = None
        self.rewind()

    def rewind(self) -> None:
        self.top = 0  # Textual lays out later than a key is handled, so `draw` scrolls to this
        self.cursor: int | None = None
        self.from_end = 0  # for a tail: how far it is scrolled back
        self._key: Hashable = None
        self._spot_key: Hashable = None  # with none, the cursor is on its row's last spot
        self._match: int | None = None

    @property
    def rows_shown(self) -> int:
        return max(1, self.container_size.height - len(self.content.heading))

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
        if spot := self.spot:
            return spot.target
        return None if self.cursor is None else self.content.rows[self.cursor].target

    @property
    def spot(self) -> Spot | None:
        spots = () if self.cursor is None else self.content.rows[self.cursor].spots
        return next((each for each in spots if each.key == self._spot_key), spots[-1] if spots else None)

    @property
    def rows_needed(self) -> int:
        """With its frame."""
        content = self.content
        empty = len(paragraph(content.empty, self.text_width)) if not content.rows else 0
        return (len(content.rows) + len(content.heading) + empty + 2) * self.has_content

    def fill(self, content: PaneContent) -> None:
        self.content, self._laid = content, {}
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

    def move_across(self, step: int) -> bool:
        """To the next spot of the row, if there is one."""
        if (spot := self.spot) is None or self.cursor is None:
            return False
        keys = [each.key for each in self.content.rows[self.cursor].spots]
        self._spot_key = keys[max(0, min(len(keys) - 1, keys.index(spot.key) + step))]
        return True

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
        """Only what has changed is sent to the terminal."""
        empty = f"Nothing matches “{self.search_text}”." if self.search_text else self.content.empty
        self._rows = self.content.rows or paragraph(empty, self.text_width, "muted")
        pinned = len(self.content.heading)
        size = Size(0, len(self._rows) + pinned)
        if self._following:  # it has no scroll bar, so the screen needs no new layout
            self.set_reactive(PaneView.virtual_size, size)
        else:
            self.virtual_size = size
        self._draw_frame()
        self._settle(len(self._rows))
        self.scroll_to(y=self.top, animate=False, force=True)
        old = self._drawn
        self._drawn = {self.top + y: self._line(y, self.top) for y in range(pinned + self.rows_shown)}
        for index, line in self._drawn.items():
            if (before := old.get(index)) is None or before[1:] != line[1:]:
                self.refresh_line(index)
            elif before != line:  # Textual writes a line from its start, but can stop early
                self.refresh(Region(0, index - self.scroll_offset.y, 1 + end_of_change(before[0], line[0]), 1))

    def _draw_frame(self) -> None:
        content = self.content
        title: Line = ((content.title, f"bold {content.tone or 'accent' * self.active}"),)
        title += (("  ", ""), *content.note) if content.note else ()
        foot = joined([(f"/{self.search_text}" * bool(self.search_text), "bold warn")])
        foot += (("  " * bool(foot and content.foot), ""), *content.foot)
        classes = ["-active"] * self.active + [f"-{content.tone}"] * bool(content.tone)
        classes += ["-following"] * self._following
        frame = title, foot, classes, self.span_styles
        if frame != self._frame:  # setting any of these repaints the whole pane
            self._frame = frame
            self.border_title, self.border_subtitle = self.span_styles.text(title), self.span_styles.text(foot)
            if self.classes != set(classes):
                self.set_classes(classes)

    def _line(self, y: int, top: int) -> Drawn:
        heading = self.content.heading
        if y < len(heading):
            return heading[y], False, False
        index = top + y - len(heading)
        row = self._rows[index] if index < len(self._rows) else Row()
        if row.draw and index not in self._laid:
            self._laid[index] = row.draw()
        line, selected = self._laid.get(index, row.line), index == self.cursor and self.active
        if self.search_text and self.content.prose:
            line = highlight(line, self.search_text)
        if selected and (spot := self.spot):
            line = marked_at(line, spot.column)
        return line, selected, index == self._match

    def render_line(self, y: int) -> Strip:
        line, selected, found = self._line(y, self.scroll_offset.y)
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
        index = self.top + inside.y - len(self.content.heading) if inside else len(rows)
        hit = self.top <= index < len(rows) and bool(rows[index].target)
        if hit and inside:
            self._rest_on(index)
            nearest = min(rows[index].spots, key=lambda spot: abs(spot.column + 1 - inside.x), default=None)
            self._spot_key = nearest and nearest.key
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
