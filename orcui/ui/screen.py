"""The screen that holds the panes: which are shown, and with what in them. layout.py says how tall they are."""

from collections.abc import Callable, Collection
from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import ActiveBinding
from textual.containers import Container
from textual.screen import Screen

from orcui.model.bounds import CAPTURE_LINES
from orcui.ui import bars, header, layout
from orcui.ui.actions import Keymap
from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.history import Recalled
from orcui.ui.pages import Page
from orcui.ui.pane import PaneView
from orcui.ui.panes import evidence
from orcui.ui.panes.attention import attention_content
from orcui.ui.panes.away import away_content
from orcui.ui.panes.board import board_content
from orcui.ui.panes.inbox import inbox_content
from orcui.ui.panes.ladders import ladders_content
from orcui.ui.panes.live import TIGHT_BELOW, footer_kind, live_content, live_rows, without_footer
from orcui.ui.panes.log import activity_content, log_content
from orcui.ui.panes.team import team_content
from orcui.ui.panes.timeline import timeline_content
from orcui.ui.past import Past
from orcui.ui.pollers import Captured, OutputPoller
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line
from orcui.ui.theme import SpanStyles
from orcui.ui.title import TerminalTitle

_LISTS: dict[str, Callable[[RoomContext, int, str], PaneContent]] = {
    "attention": attention_content,
    "team": team_content,
    "ladders": ladders_content,
    "activity": activity_content,
    "tasks": board_content,
    "log": log_content,
}
_PANES = (
    *("attention", "away", "team", "timeline", "tasks", "log", "inbox"),
    *("ladders", "activity", "live", "detail", "report", "page"),
)
_FOLLOWERS = ("live", "detail")  # they show what is selected in another pane
_RANKED = ("ladders", "activity")  # the most pressing is first, and shown unless they have the keys
WIDE = 120  # columns, from which panes stand side by side
HOME = {"room": "team"} | {view: view for view in ("tasks", "log", "report", "timeline", "inbox")}


