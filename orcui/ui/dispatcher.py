"""Carrying out the human's actions. A read-only room has no dispatcher, and so no way to reach a commander."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from textual.app import App, SuspendNotSupported

from orcui.client.interface import Commander
from orcui.model.command import Command, Reply
from orcui.model.errors import OrcuiError
from orcui.ui.dialog_specs import Attach, Call, Choose, Form, Step
from orcui.ui.pollers import CallDone, in_background


class Dispatcher:
    def __init__(self, app: App[Any], commander: Commander, changed: Callable[[], None]) -> None:
        self._app, self._commander, self._changed = app, commander, changed
        self.examine = commander.examine
        self._under_way: dict[object, tuple[str, float]] = {}
        self._drafts: dict[str, dict[str, str]] = {}  # by form title: what was typed for a command that failed
        self._come_back: Callable[[], None] | None = None

    @property
    def under_way(self) -> list[tuple[str, float]]:
        now = time.monotonic()
        return [(text, now - began) for text, began in self._under_way.values() if text]

    @property
    def attached(self) -> bool:
        """tmux has the terminal, and nothing may be written to it."""
        return self._come_back is not None

    async def take(self, step: Step | None, typed: tuple[str, dict[str, str]] | None = None) -> None:
        # Textual's editors are slow to import, and the first frame needs none of them.
        from orcui.ui.dialogs import ChoiceDialog, FormDialog

        if isinstance(step, Choose):
            await self._app.push_screen(ChoiceDialog(step), self.take)
        elif isinstance(step, Form):

            async def filled(given: dict[str, str] | None) -> None:
                if given is not None:
                    await self.take(step.then(given), (step.title, given))

            await self._app.push_screen(FormDialog(step, self._drafts.pop(step.title, {})), filled)
        elif isinstance(step, Attach):
            self._attach(step.pane)
        elif isinstance(step, Command | Call):
            token = object()

            def receipt(reply: Reply) -> None:
                self._app.post_message(CallDone(lambda: self._progress(token, reply.text)))

            self._under_way[token] = "", time.monotonic()
            self._app.set_timer(0.5, lambda: self._progress(token, ""))
            in_background(
                self._app.post_message,
                lambda: (
                    self._commander.submit(step, receipt) if isinstance(step, Command) else step.run(self._commander)
                ),
                lambda result: self._replied(token, result, typed),
            )

    def _progress(self, token: object, text: str) -> None:
        if token in self._under_way:
            known, began = self._under_way[token]
            self._under_way[token] = text or known or "Waiting for the engine", began
            self._changed()

    def _replied(self, token: object, result: Reply | OrcuiError, typed: tuple[str, dict[str, str]] | None) -> None:
        del self._under_way[token]
        reply = result if isinstance(result, Reply) else Reply(False, str(result))
        kept = ""
        if typed and not reply.ok:
            self._drafts[typed[0]] = typed[1]
            kept = "\nWhat you typed is kept in its form."
        self._app.notify(
            reply.text + kept, severity="information" if reply.ok else "error", timeout=4 if reply.ok else 10
        )
        self._changed()

    def _attach(self, pane: str) -> None:
        if self._commander.attach_takes_terminal:
            away = ExitStack()
            try:
                away.enter_context(self._app.suspend())
            except SuspendNotSupported:
                self._app.notify("This terminal cannot be handed to tmux. Run `orcui attach NAME`.", severity="error")
                return
            away.enter_context(self._app.batch_update())
            self._come_back = away.close
        in_background(self._app.post_message, lambda: self._commander.attach(pane), self.come_back)

    def come_back(self, error: OrcuiError | None = None) -> None:
        resume, self._come_back = self._come_back, None
        if resume:
            resume()
        if error:
            self._app.notify(str(error), severity="error")
