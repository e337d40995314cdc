"""Textual's command palette, offering the registry's actions and nothing else."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from typing import ClassVar, cast

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.command import Command, CommandInput, CommandList, CommandPalette, Hit, Hits, Provider, SearchIcon

from orcui.ui.actions import GROUPS, Action, why_not
from orcui.ui.content import matches
from orcui.ui.room import Room
from orcui.ui.spans import clean

UNLISTED = {action.name for action in GROUPS["Move"]} - {"attention"} | {"palette"}


def _words(action: Action) -> str:
    return f"{action.name.replace('_', ' ')} {action.help}"


class ActionProvider(Provider):
    """There is always a hit, and its `text` is the query that found it."""

    async def search(self, query: str) -> Hits:
        room = cast(Room, self.screen)
        target = room.target
        reasons = {
            action: why_not(action, target) if target else ""
            for action in room.keymap.actions.values()
            if action.name not in UNLISTED and matches(query, _words(action))
        }

        def rank(action: Action) -> tuple[bool, ...]:
            return not _words(action).startswith(query.casefold()), bool(reasons[action]), not action.first_step

        for action in sorted(reasons, key=rank):
            reason = f"\n    {clean(reasons[action])}" if reasons[action] else ""
            entry = Text.assemble(
                (f"{room.keymap.shown[action.name]:<3} ", "bold"), action.help, (reason, "dim italic")
            )
            yield Hit(1, entry, partial(room.action_act, action.name), query)
        if not reasons:
            yield Hit(0, Text("No action matches."), partial(room.action_act, ""), query)

    def discover(self) -> Hits:
        return self.search("")


class Palette(CommandPalette):
    """Textual searches in the background. Left to itself, a quick Enter would run a hit of an earlier query."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,tab,ctrl+n", "move(1)"),
        Binding("up,shift+tab,ctrl+p", "move(-1)"),
        Binding("enter", "run", priority=True),
        Binding("ctrl+c", "escape", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__([ActionProvider], placeholder="Find an action…")

    def on_mount(self) -> None:
        self.query_one(SearchIcon).icon = ":"
        self.query_one(CommandInput).cursor_blink = False
        self.query_one(CommandList).border_subtitle = "↑↓ choose   ⏎ run   esc cancel"

    async def _hits(self) -> CommandList:
        """Once they are those of what has been typed. Textual hides a search that failed, so the wait has a limit."""
        hits, query = self.query_one(CommandList), self.query_one(CommandInput).value.strip()
        for _ in range(1000):
            if not self.is_active or (hits.options and cast(Command, hits.options[0]).hit.text == query):
                return hits
            await asyncio.sleep(0.005)
        return hits.clear_options()

    async def action_move(self, step: int) -> None:
        hits = await self._hits()
        hits.highlighted = (hits.highlighted or 0) + step

    async def action_run(self) -> None:
        chosen = (await self._hits()).highlighted_option
        if isinstance(chosen, Command) and chosen.hit.score and self.is_active:
            self.dismiss()
            await cast(Awaitable[None], chosen.hit.command())
