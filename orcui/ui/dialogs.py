"""The questions that the room asks. Each is dismissed with None when it is cancelled."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static, TextArea

from orcui.model.text import plain
from orcui.ui.spans import clean
from orcui.ui.steps import Choose, Field, Form, Value

Result = TypeVar("Result")


def _text(text: str, classes: str) -> Static:
    return Static(Content("\n".join(map(clean, plain(text).strip().split("\n")))), classes=classes)


class Dialog(ModalScreen[Result | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "cancel", priority=True)]

    def action_cancel(self) -> None:
        self.dismiss(None)


class ChoiceDialog(Dialog[Value]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down,tab,right", "move(1)", priority=True),
        Binding("k,up,shift+tab,left", "move(-1)", priority=True),
        Binding("enter", "pick", priority=True),
        Binding("pagedown", "read(1)", priority=True),
        Binding("pageup", "read(-1)", priority=True),
    ]

    def __init__(self, choice: Choose[Value]) -> None:
        super().__init__(classes="danger" if choice.danger else "")
        self.choice = choice
        self._list = OptionList("Cancel", *(Content(clean(label)) for label, _ in choice.options))
        self._list.highlighted = 0 if choice.start is None else choice.start + 1

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield _text(self.choice.title, "title")
            if self.choice.text:
                yield VerticalScroll(_text(self.choice.text, ""), classes="text", can_focus=False)
            yield self._list
            yield Static("↑↓ choose   ⏎ confirm   esc cancel", classes="hint")

    def action_move(self, step: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + step) % self._list.option_count

    def action_read(self, pages: int) -> None:
        for text in self.query(VerticalScroll):
            text.scroll_relative(y=pages * text.size.height, animate=False)

    def action_pick(self) -> None:
        index = self._list.highlighted
        self.dismiss(self.choice.options[index - 1][1] if index else None)

    def on_option_list_option_selected(self) -> None:
        self.action_pick()


class Switch(Widget, can_focus=True):
    """One of a few words."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("right,space,l", "turn(1)"), Binding("left,h", "turn(-1)")]

    def __init__(self, options: tuple[str, ...], value: str) -> None:
        super().__init__()
        self.options, self.value = options, value or options[0]

    def render(self) -> Content:
        return Content.assemble(("‹ ", "dim"), self.value, (" ›", "dim"))

    def action_turn(self, step: int) -> None:
        self.value = self.options[(self.options.index(self.value) + step) % len(self.options)]
        self.refresh()

    def on_click(self) -> None:
        self.action_turn(1)


def _editor(field: Field, value: str) -> Input | TextArea | Switch:
    if field.options:
        return Switch(field.options, value)
    editor: Input | TextArea
    if field.long:
        editor = TextArea(plain(value), compact=True, placeholder=field.hint, highlight_cursor_line=False)
        editor.move_cursor(editor.document.end)
    else:
        editor = Input(plain(value), field.hint, compact=True)
    editor.cursor_blink = False  # blinking costs more terminal output than a whole quiet team
    return editor


class FormDialog(Dialog[dict[str, str]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "newline", priority=True),
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]

    def __init__(self, form: Form, draft: dict[str, str]) -> None:
        super().__init__()
        self.form, self._draft = form, draft
        self._editors: dict[str, Input | TextArea | Switch] = {}

    def compose(self) -> ComposeResult:
        fields = self.form.fields
        with Vertical(classes="box"):
            yield _text(self.form.title, "title")
            if self.form.text:
                yield VerticalScroll(_text(self.form.text, ""), classes="text", can_focus=False)
            for field in fields:
                editor = self._editors[field.name] = _editor(field, self._draft.get(field.name, field.value))
                yield Horizontal(Static(field.label, classes="label"), editor, classes="field")
            hints = [
                "⏎ confirm",
                "tab next" * (len(fields) > 1),
                "^j new line" * any(f.long for f in fields),
                "esc cancel",
            ]
            yield Static("   ".join(filter(None, hints)), classes="hint")

    def on_mount(self) -> None:
        self.set_focus(self._editors[self.form.fields[0].name])

    def action_newline(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.post_message(events.Paste("\n"))

    def action_submit(self) -> None:
        # Behind the keys that the editor has yet to take, so that fast typing loses no letter.
        (self.focused or self).call_later(self._submit)

    def _submit(self) -> None:
        given = {
            name: (each.text if isinstance(each, TextArea) else each.value).strip()
            for name, each in self._editors.items()
        }
        missing = next((field for field in self.form.fields if field.required and not given[field.name]), None)
        if missing:
            self.query_one(".hint", Static).update(Content.styled(f"{missing.label} is needed.", "bold $error"))
            self.set_focus(self._editors[missing.name])
        elif self.is_current:
            self.dismiss(given)


class FindBar(Dialog[str]):
    """It lies over the footer, and reports each letter."""

    def __init__(self, needle: str, changed: Callable[[str], None]) -> None:
        super().__init__()
        self._needle, self._changed = needle, changed

    def compose(self) -> ComposeResult:
        editor = Input(self._needle, "⏎ keeps it, esc clears it", compact=True)
        editor.cursor_blink = False
        yield Horizontal(Static(" / "), editor)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._changed(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
