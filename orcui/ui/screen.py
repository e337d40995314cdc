"""The screen that holds the panes: which are shown, where, and with what in them."""

from collections.abc import Callable, Collection

from textual.app import ComposeResult
from textual.geometry import Region
from textual.screen import Screen

from orcui.model.bounds import CAPTURE_LINES
from orcui.ui import bars, layout
from orcui.ui.actions import Keymap
from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.layout import ENDLESS, Want
from orcui.ui.pages import Page
from orcui.ui.pane import FRAME, Bar, LineView, PaneView
from orcui.ui.panes import evidence
from orcui.ui.panes.attention import attention_content
from orcui.ui.panes.board import board_content
from orcui.ui.panes.ladders import ladders_content
from orcui.ui.panes.live import TIGHT_BELOW, live_content, live_rows
from orcui.ui.panes.log import activity_content, log_content
from orcui.ui.panes.strikes import strikes_content
from orcui.ui.panes.team import team_content
from orcui.ui.pollers import Captured, OutputPoller
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line
from orcui.ui.theme import SpanStyles

_LISTS: dict[str, Callable[[RoomContext, int, str], PaneContent]] = {
    "attention": attention_content,
    "team": team_content,
    "strikes": strikes_content,
    "ladders": ladders_content,
    "activity": activity_content,
    "tasks": board_content,
    "log": log_content,
}
_FOLLOWERS = ("live", "detail")  # they show what is selected in another pane
_RANKED = ("strikes", "ladders", "activity")  # the most pressing is first, and shown unless they have the keys
_WEIGHTS = {"attention": 5, "team": 8, "strikes": 4, "ladders": 4, "live": 4, "tasks": 6, "log": 6, "detail": 4}
_GROWING = ("live", "activity", "tasks", "log", "detail")
HOME = {"room": "team", "tasks": "tasks", "log": "log", "report": "report"}


