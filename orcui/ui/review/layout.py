"""The review's screen: where its panes go, and what is in them."""

from collections.abc import Callable
from functools import lru_cache

from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen

from orcui.model.finished import FinishedTask
from orcui.ui import bars
from orcui.ui.actions import Keymap
from orcui.ui.content import RoomContext, heading
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.header import Part, header_parts
from orcui.ui.panes.evidence import LEFT_OUT
from orcui.ui.review import bindings, brief, diff_lines
from orcui.ui.review.document import TaskDocument
from orcui.ui.review.keys import KEYS, REVIEW_KEYS
from orcui.ui.review.listing import Change, Listed, Listing
from orcui.ui.review.viewport import LaidRows, Viewport
from orcui.ui.spans import Line, fit, joined, width_of, wrap
from orcui.ui.theme import SpanStyles

WIDE = 120
_FILES_IN_BRIEF = 10
_EMPTY = "Nothing waits for review. A task comes here when it is finished, and stays until you keep or merge it."


class _MadeRows:
    def __init__(self, count: int, make: Callable[[int, int], list[Line]]) -> None:
        self._count, self.lines = count, make

    def __len__(self) -> int:
        return self._count


def _prose(text: str, width: int, style: str = "muted") -> list[Line]:
    return [((line, style),) for line in wrap(text, width)]


