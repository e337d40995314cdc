"""The control room as a program: its threads, its engine, and how it begins and ends."""

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Protocol

from orcui.client.interface import Commander, Reader
from orcui.client.preferences import Preferences, load_preferences, save_theme
from orcui.model.errors import OrcuiError
from orcui.model.text import clip, gist, plain
from orcui.ui.actions import Keymap
from orcui.ui.bars import STARTING
from orcui.ui.content import RoomContext
from orcui.ui.dialog_specs import Choose
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.key_order import OrderedKeysApp
from orcui.ui.pollers import CallDone, Polled, SnapshotPoller, in_background
from orcui.ui.room import Room
from orcui.ui.source import DataSource
from orcui.ui.spans import clean
from orcui.ui.terminal import ForgivingDriver, on_hangup
from orcui.ui.theme import SpanStyles, textual_theme

Ending = Literal["background", "stop", "declined"]


class EngineRunner(Protocol):
    def run(self) -> None:
        """Blocks until it is stopped. It may raise OrcuiError."""

    def stop(self) -> None:
        """Safe from any thread and from a signal handler, more than once, and before `run` has begun."""


def run_room(
    sources: Mapping[str, Reader],
    commander: Commander | None = None,
    *,
    engine: EngineRunner | None = None,
    launches: Sequence[str] = (),
    summary: bool = False,
    hands_over: bool = True,
) -> Ending:
    """Returns once the engine has stopped. Only "background" asks the caller to start another."""
    app = ControlRoom(sources, commander, engine=engine, launches=launches, summary=summary)
    app.hands_over = hands_over
    with on_hangup(app.hang_up):
        try:
            with suppress(OSError):  # a dead terminal may fail a last write before its SIGHUP arrives
                app.run()
        finally:
            app.stop_engine()
            app.engine_idle.wait()
    return "stop" if app.ending == "background" and app.has_nothing_to_supervise else app.ending


