"""A form. It closes once the engine has taken its command, so a refusal finds all that was typed still there."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from orcui.model.errors import RefusedError
from orcui.model.text import clip, plain
from orcui.ui.dialog_specs import Field, Form
from orcui.ui.dialogs import ModalDialog, plain_content, plain_static

HOLD_KEYS_S = 1.5  # keys typed after Enter wait this long for the form to close, and then go to the room

Refusal = asyncio.Future[str]  # empty if the engine took the command


class WordPicker(Widget, can_focus=True):
    """One of a few words."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("right,space,l", "turn(1)"), Binding("left,h", "turn(-1)")]

    def __init__(self, options: tuple[str, ...], value: str) -> None:
        super().__init__()
        self.options, self.value = options, value or options[0]

    def render(self) -> Content:
        return Content.assemble(("‹ ", "dim"), self.value, (" ›", "dim"))

    def action_turn(self, step: int) -> None:
        self.value = self.options[(self.options.index(self.value) + step) % len(self.options)]
        self.refresh(layout=True)

    def on_click(self) -> None:
        self.action_turn(1)


def _editor(field: Field, value: str) -> Input | TextArea | WordPicker:
    if field.options:
        return WordPicker(field.options, value)
    editor: Input | TextArea
    if field.long:
        editor = TextArea(plain(value), compact=True, placeholder=field.hint, highlight_cursor_line=False)
        editor.move_cursor(editor.document.end)
    else:
        editor = Input(plain(value), field.hint, compact=True)
    editor.cursor_blink = False  # blinking costs more terminal output than a whole quiet team
    return editor


class FormDialog(ModalDialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "newline", priority=True),
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]

    def __init__(
        self, form: Form, draft: dict[str, str], submit: Callable[["FormDialog"], Awaitable[Refusal | None]]
    ) -> None:
        super().__init__()
        self.form, self._draft, self._submit = form, draft, submit
        self._editors: dict[str, Input | TextArea | WordPicker] = {}
        self._refusal, self._hint = Static(classes="refusal"), Static(self._how_to_fill(), classes="hint")
        self._locked = False

    def _how_to_fill(self) -> str:
        fields = self.form.fields
        hints = ["⏎ confirm", "tab next" * (len(fields) > 1), "^j new line" * any(each.long for each in fields)]
        return "   ".join([*filter(None, hints), "esc cancel"])

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield plain_static(self.form.title, "title")
            if self.form.text:
                yield VerticalScroll(plain_static(self.form.text, ""), classes="text", can_focus=False)
            for field in self.form.fields:
                editor = self._editors[field.name] = _editor(field, self._draft.get(field.name, field.value))
                yield Horizontal(Static(field.label, classes="label"), editor, classes="field")
            yield from (self._refusal, self._hint)

    def on_mount(self) -> None:
        self.set_focus(self._editors[self.form.fields[0].name])

    def on_descendant_focus(self) -> None:
        for label, editor in zip(self.query(".label"), self._editors.values(), strict=True):
            label.set_class(editor is self.focused, "-current")

    @property
    def given(self) -> dict[str, str]:
        editors = self._editors.items()
        return {name: (each.text if isinstance(each, TextArea) else each.value).strip() for name, each in editors}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "cancel" or not self._locked

    def action_newline(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.insert("\n")

    async def action_submit(self) -> None:
        given, last = self.given, self.focused
        self._lock(True)
        if missing := next((field for field in self.form.fields if field.required and not given[field.name]), None):
            return self._refuse(f"{missing.label} is needed.", self._editors[missing.name])
        try:
            refusal = await self._submit(self)
        except RefusedError as error:
            return self._refuse(str(error), self._named_in(str(error)) or last)
        if refusal:
            refusal.add_done_callback(lambda done: self._answered(done.result(), last))
            await asyncio.wait([refusal], timeout=HOLD_KEYS_S)
            if not refusal.done():
                self._hint.update("Waiting for the engine…   esc leaves it to finish")
        return None

    def _lock(self, locked: bool) -> None:
        self._locked = locked
        for editor in self._editors.values():
            editor.can_focus = not locked
        self.set_focus(None)

    def _answered(self, refusal: str, last: Widget | None) -> None:
        if not refusal:
            self.close(None)
        elif self.is_active:
            self._refuse(refusal, self._named_in(refusal) or last)

    def _named_in(self, refusal: str) -> Widget | None:
        """The field whose text the refusal quotes first."""
        words = {name: re.escape(text) for name, text in self.given.items() if text}
        typed = (field.name for field in self.form.fields if not field.options and field.name in words)
        found = ((re.search(rf"(?<![\w-]){words[name]}(?![\w-]|[./]\w)", refusal), name) for name in typed)
        quoted = sorted((match.start(), name) for match, name in found if match)
        return self._editors[quoted[0][1]] if quoted else None

    def _refuse(self, text: str, editor: Widget | None) -> None:
        def reopen() -> None:
            if self.is_active:
                self._lock(False)
                self.set_focus(editor or self._editors[self.form.fields[0].name])

        self._refusal.update(plain_content(clip(text, 400)))
        self._refusal.display = True
        self._hint.update(self._how_to_fill())
        self.app.call_later(reopen)  # behind the keys that were typed ahead, which were meant for the room