class ReviewLayout(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    DEFAULT_CSS = """
    ReviewLayout { overflow: hidden; background: $background; }
    ReviewLayout #keys { height: 1; background: $surface; }
    Viewport { height: 1fr; border: round $border-blurred; border-subtitle-align: right; }
    Viewport.-active { border: heavy $primary; }
    ReviewLayout.-wide #review { layout: horizontal; }
    ReviewLayout.-wide #side { width: 32%; max-width: 64; }
    ReviewLayout.-wide #task { width: 1fr; }
    ReviewLayout.-narrow #side { height: auto; }
    """

    def __init__(
        self, context: RoomContext, keymap: Keymap, span_styles: SpanStyles, dispatcher: Dispatcher | None
    ) -> None:
        super().__init__()
        self.context, self.keymap, self.dispatcher, self._span_styles = context, keymap, dispatcher, span_styles
        self.listing = Listing(context, lambda message: self.app.post_message(message), self.redraw)
        self.tasks, self.files, self.page = (Viewport(name, span_styles) for name in ("finished", "files", "task"))
        self._side = Container(self.tasks, self.files, id="side")
        self._bars = {name: bars.Bar(id=name) for name in ("header", "banner", "progress", "keys")}
        self.document = TaskDocument((), ())
        self.reading = self.helping = False  # the task has the keys; the help covers it
        self.search_text = self.busy = ""
        self._shown: object = None
        self._keys = bindings.shown_keys(keymap)

    def compose(self) -> ComposeResult:
        header, banner, progress, keys = self._bars.values()
        yield from (header, banner, Container(self._side, self.page, id="review"), progress, keys)

    def on_mount(self) -> None:
        self._tick()
        self.set_interval(0.25, self._tick)

    def _tick(self) -> None:
        self.listing.refresh()
        self._draw_bars()

    def on_viewport_resized(self) -> None:
        self.redraw()

    @property
    def _covered(self) -> bool:
        return not self.is_attached or bool(self.dispatcher and self.dispatcher.attached)

    def redraw(self) -> None:
        if self._covered:
            return
        wide, rows = self.app.size.width >= WIDE, self.listing.rows
        self.reading = self.reading and bool(rows)
        self._side.display = bool(rows) and not self.helping and (wide or not self.reading)
        self.files.display = wide
        height = self.app.size.height
        self.tasks.styles.height = 2 + (min(2 * len(rows), 3 * height // 5) if wide else min(len(rows), height // 4))
        self._draw_page(wide)
        self._draw_tasks(wide)
        self._draw_files()
        self._draw_bars()

    def _name_of(self, listed: Listed) -> str:
        return self.context.titled(listed.source, listed.id)

    def _draw_tasks(self, wide: bool) -> None:
        listing, rows = self.listing, self.listing.rows
        longest = max((len(self._name_of(each)) for each in rows), default=0)
        why_width = None if wide else max((len(each.item.why) for each in rows), default=0)

        def row(index: int, width: int) -> list[Line]:
            return brief.list_row(rows[index].item, self._name_of(rows[index]).ljust(longest), width, why_width)

        self.tasks.rows, self.tasks.cursor = _MadeRows(len(rows), row), listing.cursor if rows else None
        tally = brief.tally([each.item for each in rows], sum(each.left_out for each in listing.lists.values()))
        title = (("Finished", "bold" + " accent" * (not self.reading)), ("  ", ""), *tally)
        self.tasks.draw(title, active=not self.reading)

    @property
    def position(self) -> int:
        """The row that jumps are counted from."""
        return self.page.top[0] if self.document.current is None else self.document.current

    def _draw_files(self) -> None:
        document = self.document

        def row(index: int, width: int) -> list[Line]:
            return [diff_lines.file_line(document.files[index], document.doubts_in[index], width)]

        self.files.rows, self.files.cursor = _MadeRows(len(document.files), row), document.file_at(self.position)
        if self.files.cursor is None:
            self.files.top = 0, 0
        self.files.draw((("Files", "bold"), (f"  {len(document.files) or ''}", "muted")))

    def _draw_page(self, wide: bool) -> None:
        page, listed, change = self.page, self.listing.selected, self.listing.change
        shown = "help" if self.helping else listed and listed.key
        document = change.document if change else TaskDocument((), ())
        if shown != self._shown:
            self._shown, page.top, document.current = shown, (0, 0), None
        self.document, document.search_text = document, self.search_text
        if self.helping:
            page.rows = LaidRows([line] for line in self._help(page.text_width))
            page.draw((("Keys of the review", "bold accent"),), active=True)
        elif listed:
            page.rows = document
            document.brief = lru_cache(1)(lambda width: self._brief(listed.item, change, width, with_files=not wide))
            page.draw(self._title(listed), self._foot(), active=self.reading)
        else:
            known = self.listing.lists or not self.context.sources
            page.rows = LaidRows(
                [[(), *_prose(_EMPTY if known else "Reading…" * (not self.listing.faults), page.text_width)]]
            )
            page.draw((("Finished", "bold"),))

    def _brief(self, item: FinishedTask, change: Change | None, width: int, *, with_files: bool) -> list[Line]:
        lines = brief.brief(item, width)
        if change is None or not change.document.files:
            said = LEFT_OUT if self.context.summary else "No file changed." if item.size else "It has no diff."
            return [*lines, (), *_prose(change.fault or said if change else "Reading the diff…", width)]
        files, doubts = change.document.files, change.document.doubts_in
        if with_files and len(files) > 1:
            lines += [
                (),
                *(diff_lines.file_line(each, doubts[at], width) for at, each in enumerate(files[:_FILES_IN_BRIEF])),
            ]
            lines += _prose(f"  and {len(files) - _FILES_IN_BRIEF} more", width) if files[_FILES_IN_BRIEF:] else []
        return lines

    def _title(self, listed: Listed) -> Line:
        number, item = self.document.file_at(self.position), listed.item
        name: Line = ((self._name_of(listed), "bold" + " accent" * self.reading), ("  ✓ kept" * item.kept, "ok"))
        if number is None:
            return name
        path = diff_lines.path_end(self.document.files[number].path, self.page.text_width - width_of(name) - 8)
        return (*name, (f"  {path}", ""))

    def _foot(self) -> Line:
        document, listing = self.document, self.listing
        number, doubts = document.file_at(self.position), document.doubt_rows
        doubt = doubts.index(document.current) + 1 if document.current in doubts else 0
        return joined(
            [
                (f"/{self.search_text}" * bool(self.search_text), "bold warn"),
                (f"doubt {doubt} of {len(doubts)}" * bool(doubt), "warn"),
                ("" if number is None else f"file {number + 1} of {len(document.files)}", "muted"),
                (f"task {listing.cursor + 1} of {len(listing.rows)}" * (not self._side.display), "muted"),
            ]
        )

    def _help(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for title, group in KEYS.items():
            offered = [key for key in group if self.dispatcher or not key.acts]
            lines += [row.line for row in heading(title, width)] if offered else []
            for key in offered:
                keys = " ".join(self._keys[key.name][:2])
                parts = enumerate(wrap(key.help, width - 14))
                lines += [((f"{'' if at else keys:<14}", "bold accent"), (part, "")) for at, part in parts]
        return lines[1:]

    @property
    def to_unkeep(self) -> Listed | None:
        listed = self.listing.selected
        return listed if listed and listed.item.kept else next(reversed(self.listing.kept_here), None)

    def _offers(self) -> list[str]:
        """The most useful first."""
        listed, document = self.listing.selected, self.document
        applies = {
            "back": self.helping or self.search_text or (self.reading and not self._side.display),
            "next_match": self.search_text,
            "keep": listed and not listed.item.kept,
            "reject": listed,
            "merge": any(each.item.place == "landed" for each in self.listing.rows),
            "unkeep": self.to_unkeep,
            "open": listed and not self.reading,
            "next_doubt": document.doubt_rows,
            "next_file": document.files,
            "read_on": listed,
            "pager": document.files,
            "editor": document.files,
            "filter": document.files,
        }
        names = ["back"] if self.helping else [name for name, holds in applies.items() if holds]
        return [name for name in names if self.dispatcher or not REVIEW_KEYS[name].acts]

    def _footer(self, width: int) -> list[Part]:
        def part(name: str) -> Part:
            keys = self._keys[name]
            line = (
                ((f" {keys[0]} ", "bold accent on-surface"), (f"{REVIEW_KEYS[name].label} ", "on-surface"))
                if keys
                else ()
            )
            return line, name

        last, parts = [part("help"), part("quit")], []
        room = width - sum(width_of(line) for line, _ in last)
        for each in map(part, self._offers()):
            if width_of(each[0]) <= room:
                parts.append(each)
                room -= width_of(each[0])
        return [*parts, (((" " * room, "on-surface"),), ""), *last]

    def _draw_bars(self) -> None:
        if self._covered:
            return
        width, dispatcher = self.app.size.width, self.dispatcher
        faults = [self.context.prefix(source) + text for source, text in self.listing.faults.items()]
        warned = [line for text in faults for line in wrap(f"The list cannot be read: {text}", width - 2)]
        banner = [fit(((f" {line:<{width}}", "chip-bad"),), width, "") for line in warned[: bars.BANNER_LINES]]
        progress = bars.progress(dispatcher.under_way if dispatcher else [], width)
        progress += [((f" ◌ {self.busy}", "info"),)] * bool(self.busy)
        shown = {
            "header": [header_parts(self.context, self.keymap, "review", width, acting=dispatcher is not None)],
            "banner": [[(line, "")] for line in banner],
            "progress": [[(line, "")] for line in progress],
            "keys": [self._footer(width)],
        }
        for name, lines in shown.items():
            self._bars[name].show(lines, self._span_styles)
