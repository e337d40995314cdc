"""The control room as a program: its threads, its engine, and how it begins and ends."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any, ClassVar

from textual import events

from orcui.client.interface import Commander, Reader
from orcui.client.preferences import Preferences, load_preferences, save_theme
from orcui.model.errors import OrcuiError
from orcui.model.text import clip, gist, plain
from orcui.ui.actions import Keymap
from orcui.ui.bars import STARTING
from orcui.ui.content import RoomContext
from orcui.ui.dialog_specs import Choose, approval
from orcui.ui.dispatcher import Dispatcher
from orcui.ui.key_order import OrderedKeysApp
from orcui.ui.pollers import CallDone, Polled, SnapshotPoller, in_background
from orcui.ui.room import Room
from orcui.ui.source import DataSource
from orcui.ui.spans import clean
from orcui.ui.supervision import Ending, EngineRunner, Engines, Supervision
from orcui.ui.terminal import ForgivingDriver, run_in_terminal
from orcui.ui.theme import SpanStyles, textual_theme


def run_room(
    sources: Mapping[str, Reader],
    commander: Commander | None = None,
    *,
    engine: EngineRunner | None = None,
    launches: Sequence[str] = (),
    engines: Engines | None = None,
    summary: bool = False,
    hands_over: bool = True,
    view: str | None = None,
) -> Ending:
    """Returns once the engine has stopped. Only "background" asks the caller to start another."""
    app = ControlRoom(sources, commander, engine=engine, launches=launches, engines=engines, summary=summary)
    app.hands_over, app.first_view = hands_over, view
    try:
        run_in_terminal(app.run, app.hang_up)
    finally:
        app.supervision.stop()
        app.supervision.wait()
    return app.supervision.ending


class ControlRoom(OrderedKeysApp, inherit_bindings=False):
    CSS_PATH: ClassVar[list[str | PurePath]] = ["room.tcss", "dialogs.tcss"]
    hands_over = True  # supervision can go on once the room has closed
    first_view: str | None = None  # the action that shows it, if it is not the room
    ENABLE_COMMAND_PALETTE = False  # Textual's own entries can write a file

    def __init__(
        self,
        sources: Mapping[str, Reader],
        commander: Commander | None = None,
        *,
        engine: EngineRunner | None = None,
        launches: Sequence[str] = (),
        engines: Engines | None = None,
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
        self._first = engine, launches
        self._running_loop: asyncio.AbstractEventLoop | None = None
        self._redraw_due = False
        self.supervision = Supervision(self.post_message, engines, self._engine_ended)
        self.supervision.ending = "declined" if launches else "background" if engine else "stop"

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
        if notices := (*self.preferences.notices, *self.room.keymap.notices):
            self.notify("\n".join(notices), severity="warning", timeout=15)
        if self.first_view:
            await self.room.action_act(self.first_view)
        engine, launches = self._first
        if self.supervision.stopping:
            self.exit()
        elif engine and launches:
            self.supervision.note = "Nothing has been started."
            await self._offer(engine, launches, self.exit)
        elif engine:
            self.supervision.note = STARTING
            self.call_after_refresh(self._start, engine)  # it loads libtmux, which would hold up the first frame

    def on_unmount(self) -> None:
        self.supervision.stop()
        for poller in self._pollers.values():
            poller.end()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown | events.MouseScrollDown | events.MouseScrollUp):
            self.room.past.absence.touch()
        await super().on_event(event)

    def notify(self, message: str, **options: Any) -> None:
        """One at a time, and as text: a reply may quote an agent."""
        self.clear_notifications()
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
            self.supervision.follow(message.snapshot)
            self._show_engine_note()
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

    async def _offer(self, engine: EngineRunner, launches: Sequence[str], declined: Callable[[], None]) -> None:
        question = approval("Start these agents?", launches, "Start them", True)
        await self._ask(question, lambda approved: self._start(engine) if approved else declined())

    def _start(self, engine: EngineRunner) -> None:
        self.supervision.start(engine)
        self._show_engine_note()

    def _show_engine_note(self) -> None:
        note, startable = self.supervision.note, self.supervision.engines and self.supervision.ending == "stop"
        hint = self.room.context.hint("supervise", "to start an engine") if startable else ""
        self.room.engine_note = (note + hint).strip()

    def action_supervise(self) -> None:
        async def read(result: tuple[EngineRunner, Sequence[str]] | OrcuiError) -> None:
            if isinstance(result, OrcuiError):
                self.notify(str(result), severity="error", timeout=15)
            elif result[1]:
                await self._offer(*result, declined=lambda: None)
            else:
                self._start(result[0])

        if engines := self.supervision.engines:
            in_background(self.post_message, engines.from_config, lambda result: self.call_later(read, result))
        else:
            self.notify("This room cannot start an engine.", severity="warning")

    def _engine_ended(self, fault: str) -> None:
        self._show_engine_note()
        if fault:
            self.notify(fault, severity="error", timeout=15)
            self._alert(self.room.context.sources[0], fault)
        self._commanded()

    def hang_up(self) -> None:
        """Runs in a signal handler."""
        self.supervision.stop()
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
                self.supervision.stop()
                self.supervision.ending = ending
                self.exit()

        if self.supervision.ending != "background" or not self.hands_over or self.has_nothing_to_supervise:
            self.exit()
        elif not self.screen.is_modal:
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