class PaneScreen(Screen[None]):
    def __init__(
        self, context: RoomContext, keymap: Keymap, span_styles: SpanStyles, dispatcher: Dispatcher | None
    ) -> None:
        super().__init__()
        self.context, self.keymap, self.dispatcher = context, keymap, dispatcher
        self.panes = {name: PaneView(name, span_styles) for name in (*_LISTS, *_FOLLOWERS, "report", "page")}
        self._header, self._footer = Bar("header", span_styles), Bar("footer", span_styles)
        self._banner, self._progress = LineView("banner", span_styles), LineView("progress", span_styles)
        self.view, self.current, self.zoomed = "room", "team", False
        self.pages: list[Page] = []
        self.report: Page | None = None
        self.engine_note = ""
        self.scrollback = False
        self.output = OutputPoller(self.post_message)
        self._subject: ActionTarget | None = None
        self._picked: ActionTarget | None = (
            None  # the live pane keeps to it, whichever panes Tab passed on its way there
        )
        self._live: tuple[list[Line], str] = ([], "")
        self._laid: tuple[tuple[object, ...], list[Row]] = ((), [])  # the live rows, after what they were made from
        self._tight = False
        self._widths: dict[str, int] = {}

    def compose(self) -> ComposeResult:
        yield from (self._header, self._banner, *self.panes.values(), self._progress, self._footer)

    def on_mount(self) -> None:
        self.output.start()

    def on_unmount(self) -> None:
        self.output.end()

    def on_resize(self) -> None:
        self.redraw()

    def on_captured(self, message: Captured) -> None:
        self.output.taken.set()
        if message.wanted == self.output.wanted:
            self.take_output(message.lines, message.error)

    def take_output(self, lines: list[Line], fault: str) -> None:
        self._live = lines, fault
        self.redraw(only=("live",))

    @property
    def pane(self) -> PaneView:
        """The one that has the keys."""
        return self.panes["page" if self.pages else self.current]

    @property
    def target(self) -> ActionTarget | None:
        """What an action applies to."""
        own = self.pane.target
        if self.pages:
            own = own or self.pages[-1].target
        elif self.current in _FOLLOWERS:
            own = self._subject if self.current == "live" else self.panes[self.view].target
        return own or next((ActionTarget(source) for source in self.context.sources), None)

    def set_span_styles(self, span_styles: SpanStyles) -> None:
        for view in self.query(LineView):
            view.span_styles = span_styles
            view.refresh()

    def plan(self) -> layout.Node:
        return layout.plan(self.view, *self.app.size)

    def redraw(self, only: Collection[str] | None = None) -> None:
        """`only` names the panes whose contents may have changed. The rest keep theirs, unless their width changes."""
        if self.dispatcher and self.dispatcher.attached:
            return None
        area = self._edges()
        node = "page" if self.pages else self.current if self.zoomed else self.plan()
        names = sorted(layout.names(node), key=lambda name: name in _FOLLOWERS)
        for name in names:
            if only is None or name in only or not self.panes[name].place:
                self._fill(name, self._widths.get(name, area.width))
        places = layout.arrange(node, area, self._wants(names))
        for name in (name for name in names if name in places and places[name].width != self._widths[name]):
            self._fill(name, places[name].width)
        places = layout.arrange(node, area, self._wants(names))
        if "live" in places and self._tight != (places["live"].height < TIGHT_BELOW):
            self._tight = not self._tight
            self._fill("live", places["live"].width)
        if not self.pages and self.current not in places and self.current != HOME[self.view]:
            self.current, self.zoomed = HOME[self.view], False
            return self.redraw()
        for name, pane in self.panes.items():
            pane.put(places.get(name, Region()))
            pane.active = pane is self.pane
            if pane.place:
                pane.draw()
        if "live" not in places:
            self.output.follow(None)
        first = "next_match previous_match" * bool(self.pane.search_text and self.pane.content.prose)
        first += " back" * bool(self.zoomed or self.pane.search_text)
        self._footer.show(bars.footer(self.keymap, str(self.pane.id), self.target, area.width, first=first))
        return None

    def _edges(self) -> Region:
        """Draw what surrounds the panes, and give the area that is left."""
        width, height = self.app.size
        notes = bars.banner(self.context, self.engine_note, width)
        waits = bars.progress(self.dispatcher.under_way if self.dispatcher else [], width)
        self._header.put(Region(0, 0, width, 1))
        self._banner.put(Region(0, 1, width, len(notes)))
        self._progress.put(Region(0, height - 1 - len(waits), width, len(waits)))
        self._footer.put(Region(0, height - 1, width, 1))
        self._header.show(bars.header(self.context, self.keymap, self.view, width, acting=self.dispatcher is not None))
        self._banner.paint(notes)
        self._progress.paint(waits)
        return Region(0, 1 + len(notes), width, max(1, height - 2 - len(notes) - len(waits)))

    def _wants(self, names: list[str]) -> dict[str, Want]:
        wants = {}
        for name in names:
            pane = self.panes[name]
            if pane.content.rows or pane.content.empty or pane.search_text:
                height = ENDLESS if name in _GROWING else len(pane.content.rows) + 2 if pane.content.rows else 6
                wants[name] = Want(height, _WEIGHTS.get(name, 1) * (2 if pane is self.pane else 1))
        return wants

    def _fill(self, name: str, width: int) -> None:
        self._widths[name] = width
        pane, inner = self.panes[name], max(1, width - FRAME)
        if name in _LISTS:
            if name in _RANKED and name != self.current:
                pane.rewind()
            pane.fill(_LISTS[name](self.context, inner, pane.search_text))
        elif name == "live":
            self._follow()
            lines, fault = self._live
            if self._laid[0] != (lines, inner, self._tight):
                self._laid = (lines, inner, self._tight), live_rows(lines, inner, tight=self._tight)
            pane.fill(live_content(self.context, self._subject, self._laid[1], fault, frozen=self.scrollback))
        elif name == "detail":
            chosen = self.panes[self.view].target
            rows = evidence.describe(chosen, inner) if chosen else []
            pane.fill(PaneContent(evidence.title_of(chosen) if chosen else "", rows, prose=True))
        elif page := self.report if name == "report" else self.pages[-1]:
            pane.fill(page.content(inner))

    def _follow(self) -> None:
        """Point the live pane at the selected agent, or leave it on the last one."""
        rows = self.panes["team"].content.rows
        own = self._picked if self.current == "live" else self.pane.target
        candidates = (own, self._subject, *(row.target for row in rows))
        subject = next((each for each in candidates if each and (each.agent or each.found)), None)
        subject = subject and ActionTarget(
            subject.source, subject.agent.name if subject.agent else None, found_pane=subject.found_pane
        )
        if subject != self._subject or not (subject and subject.pane):
            self._subject, self._live, self.scrollback = subject, ([], ""), False
            self.panes["live"].rewind()
        shown = subject and subject.pane and not self.context.summary
        history = CAPTURE_LINES * self.scrollback
        self.output.follow((subject.source, subject.pane, history) if subject and subject.pane and shown else None)
