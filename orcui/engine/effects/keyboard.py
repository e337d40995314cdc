"""Typing into an agent's pane. Each write follows a fresh look, and tmux makes it only if the pane is unchanged."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from orcui.engine.context import Context, Steps
from orcui.engine.observe.pane import Look, look
from orcui.model.effect import Target
from orcui.model.errors import OrcuiError

_FIRST_PAUSE_S = 0.03
_LONGEST_PAUSE_S = 0.4
_EDIT_S = 2


class Keyboard:
    def __init__(self, target: Target, ctx: Context) -> None:
        self.target, self.host = target, ctx.host
        self.adapter = ctx.host.adapter(target.spec.kind)
        self.seen: Look = look(self.host, target)

    def look(self) -> Look:
        self.seen = look(self.host, self.target)
        return self.seen

    def until(self, holds: Callable[[Look], object], seconds: float) -> Steps[bool]:
        pause = _FIRST_PAUSE_S
        while seconds > 0:
            yield pause
            if holds(self.look()):
                return True
            seconds, pause = seconds - pause, min(pause * 1.5, _LONGEST_PAUSE_S)
        return False

    def paste(self, pieces: Sequence[str]) -> None:
        self._check(self.host.tmux.paste(self.seen.pane, self.seen.screen.command, pieces))

    def press(self, *keys: str) -> None:
        self._check(self.host.tmux.press(self.seen.pane, self.seen.screen.command, keys))

    def _check(self, written: bool) -> None:
        if not written:
            raise OrcuiError(f"the pane of {self.target.name} changed")

    @property
    def at_dialog(self) -> bool:
        return self.seen.reading.at_dialog

    def holds(self, text: str) -> bool:
        """Whether the input box shows that text of ours, with no dialog that a key could answer."""
        reading = self.seen.reading
        # An unknown state is no bar: a tall draft can push all that would tell it off the screen.
        return reading.state not in ("starting", "exited") and not self.at_dialog and self._shows(text)

    def holds_dialog_back(self, text: str) -> bool:
        return self.seen.reading.held_back and self._shows(text)

    def _shows(self, text: str) -> bool:
        return bool(text) and self.adapter.owns(self.seen.reading.draft, text)

    def clear(self, text: str) -> Steps[bool]:
        keys = self.adapter.clear_keys(text)
        if not self.at_dialog:
            self.press(*keys)
        else:  # one at a time, since the dialog would get those that are spare
            for key in takewhile(lambda _: self.holds_dialog_back(text), keys):
                yield from self._edit(key)
        return (yield from self.until(lambda seen: not seen.reading.draft, 5))

    def _edit(self, key: str) -> Steps[bool]:
        def box(seen: Look) -> object:
            return seen.reading.draft, seen.screen.cursor_x, seen.screen.cursor_y

        before = box(self.seen)
        self.press(key)
        return (yield from self.until(lambda seen: box(seen) != before, _EDIT_S))