class ControlRoom(OrderedKeysApp, inherit_bindings=False):
    CSS_PATH = "room.tcss"
    hands_over = True  # supervision can go on once the room has closed
    ENABLE_COMMAND_PALETTE = False  # Textual's own entries can write a file

    def __init__(
        self,
        sources: Mapping[str, Reader],
        commander: Commander | None = None,
        *,
        engine: EngineRunner | None = None,
        launches: Sequence[str] = (),
        summary: bool = False,
        preferences: Preferences | None = None,
    ) -> None:
        super().__init__(driver_class=ForgivingDriver)
        self.animation_level = "none"
        self.preferences = preferences or load_preferences()
        for name, scheme in self.preferences.themes.items():
            self.register_theme(textual_theme(name, scheme))
        self.theme = self.preferences.theme
        keymap = Keymap(self.preferences.keys, acting=commander is not None)
        context = RoomContext(
            [DataSource(label, reader) for label, reader in sources.items()], summary, keys=keymap.shown
        )
        dispatcher = Dispatcher(self, commander, self._commanded) if commander else None
        self.room = Room(context, keymap, SpanStyles(self.preferences.themes[self.theme]), dispatcher)
        self._pollers = {source: SnapshotPoller(self.post_message, source) for source in context.sources}
        self._engine, self._launches, self._stopping = engine, launches, False
        self._running_loop: asyncio.AbstractEventLoop | None = None
        self._redraw_due = False
        self.engine_idle = threading.Event()
        self.engine_idle.set()
        # What holds if the room ends now, however it ends.
        self.ending: Ending = "declined" if launches else "background" if engine else "stop"

    @property
    def has_nothing_to_supervise(self) -> bool:
        """As when it was opened with no config, only to look."""
        states = (source.state for source in self._pollers if source.loaded and source.snapshot.running)
        return any(not (state.agents or state.tasks) for state in states)

    def get_default_screen(self) -> Room:
        return self.room

    async def on_mount(self) -> None:
        self._running_loop = asyncio.get_running_loop()
        self.set_keymap(self.room.keymap.changes)
        for poller in self._pollers.values():
            poller.start()
        self.set_interval(1, self._check_silence)
        self.set_interval(1, self.room.follow_page)
        for notice in (*self.preferences.notices, *self.room.keymap.notices):
            self.notify(notice, severity="warning", timeout=15)
        if self._stopping:
            self.exit()
        elif self._launches:
            self.room.engine_note = "Nothing has been started."
            text = "\n".join(f"$ {line}" for line in self._launches)
            await self._ask(Choose("Start these agents?", text, [("Start them", True)]), self._begin)
        else:
            self.call_after_refresh(self._begin, True)  # the engine loads libtmux, which would hold up the first frame

    def on_unmount(self) -> None:
        self.stop_engine()
        for poller in self._pollers.values():
            poller.end()

    def notify(self, message: str, **options: Any) -> None:
        """As text: a reply may quote an agent."""
        options["markup"] = False
        super().notify(clip(plain(message), 600), **options)

    def on_call_done(self, message: CallDone) -> None:
        message.then()

    def on_polled(self, message: Polled) -> None:
        source = message.source
        self._pollers[source].taken.set()
        source.error, source.heard = message.error, time.monotonic()
        if message.snapshot:
            known = source.events[-1].seq if source.events else 0
            fresh = [
                event for event in message.events if source.loaded and event.seq > known and event.kind == "notify"
            ]
            source.snapshot, source.events, source.loaded = message.snapshot, message.events, True
            source.left_out = message.left_out
            if message.snapshot.running and self.room.engine_note == STARTING:
                self.room.engine_note = ""
            if fresh:
                self._alert(source, fresh[-1].text)
        # The sources poll apart. One redraw serves all that come within a moment.
        if len(self._pollers) == 1:
            self.room.redraw()
        elif not self._redraw_due:
            self._redraw_due = True
            self.set_timer(0.2, self._redraw)

    def _redraw(self) -> None:
        self._redraw_due = False
        self.room.redraw()

    def _check_silence(self) -> None:
        if any(time.monotonic() - source.heard > 2 for source in self._pollers):
            self.room.redraw()

    def _commanded(self) -> None:
        for poller in self._pollers.values():
            poller.wake()
        self.room.redraw(only=())

    def _alert(self, source: DataSource, text: str) -> None:
        wanted = source.state.settings.notify
        body = clean(gist(text, 200))
        codes = "\a" * wanted.bell + f"\x1b]9;orcui: {body}\x1b\\\x1b]777;notify;orcui;{body}\x1b\\" * wanted.desktop
        if codes and self._driver and not (self.room.dispatcher and self.room.dispatcher.attached):
            self._driver.write(codes)

    async def _ask(self, choice: Choose[Any], then: Any) -> None:
        from orcui.ui.dialogs import ChoiceDialog

        await self.push_screen(ChoiceDialog(choice), then)

    def _begin(self, approved: bool | None) -> None:
        if not approved:
            self.exit()
            return
        self.ending = "background" if self._engine else "stop"
        if self._engine and not self._stopping:
            self.room.engine_note = STARTING
            self.run_worker(self._supervise, "engine", thread=True)

    def _supervise(self) -> None:
        assert self._engine
        self.engine_idle.clear()
        fault = ""
        try:
            if not self._stopping:
                self._engine.run()
        except Exception as error:
            fault = str(error) if isinstance(error, OrcuiError) else f"The engine failed: {error!r}"
        finally:
            if not self._stopping:
                self.ending = "stop"
            self.engine_idle.set()
        self.post_message(CallDone(lambda: self._engine_ended(fault)))

    def _engine_ended(self, fault: str) -> None:
        self.room.engine_note = fault or "The engine has stopped. `orcui run --detach` starts another."
        if fault:
            self.notify(fault, severity="error", timeout=15)
        self._commanded()

    def stop_engine(self) -> None:
        self._stopping = True
        if self._engine:
            self._engine.stop()

    def hang_up(self) -> None:
        """Runs in a signal handler."""
        self.stop_engine()
        if self._running_loop and not self._running_loop.is_closed():
            self._running_loop.call_soon_threadsafe(self._leave)

    def _leave(self) -> None:
        if self.room.dispatcher:
            with suppress(Exception):  # the terminal that tmux had may be gone
                self.room.dispatcher.come_back()
        self.exit()

    async def action_quit(self) -> None:
        def chosen(ending: Ending | None) -> None:
            if ending:
                self.stop_engine()
                self.ending = ending
                self.exit()

        if self.ending != "background" or not self.hands_over or self.has_nothing_to_supervise:
            self.exit()
        elif self.screen is self.room:
            options = [("Keep supervising in the background", "background"), ("Stop supervising", "stop")]
            await self._ask(
                Choose("Quit the control room?", "The agents keep running either way.", options, start=0), chosen
            )

    async def action_palette(self) -> None:
        from orcui.ui.palette import Palette

        await self.push_screen(Palette())

    async def action_theme(self) -> None:
        def chosen(name: str | None) -> None:
            if name:
                self.theme = name
                self.room.set_span_styles(SpanStyles(self.preferences.themes[name]))
                if self.room.dispatcher:
                    in_background(self.post_message, lambda: save_theme(name), saved)

        def saved(error: OrcuiError | None) -> None:
            if error:
                self.notify(str(error), severity="warning")

        names = list(self.preferences.themes)
        await self._ask(Choose("Theme", "", [(name, name) for name in names], start=names.index(self.theme)), chosen)
