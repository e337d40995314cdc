"""Pressing a control room's keys, and reading its screen."""

import asyncio
import functools
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from orcui.ui.actions import Keymap
from orcui.ui.app import ControlRoom
from orcui.ui.content import RoomContext
from orcui.ui.source import DataSource
from orcui.ui.spans import fit, text_of
from tests.ui.canned import CannedReader, RecordingCommander, history, shop

KEYMAP = Keymap({}, acting=True)
NAMED_KEYS = {"\r": "enter", "\t": "tab", "\b": "backspace", "\x7f": "delete"}


def context_of(reader):
    return RoomContext([DataSource("shop", reader, reader.snapshot(), loaded=True)], keys=KEYMAP.shown)


def lines(content, width):
    drawn = (*content.heading, *(row.draw() if row.draw else row.line for row in content.rows))
    return [text_of(fit(line, width)) for line in drawn]


def in_loop(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class RoomDriver:
    def __init__(self, pilot, reader=None, commander=None):
        self.pilot, self.app, self.reader, self.commander = pilot, pilot.app, reader, commander

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def cursor(self):
        return next((line for line in self.screen.split("\n") if "┃▌" in line), "")

    async def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"It never happened. The screen:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.screen) and all(text in screen for text in texts))

    async def loses(self, text):
        await self.until(lambda: text not in self.screen)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def click_on(self, text):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.screen.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text), y))

    def burst(self, text):
        """Keys with no pause between them, as from a fast typist."""
        for letter in text:
            self.app.post_message(events.Key(NAMED_KEYS.get(letter) or _character_to_key(letter), letter))

    async def poll(self):
        """Let the room see the readers' present state."""
        for source, poller in self.app._pollers.items():
            for _ in range(2):  # the first may have been under way already
                heard = source.heard
                poller.wake()
                await self.until(lambda source=source, heard=heard: source.heard != heard)
        await self.pilot.pause()

    async def gave(self, *commands):
        await self.until(lambda: len(self.commander.given) >= len(commands))
        assert self.commander.given == list(commands)

    async def settle(self):
        room = self.app.room
        await self.until(lambda: all(source.loaded or source.error for source in room.context.sources))
        await self.until(lambda: all(page.layout for page in [*room.pages, room.report] if page))
        await self.until(lambda: room.past.is_read)
        await self.pilot.pause()  # Textual lays the panes out a moment later
        await self.loses("Reading…")
        await self.loses("Nothing is on its screen yet")


@asynccontextmanager
async def open_room(state=None, *, size=(100, 30), acting=True, sources=None, reader=None, **options):
    reader = reader or CannedReader(state or shop(), history())
    commander = RecordingCommander() if acting else None
    app = ControlRoom(sources or {"shop": reader}, commander, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        room = RoomDriver(pilot, reader, commander)
        await room.settle()
        yield room
