"""What each key does in the review."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from inspect import isawaitable

from orcui.client.interface import Commander
from orcui.model.errors import OrcuiError, RefusedError
from orcui.ui.actions import binding_action
from orcui.ui.dialog_specs import Step
from orcui.ui.pollers import in_background
from orcui.ui.review import bindings, decisions
from orcui.ui.review.keys import REVIEW_KEYS
from orcui.ui.review.layout import ReviewLayout
from orcui.ui.review.listing import Listed
from orcui.ui.review.viewport import Viewport
from orcui.ui.task_actions import ask_to_reject

_CONTEXT_LINES = 3  # above a doubt or a match


class ReviewScreen(ReviewLayout, inherit_bindings=False):
    BINDINGS = bindings.BINDINGS
    _warned_of = ""

    async def action_act(self, name: str) -> None:
        """The one way in for a key and a click."""
        if name in bindings.TO_THE_ROOM:
            self.app.pop_screen()  # awaited in a click, it would wait for ever for that click to end
            await self.app.screen.run_action(binding_action(name))
            return
        key = REVIEW_KEYS.get(name)
        # Keys that were typed ahead for a dialog which is still being prepared must decide nothing.
        if key is None or (key.acts and (self.dispatcher is None or self.busy or self.helping)):
            return
        try:
            if isawaitable(result := getattr(self, f"do_{name}")()):
                await result
        except RefusedError as refusal:
            self.app.notify(str(refusal), severity="warning")
        self.redraw()

    def on_viewport_touched(self, message: Viewport.Touched) -> None:
        view, row, step = message.view, message.row, (message.scroll > 0) - (message.scroll < 0)
        if view is self.page:
            self._scroll(message.scroll)
            self.reading = self.reading or not step
        elif view is self.tasks:
            self.reading = False
            self.listing.select(self.listing.cursor + step if row is None else row)
        elif row is not None:
            self._go_to(self.document.file_rows[row], 0)
        elif step:
            self.do_next_file(step)
        self.redraw()

    @property
    def _scrolls(self) -> bool:
        return self.reading or self.helping

    def _scroll(self, lines: int) -> None:
        self.page.scroll_lines(lines)
        self.document.current = None

    def do_down(self, step: int = 1) -> None:
        (self._scroll if self._scrolls else self.do_next_task)(step)

    def do_up(self) -> None:
        self.do_down(-1)

    def do_next_task(self, step: int = 1) -> None:
        self.listing.select(self.listing.cursor + step)

    def do_previous_task(self) -> None:
        self.do_next_task(-1)

    def do_page_down(self, step: int = 1) -> None:
        self._scroll(step * max(1, self.page.height - 2))

    do_read_on = do_page_down

    def do_page_up(self) -> None:
        self.do_page_down(-1)

    def do_top(self) -> None:
        if self._scrolls:
            self.page.top, self.document.current = (0, 0), None
        else:
            self.listing.select(0)

    def do_bottom(self) -> None:
        if self._scrolls:
            self.page.show_end()
            self.document.current = None
        else:
            self.listing.select(len(self.listing.rows))

    def do_open(self) -> None:
        self.reading = True

    def do_next_pane(self) -> None:
        self.reading = not self.reading

    def do_help(self) -> None:
        self.helping = not self.helping

    def do_back(self) -> None:
        if self.helping:
            self.helping = False
        elif self.search_text:
            self.search_text = ""
        elif self.reading:
            self.reading = False
        else:
            self.app.pop_screen()

    async def do_quit(self) -> None:
        """With nothing supervising, it is this process that carries out a merge or a rejection."""
        under_way = self.dispatcher.under_way if self.dispatcher else []
        if under_way and self._warned_of != under_way[0][0] and not self.context.sources[0].snapshot.running:
            self._warned_of = under_way[0][0]
            raise RefusedError(f"{self._warned_of} That is not over. Quit again to leave it for the next start.")
        await self.app.run_action("quit")

    async def on_unmount(self) -> None:
        await asyncio.to_thread(self.listing.await_keeps)

    def _go_to(self, row: int, above: int) -> None:
        if not self.helping:
            self.document.current = row
            self.page.show_row(row, above)

    def _go_round(self, rows: Sequence[int], step: int, lacking: str) -> None:
        if not rows:
            raise RefusedError(lacking)
        here = self.position - (self.document.current is None and step > 0)  # the top row itself may be the next
        self._go_to(next((row for row in rows[::step] if (row - here) * step > 0), rows[::step][0]), _CONTEXT_LINES)

    def do_next_file(self, step: int = 1) -> None:
        """Before the first is the brief."""
        rows = [0, *self.document.file_rows][::step]
        if (row := next((row for row in rows if (row - self.position) * step > 0), None)) is not None:
            self._go_to(row, 0)

    def do_previous_file(self) -> None:
        self.do_next_file(-1)

    def do_next_doubt(self, step: int = 1) -> None:
        lacking = "has no doubt" if self.listing.change else "is still being read"
        self._go_round(self.document.doubt_rows, step, f"{self._selected().id} {lacking}.")

    def do_previous_doubt(self) -> None:
        self.do_next_doubt(-1)

    async def do_filter(self) -> None:
        from orcui.ui.dialogs import FindBar

        start = self.position

        def find(search_text: str | None) -> None:
            self.search_text = self.document.search_text = search_text or ""
            if search_text and (rows := self.document.matching_rows()):
                self._go_to(next((row for row in rows if row >= start), rows[0]), _CONTEXT_LINES)
            self.redraw()

        await self.app.push_screen(FindBar(self.search_text, find), find)

    def do_next_match(self, step: int = 1) -> None:
        if not self.search_text:
            raise RefusedError("Search some text first." + self.context.hint("filter", "to do that"))
        self._go_round(self.document.matching_rows(), step, f"Nothing in this diff matches “{self.search_text}”.")

    def do_previous_match(self) -> None:
        self.do_next_match(-1)

    def _selected(self) -> Listed:
        if self.listing.selected is None:
            raise RefusedError("Nothing waits for review.")
        return self.listing.selected

    def do_pager(self, in_editor: bool = False) -> None:
        assert self.dispatcher
        listed, change = self._selected(), self.listing.change
        if not (change and change.text):
            raise RefusedError(f"{listed.id} has no diff to open.")
        self.dispatcher.hand_over(lambda commander: commander.show_diff(listed.id, change.text, in_editor=in_editor))

    def do_editor(self) -> None:
        self.do_pager(in_editor=True)

    async def do_keep(self) -> None:
        assert self.dispatcher
        listed = self._selected()
        if listed.item.kept:
            raise RefusedError(f"{listed.id} is already kept.")
        if self.listing.change is None:  # so that a burst of keys keeps nothing that was never on the screen
            raise RefusedError(f"{listed.id} was not kept, since its diff was still being read.")
        if question := decisions.keep(listed, self.listing.pass_over):
            await self.dispatcher.take(question)
        else:
            self._keep(listed, undo=False)

    def do_unkeep(self) -> None:
        if self.to_unkeep is None:
            raise RefusedError("There is no keep to take back.")
        self._keep(self.to_unkeep, undo=True)

    def _keep(self, listed: Listed, *, undo: bool) -> None:
        assert self.dispatcher
        app = self.app
        self.listing.keep(listed, self.dispatcher.commander, lambda why: app.notify(why, severity="error"), undo=undo)

    def do_reject(self) -> None:
        listed = self._selected()
        # On to the next as soon as the reason is given, since the check of the rest may take minutes.
        go_on = partial(self.listing.pass_over, listed)
        question = partial(ask_to_reject, listed.source.state, listed.item.task, given=go_on)
        self._prepare(f"Looking at what needs {listed.id}…", question)

    def do_merge(self) -> None:
        rows = self.listing.rows
        team = decisions.team_to_merge(rows, self.listing.selected)
        self._prepare("Looking at what a merge would bring…", lambda commander: decisions.merge(rows, team, commander))

    def _prepare(self, doing: str, question: Callable[[Commander], Step]) -> None:
        dispatcher, app = self.dispatcher, self.app
        assert dispatcher

        def work() -> Step:
            self.listing.await_keeps()
            return question(dispatcher.commander)

        async def ask(result: Step | OrcuiError) -> None:
            self.busy = ""
            self.redraw()
            if isinstance(result, OrcuiError):
                app.notify(str(result), severity="warning", timeout=10)
            elif app.screen is self:
                await dispatcher.take(result)

        self.busy = doing
        in_background(app.post_message, work, lambda result: app.call_next(ask, result))
