"""What each key does in the room."""

from collections.abc import Callable
from inspect import isawaitable
from typing import TypeVar

from orcui.model.command import ReadNotes
from orcui.model.errors import OrcuiError, RefusedError
from orcui.ui import actions, pages
from orcui.ui.content import RoomContext
from orcui.ui.dialog_specs import RunDoctor
from orcui.ui.pages import PERIODS, Page
from orcui.ui.pane import PaneView
from orcui.ui.panes.evidence import Layout
from orcui.ui.panes.help import help_rows
from orcui.ui.panes.team import SORTS
from orcui.ui.pollers import in_background
from orcui.ui.screen import HOME, PaneScreen
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line

ALL_THE_WAY = 100_000  # rows

Item = TypeVar("Item")


def _after(item: Item, items: list[Item], step: int = 1) -> Item:
    return items[(items.index(item) + step) % len(items)] if item in items else items[0]


class Room(PaneScreen, inherit_bindings=False):
    BINDINGS = actions.BINDINGS
    period = next(iter(PERIODS))
    _seek = False  # search the scrollback when it arrives

    async def action_act(self, name: str) -> None:
        """The one way in for a key, a click and the palette."""
        action, target = self.keymap.actions.get(name), self.target
        try:
            if action and not action.first_step:
                result = (getattr(self, f"do_{name}", None) or getattr(self.app, f"action_{name}"))()
                if isawaitable(result):
                    await result
            elif action and action.first_step and self.dispatcher and target:
                if name == "remedy" and target.item is None:  # go to an item first, so that none is settled unseen
                    self.do_attention()
                elif isinstance(step := action.first_step(target), RunDoctor):
                    self._open(pages.doctor_page(self.dispatcher.examine))
                else:
                    await self.dispatcher.take(step)
        except RefusedError as refusal:
            self.app.notify(str(refusal), severity="warning")

    async def on_pane_view_touched(self, message: PaneView.Touched) -> None:
        if not self.pages:
            self.current, self._picked = message.name, self._subject
        self._move(message.scroll)
        if message.opened:
            await self.action_act("open")

    def _move(self, steps: int) -> None:
        pane = self.pane
        pane.move(steps)
        if pane.id == "live" and steps:
            self.scrollback = steps < 0 or bool(pane.from_end)
        elif pane.id == self.view:
            self.panes["detail"].rewind()
        self.redraw(only=("live", "detail"))
        self._picked = self._subject
        self._mark_read()

    def do_down(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self._move(-1)

    def do_page_down(self) -> None:
        self._move(self.pane.rows_shown)

    def do_page_up(self) -> None:
        self._move(-self.pane.rows_shown)

    def do_top(self) -> None:
        self._move(-ALL_THE_WAY)

    def do_bottom(self) -> None:
        self._move(ALL_THE_WAY)

    def do_next_pane(self, step: int = 1) -> None:
        if not self.pages:
            self._picked = self._subject if self.current == "team" else self._picked
            self.current = _after(self.current, [name for name in self.tiles() if self.panes[name].has_content], step)
            self.redraw(only=("live", "detail"))

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def _show(self, view: str) -> None:
        self.view, self.current, self.zoomed, self.pages = view, HOME[view], False, []
        self.panes["detail"].rewind()
        self.redraw()

    def do_room(self) -> None:
        self._show("room")

    def do_tasks(self) -> None:
        self._show("tasks")

    def do_log(self) -> None:
        self._show("log")

    def do_report(self) -> None:
        self.report = self._load(pages.report_page(self.context, self.period))
        self._show("report")

    async def do_review(self) -> None:
        from orcui.ui.review.screen import ReviewScreen

        await self.app.push_screen(ReviewScreen(self.context, self.keymap, self._span_styles, self.dispatcher))

    def do_timeline(self) -> None:
        self._show("timeline")

    def do_closer(self, step: int = -1) -> None:
        self.past.zoom(step)
        if self.panes["timeline"].display:
            self.redraw()
        else:
            self.do_timeline()

    def do_farther(self) -> None:
        self.do_closer(1)

    def do_earlier_mark(self, step: int = -1) -> None:
        if not self.pane.move_across(step):
            raise RefusedError("Select a lane with marks on it." + self.context.hint("timeline", "for the timeline"))
        self._move(0)

    def do_later_mark(self) -> None:
        self.do_earlier_mark(1)

    def do_inbox(self) -> None:
        self._show("inbox")
        self._mark_read()

    def _mark_read(self) -> None:
        """Only after a key or a click, so that a note which arrives in an open inbox stays unread."""
        target = self.panes["inbox"].target if self.view == "inbox" else None
        if self.dispatcher and target and target.note and target.note.unread and target.note.id:
            self.dispatcher.submit_quietly(ReadNotes((target.note.id,)))

    def do_period(self) -> None:
        self.period = _after(self.period, list(PERIODS)) if self.view == "report" else self.period
        self.do_report()

    def do_attention(self) -> None:
        if not any(source.state.attention for source in self.context.sources):
            raise RefusedError("Nothing needs you.")
        pane = self.panes["attention"]
        here = pane.cursor if self.pane is pane else None
        pane.search("")
        self._show("room")
        pane.select(pane.content.rows[0 if here is None else (here + 1) % len(pane.content.rows)].key)
        self.current = "attention"
        self.redraw(only=("live",))
        self._picked = self._subject

    def do_zoom(self) -> None:
        self.zoomed = not self.zoomed and not self.pages
        self.redraw()

    def do_sort(self) -> None:
        self.context.sort = _after(self.context.sort, list(SORTS))
        self.redraw()

    def _load(self, page: Page) -> Page:
        growing, page.behind = page.grows(), False

        def loaded(result: Layout | OrcuiError) -> None:
            page.take(result)
            page.behind = growing
            self.redraw(only=("page", "report"))

        in_background(self.app.post_message, page.read, loaded)
        return page

    def follow_page(self) -> None:
        if self.pages and self.pages[-1].behind:
            self._load(self.pages[-1])

    def _open(self, page: Page) -> None:
        self.pages.append(self._load(page))
        self._show_top_page()

    def _show_top_page(self) -> None:
        self.panes["page"].rewind()
        self.panes["page"].search("")
        self.redraw()

    def _open_for_target(self, page: Callable[[RoomContext, ActionTarget], Page]) -> None:
        if target := self.target:
            self._open(page(self.context, target))

    def do_open(self) -> None:
        if self.pane.target or (not self.pages and self.current == "detail"):
            self._open_for_target(pages.evidence_page)
        elif self.pane.id == "live":
            self.do_zoom()

    def do_diff(self) -> None:
        self._open_for_target(pages.diff_page)

    def do_check(self) -> None:
        self._open_for_target(pages.check_page)

    def do_help(self) -> None:
        if self.pages and self.pages[-1].title == "Keys":
            self.do_back()
        else:
            self._open(Page("Keys", lambda: lambda width: help_rows(self.keymap, width)))

    def do_back(self) -> None:
        if self.pane.search_text:
            self._find("")
        elif self.pages:
            self.pages.pop()
            self._show_top_page()
        elif self.zoomed:
            self.do_zoom()
        elif self.panes["away"].display:
            self.past.absence.dismiss()
            self.redraw()
        else:
            self.scrollback = False
            self.panes["live"].rewind()
            self._show(self.view if self.current != HOME[self.view] else "room")

    async def do_filter(self) -> None:
        from orcui.ui.dialogs import FindBar

        await self.app.push_screen(
            FindBar(self.pane.search_text, self._find), lambda search_text: self._find(search_text or "")
        )

    def _find(self, search_text: str) -> None:
        pane = self.pane
        if search_text == pane.search_text:
            return
        pane.search(search_text)
        if pane.id == "live":
            self._seek = bool(search_text) and (self._seek or not self.scrollback)
            self.scrollback = bool(search_text)
            pane.from_end = 0
        if pane.content.prose:
            pane.find(-1 if pane.content.tail else 1)
        self.redraw()

    def take_output(self, lines: list[Line], fault: str) -> None:
        super().take_output(lines, fault)
        if self._seek and self.scrollback:
            self._seek, pane = False, self.panes["live"]
            pane.search(pane.search_text)
            pane.find(-1)
            pane.draw()

    def do_next_match(self, step: int = 1) -> None:
        pane = self.pane
        if not (pane.content.prose and pane.search_text):
            raise RefusedError("Search some text first." + self.context.hint("filter", "in a page or in live output"))
        if not pane.find(-step if pane.content.tail else step):
            raise RefusedError(f"Nothing matches “{pane.search_text}”.")
        pane.draw()

    def do_previous_match(self) -> None:
        self.do_next_match(-1)
