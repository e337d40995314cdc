"""Textual's bindings, run in the order in which their keys were typed.

Textual runs a binding without priority only once its key has been to the focused widget and back, by which time later
keys have overtaken it. Typed fast, or over a slow link, "ab", backspace, "c" would then give "ab".
"""

import asyncio
from contextlib import suppress

from textual import events
from textual.app import App

PATIENCE_S = 5  # a widget that is being removed never answers


class OrderedKeysApp(App[None], inherit_bindings=False):
    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or not (self.screen_stack and self.screen.is_modal):
            await super().on_event(event)  # outside a dialog, every binding has priority
        elif not event.is_forwarded and not await self._run_binding(event):
            receiver, taken = self.focused or self.screen, asyncio.Event()
            await super().on_event(event)
            if receiver.is_attached and receiver.call_later(taken.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), PATIENCE_S)

    async def _run_binding(self, event: events.Key | events.Paste) -> bool:
        bound = self.active_bindings.get(event.key) if isinstance(event, events.Key) else None
        return bound is not None and await self.run_action(bound.binding.action, bound.node)
