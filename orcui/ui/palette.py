"""The command palette. It offers the registry's actions and nothing else.

It takes each key before the next is read, so Enter runs what was typed however fast it came.
"""

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from orcui.ui.actions import GROUPS, Action, why_not
from orcui.ui.content import matches
from orcui.ui.dialogs import ModalDialog
from orcui.ui.room import Room
from orcui.ui.spans import clean

UNLISTED = {action.name for action in GROUPS["Move"]} - {"attention"} | {"palette"}
_STEPS = {"down": 1, "tab": 1, "ctrl+n": 1, "up": -1, "shift+tab": -1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}


def _words(action: Action) -> str:
    return f"{action.name.replace('_', ' ')} {action.help}"


class Palette(ModalDialog[None]):
    def __init__(self, room: Room) -> None:
        super().__init__()
        self._room, target = room, room.target
        offered = [action for action in room.keymap.actions.values() if action.name not in UNLISTED]
        self._reasons = {action: why_not(action, target) if target else "" for action in offered}
        self._search_text, self._found = "", offered
        self._typed, self._list = Static(classes="title"), OptionList()

    def compose(self) -> ComposeResult:
        yield Vertical(self._typed, self._list, Static("↑↓ choose   ⏎ run   esc cancel", classes="hint"), classes="box")

    def on_mount(self) -> None:
        self._search("")

    def _search(self, search_text: str) -> None:
        def rank(action: Action) -> tuple[bool, ...]:
            return (
                not _words(action).startswith(search_text.casefold()),
                bool(self._reasons[action]),
                not action.first_step,
            )

        self._search_text = search_text
        self._found = sorted((action for action in self._reasons if matches(search_text, _words(action))), key=rank)
        remark = "  No action matches." if not self._found else "" if search_text else "Find an action…"
        self._typed.update(Content.assemble(f": {search_text}▏", (remark, "not bold $text-muted")))
        self._list.set_options(map(self._entry, self._found))
        self._list.highlighted = 0 if self._found else None

    def _entry(self, action: Action) -> Content:
        reason = self._reasons[action]
        key = (f"{self._room.keymap.shown[action.name]:<3} ", "bold")
        return Content.assemble(key, action.help, (f"\n    {clean(reason)}" if reason else "", "dim italic"))

    async def press(self, event: events.Key) -> None:
        if event.key in _STEPS and self._found:
            at = (self._list.highlighted or 0) + _STEPS[event.key]
            self._list.highlighted = max(0, min(at, len(self._found) - 1))
        elif event.key == "enter":
            await self._run()
        elif event.key in ("escape", "ctrl+c"):
            self.close(None)
        elif event.key in ("backspace", "ctrl+u"):
            self._search(self._search_text[:-1] if event.key == "backspace" else "")
        elif event.is_printable and event.character:
            self._search(self._search_text + event.character)

    async def _run(self) -> None:
        if self._list.highlighted is not None and self.is_active:
            self.close(None)
            await self._room.act(self._found[self._list.highlighted].name)

    def on_option_list_option_selected(self) -> None:
        self.app.call_later(self._run)
