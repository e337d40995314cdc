"""Carrying out the human's actions. A read-only room has no dispatcher, and so no way to reach a commander."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import App, SuspendNotSupported

from orcui.client.interface import Commander
from orcui.model.command import Command, Reply
from orcui.model.errors import OrcuiError
from orcui.ui.dialog_specs import Attach, Call, Choose, Form, Step, Supervise
from orcui.ui.pollers import in_background

if TYPE_CHECKING:
    from orcui.ui.forms import FormDialog, Refusal

Draft = tuple[str, dict[str, str]]  # a form's title, and what was typed in it


class Dispatcher:
    def __init__(self, app: App[Any], commander: Commander, changed: Callable[[], None]) -> None:
        self._app, self.commander, self._changed = app, commander, changed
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
        """Another program has the terminal, and nothing may be written to it."""
        return self._come_back is not None

    async def take(self, step: Step | None, typed: Draft | None = None) -> None:
        # Textual's editors are slow to import, and the first frame needs none of them.
        from orcui.ui.dialogs import ChoiceDialog
        from orcui.ui.forms import FormDialog

        if isinstance(step, Choose):
            await self._app.push_screen(ChoiceDialog(step), partial(self.take, typed=typed))
        elif isinstance(step, Form):
            await self._app.push_screen(FormDialog(step, self._drafts.pop(step.title, {}), self._submit))
        elif isinstance(step, Attach):
            self._attach(step.pane)
        elif isinstance(step, Supervise):
            await self._app.run_action("supervise")
        elif isinstance(step, Command | Call):
            self._give(step, typed)

    async def _submit(self, dialog: "FormDialog") -> "Refusal | None":
        step, typed = dialog.form.then(dialog.given), (dialog.form.title, dialog.given)
        if isinstance(step, Command | Call):
            return self._give(step, typed, dialog)
        dialog.close(None)
        await self.take(step, typed)
        return None

    def _give(self, step: Command | Call, typed: Draft | None, dialog: "FormDialog | None" = None) -> "Refusal":
        """Answers come by the loop and not as messages, since a form holds up the app's messages while it waits."""
        loop, token = asyncio.get_running_loop(), object()
        refusal: Refusal = loop.create_future()

        def soon(call: Callable[[], object]) -> None:
            with suppress(RuntimeError):  # the room has closed
                loop.call_soon_threadsafe(call)

        def received(reply: Reply) -> None:
            self._progress(token, reply.text)
            if not (refusal.done() or (dialog and dialog.form.slow_to_refuse)):
                refusal.set_result("")

        def replied(result: Reply | Choose[Step] | OrcuiError) -> None:
            del self._under_way[token]
            if isinstance(result, Choose):
                self._app.call_later(self._ask_prepared, result)
            else:
                reply = result if isinstance(result, Reply) else Reply(False, str(result))
                if reply.ok or refusal.done() or not (dialog and dialog.is_active):  # else its form tells
                    self._tell(reply, typed)
                if not refusal.done():
                    refusal.set_result("" if reply.ok else reply.text or "It was refused.")
            self._changed()

        def call() -> Reply | Choose[Step]:
            if isinstance(step, Call):
                return step.run(self.commander)
            return self.commander.submit(step, lambda reply: soon(lambda: received(reply)))

        self._under_way[token] = "", time.monotonic()
        self._app.set_timer(0.5, lambda: self._progress(token, ""))
        in_background(lambda done: soon(done.then), call, replied)
        return refusal

    async def _ask_prepared(self, question: Choose[Step]) -> None:
        if self._app.screen.is_modal:  # the keys that are being typed are for another dialog
            self._app.notify(f"Another dialog was open, so this was cancelled: {question.title}", severity="warning")
        else:
            await self.take(question)

    def submit_quietly(self, command: Command) -> None:
        """For a command that the human did not ask for by name. Only a failure is told."""

        def replied(result: Reply | OrcuiError) -> None:
            if isinstance(result, OrcuiError) or not result.ok:
                self._app.notify(result.text if isinstance(result, Reply) else str(result), severity="error")
            self._changed()

        in_background(self._app.post_message, lambda: self.commander.submit(command), replied)

    def _progress(self, token: object, text: str) -> None:
        if token in self._under_way:
            known, began = self._under_way[token]
            self._under_way[token] = text or known or "Waiting for the engine", began
            self._changed()

    def _tell(self, reply: Reply, typed: Draft | None) -> None:
        kept = ""
        if typed and not reply.ok:
            self._drafts[typed[0]] = typed[1]
            kept = "\nWhat you typed is kept in its form."
        self._app.notify(
            reply.text + kept, severity="information" if reply.ok else "error", timeout=4 if reply.ok else 10
        )

    def _attach(self, pane: str) -> None:
        if not self.commander.attach_takes_terminal or self._go_away("tmux. Run `orcui attach NAME`"):
            in_background(self._app.post_message, lambda: self.commander.attach(pane), self.come_back)

    def hand_over(self, run: Callable[[Commander], None]) -> None:
        """To a program that takes the terminal until it ends."""
        if self._go_away("another program"):
            in_background(self._app.post_message, lambda: run(self.commander), self.come_back)

    def _go_away(self, to: str) -> bool:
        from orcui.client.viewers import ignoring_interrupts

        away = ExitStack()
        try:
            away.enter_context(self._app.suspend())
        except SuspendNotSupported:
            self._app.notify(f"This terminal cannot be handed to {to}.", severity="error")
            return False
        away.enter_context(self._app.batch_update())
        away.enter_context(ignoring_interrupts())
        self._come_back = away.close
        return True

    def come_back(self, error: OrcuiError | None = None) -> None:
        resume, self._come_back = self._come_back, None
        if resume:
            resume()
        if error:
            self._app.notify(str(error), severity="error")
