"""The command palette. It offers the registry's actions and nothing else."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.widgets import Input

from orcui.ui.actions import GROUPS, why_not
from orcui.ui.room import Room
from orcui.ui.spans import clean

UNLISTED = {action.name for action in GROUPS["Move"]} - {"attention"} | {"palette"}


class Palette(CommandPalette):
    # It closes before the next key is read, which then goes to the room.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "escape", priority=True)]

    def __init__(self) -> None:
        super().__init__([RoomActions], placeholder="Find an action…")

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False


class RoomActions(Provider):
    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield DiscoveryHit(hit.prompt, hit.command, hit.text)

    async def search(self, query: str) -> Hits:
        room = self.screen
        assert isinstance(room, Room)
        offered = [action for action in room.keymap.actions.values() if action.name not in UNLISTED]
        for action in sorted(offered, key=lambda action: not action.order):
            text = f"{action.name.replace('_', ' ')} {action.help}".casefold()
            if all(word in text for word in query.casefold().split()):
                reason = why_not(action, room.target) if room.target else ""
                shown = Content.assemble(
                    (f"{room.keymap.shown[action.name]:<7}", "bold $primary"),
                    (action.help, "dim" if reason else ""),
                    (f"  {clean(reason)}", "dim italic"),
                )
                score = 1 if text.startswith(query.casefold()) else 0.5
                yield Hit(score, shown, partial(room.act, action.name), action.help)