class PaneScreen(Screen[None]):
    def __init__(
        self, context: RoomContext, keymap: Keymap, span_styles: SpanStyles, dispatcher: Dispatcher | None
    ) -> None:
        super().__init__()
        self.context, self.keymap, self.dispatcher = context, keymap, dispatcher
        self.panes = {name: PaneView(name, span_styles) for name in _PANES}
        self._span_styles = span_styles
        self._header, self._banner, self._progress = (bars.Bar(id=name) for name in ("header", "banner", "progress"))
        panes = list(self.panes.values())
        self._side = Container(self.panes["ladders"], self.panes["activity"], id="side")
        self._lower = Container(self._side, self.panes["live"], id="lower")
        above, below = panes[: _PANES.index("ladders")], panes[_PANES.index("detail") :]
        self._area = Container(*above, self._lower, *below, id="panes")
        self._tiles: list[str] = []
        self._made_from: dict[str, object] = {}  # by pane, for those that are dear to fill
        self._title = TerminalTitle(lambda codes: self.app._driver.write(codes) if self.app._driver else None)
        self.past = Past(context.sources, self.post_message, self.redraw, acting=dispatcher is not None)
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
        self.past.start()

    def on_unmount(self) -> None:
        self.output.end()
        self.past.end()
        self._title.restore()

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_recalled(self, message: Recalled) -> None:
        self.past.take(message)
        self.redraw(only=("timeline", "away", "inbox", "detail"))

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
        return self._tiles

    def redraw(self, only: Collection[str] | None = None) -> None:
        """`only` names the panes whose contents may have changed. The rest keep theirs."""
        self.past.absence.notice()
        if self.dispatcher and self.dispatcher.attached:
            return self._title.forget()
        self._title.show(header.title(self.context))
        if not self.is_current:  # another screen hides every pane
            self.past.follow()
            return self.output.follow(None)
        for source in self.context.sources:
            source.task_filter = self.panes["tasks"].search_text if self.view == "tasks" else ""
        asked: set[str] = set()

        def need(name: str) -> int:
            if name not in asked and (only is None or name in only or not self.panes[name].display):
                self._fill(name)
            asked.add(name)
            pane = self.panes[name]
            return pane.rows_needed * bool(pane.content.rows or name != "timeline" or self.view == name)

        heights = self._heights(self.app.size.height - self._draw_bars() - 1, need)
        if not self.pages and self.current != HOME[self.view] and self.current not in heights:
            self.current, self.zoomed = HOME[self.view], False
            return self.redraw()
        self._place(heights)
        if "live" not in heights:
            self.output.follow(None)
        self.past.follow(timeline="timeline" in asked, away="away" in asked, notes="inbox" in asked)
        return None

    def _heights(self, height: int, need: layout.Need) -> layout.Heights:
        wide = self.app.size.width >= WIDE
        if self.pages or self.zoomed:
            name = "page" if self.pages else self.current
            return {name: None} if need(name) else {}
        if self.view == "room":
            agents = sum(len(source.state.agents) for source in self.context.sources)
            heights = layout.room_heights(height, need, wide=wide, agents=agents, current=self.current)
        else:
            heights = layout.list_heights(self.view, height, need, beside=wide and self.view != "timeline")
        self._tiles = sorted(heights, key=_PANES.index)
        return heights if None in heights.values() else heights | {self._tiles[-1]: None}

    def _place(self, heights: layout.Heights) -> None:
        for name, pane in self.panes.items():
            pane.display, pane.active = name in heights, pane is self.pane
            if pane.display:
                pane.styles.height = heights[name] or "1fr"
                pane.draw()
        side = [heights[name] for name in _RANKED if name in heights]
        stacked = None not in side
        self._side.display, self._lower.display = bool(side), bool(side) or "live" in heights
        self._side.styles.height = sum(filter(None, side)) if stacked else "100%"
        self._lower.set_class("live" in heights and not stacked, "-beside")
        self._area.set_class("detail" in heights and heights.get(self.view, 0) is None, "-beside")

    def _draw_bars(self) -> int:
        """Returns the rows that they take, the footer aside."""
        width, styles = self.app.size.width, self._span_styles
        top = header.header_parts(self.context, self.keymap, self.view, width, acting=self.dispatcher is not None)
        banner = bars.banner(self.context, self.engine_note, width)
        progress = bars.progress(self.dispatcher.under_way if self.dispatcher else [], width)
        self._header.show([top], styles)
        self._banner.show([[(line, "")] for line in banner], styles)
        self._progress.show([[(line, "")] for line in progress], styles)
        self.app.call_later(self._draw_footer)  # behind the keys that wait, since Textual builds it anew at each change
        return 1 + len(banner) + len(progress)

    def _draw_footer(self) -> None:
        width, pane = self.app.size.width, self.pane
        first = "next_match previous_match" * bool(pane.search_text and pane.content.prose)
        first += " back" * bool(self.zoomed or pane.search_text)
        offered = bars.footer(self.keymap, str(pane.id), self.target, width, first=first)
        if list(offered.items()) != list(self._offered.items()):
            self._offered = offered
            self.refresh_bindings()

    def _is_filled(self, name: str, *inputs: object) -> bool:
        """From these very inputs."""
        pane = self.panes[name]
        before, self._made_from[name] = self._made_from.get(name), (pane.text_width, pane.search_text, *inputs)
        return before == self._made_from[name]

    def _fill(self, name: str) -> None:
        pane, context, past = self.panes[name], self.context, self.past
        inner, search_text = pane.text_width, pane.search_text
        boards = ((each.index, each.left_out, each.state.meta.notes) for each in context.sources)
        if name == "tasks" and self._is_filled(name, *boards):
            return
        if name in _LISTS:
            if name in _RANKED and name != self.current:
                pane.rewind()
            pane.fill(_LISTS[name](context, inner, search_text))
        elif name == "timeline":
            if not self._is_filled(name, *past.histories.values(), past.span, context.sort):
                pane.fill(timeline_content(context, past.histories, past.span, inner, search_text))
        elif name == "away":
            pane.fill(away_content(context, past.histories, past.absence.since, search_text))
        elif name == "inbox":
            pane.fill(inbox_content(context, past.histories, inner, search_text))
        elif name == "live":
            self._follow()
            lines, fault = self._live
            tight = pane.outer_size.height < TIGHT_BELOW and not self.zoomed
            kind = footer_kind(self._subject) if tight and not self.scrollback else None
            if self._laid[0] != (inputs := (lines, inner, tight, kind)):
                self._laid = inputs, live_rows(without_footer(lines, kind), inner, tight=tight)
            pane.fill(live_content(context, self._subject, self._laid[1], fault, frozen=self.scrollback))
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
            self.output.follow(None)  # it may have the same pane, as after an adoption
        shown = subject and subject.pane and not self.context.summary
        history = CAPTURE_LINES * self.scrollback
        self.output.follow((subject.source, subject.pane, history) if subject and subject.pane and shown else None)
