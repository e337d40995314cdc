"""The questions that the room asks. Each is dismissed with None when it is cancelled."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from orcui.model.text import plain
from orcui.ui.dialog_specs import Choose, Value
from orcui.ui.spans import clean

Result = TypeVar("Result")

_HOW_TO_CHOOSE = "↑↓ choose   ⏎ confirm   esc cancel"


def plain_content(text: str) -> Content:
    return Content("\n".join(map(clean, plain(text).strip().split("\n"))))


def plain_static(text: str, classes: str) -> Static:
    return Static(plain_content(text), classes=classes)


class ModalDialog(ModalScreen[Result | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "cancel", priority=True)]

    def action_cancel(self) -> None:
        self.close(None)

    def close(self, result: Result | None) -> None:
        """Once: keys that were already on their way may ask again."""
        if self.is_active:
            self.dismiss(result)


class ChoiceDialog(ModalDialog[Value]):
    """Text that was meant for another window never confirms it.

    A key that means nothing here goes back to Cancel, and from then on only the arrows move.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("j,tab", "move_unless_strayed(1)"),
        Binding("k,shift+tab", "move_unless_strayed(-1)"),
        Binding("pagedown", "read_on(1)"),
        Binding("pageup", "read_on(-1)"),
        Binding("enter", "pick"),
    ]
    _strayed = False

    def __init__(self, choice: Choose[Value]) -> None:
        super().__init__(classes="danger" if choice.danger else "")
        self.choice = choice
        self._labels = ["Cancel", *(clean(label) for label, _ in choice.options)]
        self._list = OptionList(*(Content(f"  {label}") for label in self._labels))
        self._list.can_focus = False  # its own keys would go round from Cancel to the last option
        self._point_at(0 if choice.start is None else choice.start + 1)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield plain_static(self.choice.title, "title")
            if self.choice.text:
                yield VerticalScroll(plain_static(self.choice.text, ""), classes="text", can_focus=False)
            yield self._list
            yield Static(_HOW_TO_CHOOSE, classes="hint")

    def on_mount(self) -> None:
        self.call_after_refresh(self._offer_the_rest)

    def _offer_the_rest(self) -> None:
        if any(text.max_scroll_y for text in self.query(VerticalScroll)):
            self.query_one(".hint", Static).update(f"{_HOW_TO_CHOOSE}   pgdn read on")

    def action_move(self, step: int) -> None:
        self._point_at((self._list.highlighted or 0) + step)

    def action_move_unless_strayed(self, step: int) -> None:
        self._point_at(0 if self._strayed else (self._list.highlighted or 0) + step)

    def action_read_on(self, pages: int) -> None:
        for text in self.query(VerticalScroll):
            text.scroll_relative(y=text.size.height * pages, animate=False)

    def on_key(self) -> None:
        if self.choice.start is None:
            self._strayed = True
            self._point_at(0)

    def _point_at(self, index: int) -> None:
        self._list.highlighted = max(0, min(index, self._list.option_count - 1))

    def on_option_list_option_highlighted(self) -> None:
        for index, label in enumerate(self._labels):  # colour alone must not be what marks the choice
            self._list.replace_option_prompt_at_index(index, self._prompt(index, label))

    def _prompt(self, index: int, label: str) -> Content:
        return Content(f"{'›' if index == self._list.highlighted else ' '} {label}")

    def action_pick(self) -> None:
        index = self._list.highlighted
        self.close(self.choice.options[index - 1][1] if index else None)

    def on_option_list_option_selected(self) -> None:
        self.action_pick()


class FindBar(ModalDialog[str]):
    """It lies over the footer, and reports each letter."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "keep", priority=True)]

    def __init__(self, search_text: str, changed: Callable[[str], None]) -> None:
        super().__init__()
        self._search_text, self._changed = search_text, changed

    def compose(self) -> ComposeResult:
        editor = Input(self._search_text, "⏎ keeps it, esc clears it", compact=True)
        editor.cursor_blink = False
        yield Horizontal(Static(" / "), editor)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._changed(event.value)

    def action_keep(self) -> None:
        self.close(self.query_one(Input).value)
