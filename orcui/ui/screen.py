"""The screen that holds the panes: which are shown, and with what in them. room.tcss says where they go."""

from collections.abc import Callable, Collection
from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import ActiveBinding
from textual.containers import Container
from textual.screen import Screen

from orcui.model.bounds import CAPTURE_LINES
from orcui.ui import bars
from orcui.ui.actions import Keymap
from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.pages import Page
from orcui.ui.pane import PaneView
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
WIDTHS, HEIGHTS = [(0, "-narrow"), (72, "-medium"), (120, "-wide")], [(0, "-short"), (40, "-tall")]
_FITTED = ("team", "strikes", "ladders")
_VIEWS = {
    "room": ("attention", "team", "strikes", "ladders", "live", "activity"),
    "tasks": ("tasks", "detail"),
    "log": ("log", "detail"),
    "report": ("report",),
}
HOME = {"room": "team", "tasks": "tasks", "log": "log", "report": "report"}


class PaneScreen(Screen[None]):
    HORIZONTAL_BREAKPOINTS = WIDTHS
    VERTICAL_BREAKPOINTS = HEIGHTS

    def __init__(
        self, context: RoomContext, keymap: Keymap, span_styles: SpanStyles, dispatcher: Dispatcher | None
    ) -> None:
        super().__init__()
        self.context, self.keymap, self.dispatcher = context, keymap, dispatcher
        self.panes = {name: PaneView(name, span_styles) for name in ("live", *_LISTS, "detail", "report", "page")}
        self._span_styles = span_styles
        self._header, self._banner, self._progress = (bars.Bar(id=name) for name in ("header", "banner", "progress"))
        panes = self.panes
        self._pair = Container(panes["strikes"], panes["ladders"], id="pair")
        others = (pane for name, pane in panes.items() if name not in ("attention", "team", "strikes", "ladders"))
        self._body = Container(panes["team"], self._pair, *others, id="body")
        self._area = Container(panes["attention"], self._body, id="panes")
        self._offered: dict[str, str] = {}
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

    def compose(self) -> ComposeResult:
        yield from (self._header, self._banner, self._area, self._progress, bars.KeyFooter())

    def on_mount(self) -> None:
        self.output.start()

    def on_unmount(self) -> None:
        self.output.end()

    def on_resize(self) -> None:
        self.call_later(self.redraw)  # once Textual has set the classes of the breakpoints

    def on_pane_view_resized(self, message: PaneView.Resized) -> None:
        self.redraw(only=(message.name,))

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

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """What the footer lists. A key that it leaves out still works, or says why not."""
        bound = {each.binding.id: each for each in super().active_bindings.values()}
        listed = {}
        for name, label in self._offered.items():
            binding = replace(bound[name].binding, description=label, key_display=self.keymap.shown[name], show=True)
            listed[binding.key] = bound[name]._replace(binding=binding)
        return listed

    def set_span_styles(self, span_styles: SpanStyles) -> None:
        self._span_styles = span_styles
        for pane in self.panes.values():
            pane.span_styles = span_styles
        self.redraw(only=())

    def tiles(self) -> list[str]:
        """The view's panes, in the order in which Tab visits them."""
        names = _VIEWS[self.view]
        if self.has_class("-wide"):
            return sorted(names, key=lambda name: name in _FOLLOWERS)
        return [name for name in names if name != "activity" or self.has_class("-tall")]

    def redraw(self, only: Collection[str] | None = None) -> None:
        """`only` names the panes whose contents may have changed. The rest keep theirs."""
        if self.dispatcher and self.dispatcher.attached:
            return None
        for source in self.context.sources:
            source.task_filter = self.panes["tasks"].search_text if self.view == "tasks" else ""
        names = ["page"] if self.pages else [self.current] if self.zoomed else self.tiles()
        for name in sorted(names, key=lambda name: name in _FOLLOWERS):
            if only is None or name in only or not self.panes[name].display:
                self._fill(name)
        if not self.pages and self.current != HOME[self.view] and not (self.current in names and self.pane.has_content):
            self.current, self.zoomed = HOME[self.view], False
            return self.redraw()
        for name, pane in self.panes.items():
            pane.display, pane.active = name in names and pane.has_content, pane is self.pane
            pane.tiled = len(names) > 1
            if pane.display:
                pane.draw()
        if "live" not in names:
            self.output.follow(None)
        self._fit_heights(tiled=len(names) > 1)
        self._draw_bars()
        return None

    def _fit_heights(self, *, tiled: bool) -> None:
        """What CSS cannot say: a share of the height, but no more than a pane's rows need."""
        panes, beside = self.panes, self.has_class("-medium")
        needs = {name: (panes[name].virtual_size.height + 2) * panes[name].display for name in _FITTED}
        pair = (max if beside else sum)((needs["strikes"], needs["ladders"]))
        # "100%" and not None, which Textual answers with a new layout even if nothing has changed.
        for name, need in needs.items():
            panes[name].styles.max_height = need if tiled and (name == "team" or not beside) else "100%"
        self._pair.styles.max_height = pair if tiled else "100%"
        self._pair.set_class(self.current in ("strikes", "ladders"), "-active")
        for group in (self._pair, self._body):
            group.display = any(child.display for child in group.children)

    def _draw_bars(self) -> None:
        width, styles = self.app.size.width, self._span_styles
        header = bars.header(self.context, self.keymap, self.view, width, acting=self.dispatcher is not None)
        self._header.show([header], styles)
        self._banner.show([[(line, "")] for line in bars.banner(self.context, self.engine_note, width)], styles)
        under_way = self.dispatcher.under_way if self.dispatcher else []
        self._progress.show([[(line, "")] for line in bars.progress(under_way, width)], styles)
        self.app.call_later(self._draw_footer)  # behind the keys that wait, since Textual builds it anew at each change

    def _draw_footer(self) -> None:
        width, pane = self.app.size.width, self.pane
        first = "next_match previous_match" * bool(pane.search_text and pane.content.prose)
        first += " back" * bool(self.zoomed or pane.search_text)
        offered = bars.footer(self.keymap, str(pane.id), self.target, width, first=first)
        if list(offered.items()) != list(self._offered.items()):
            self._offered = offered
            self.refresh_bindings()

    def _fill(self, name: str) -> None:
        pane = self.panes[name]
        inner = pane.text_width
        if name in _LISTS:
            if name in _RANKED and name != self.current:
                pane.rewind()
            pane.fill(_LISTS[name](self.context, inner, pane.search_text))
        elif name == "live":
            self._follow()
            lines, fault = self._live
            tight = pane.outer_size.height < TIGHT_BELOW
            if self._laid[0] != (lines, inner, tight):
                self._laid = (lines, inner, tight), live_rows(lines, inner, tight=tight)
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
