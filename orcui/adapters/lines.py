"""A screen from `capture-pane -e`, as plain lines whose styles are worked out only when asked for."""

import re
from functools import lru_cache
from typing import NamedTuple

# Colours, and the hyperlinks that newer versions of tmux also keep.
_CODE = re.compile(r"\x1b(?:\[([0-9;:]*)m|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_SGR = re.compile(r"\x1b\[[0-9;:]*m")
_NOT_ONLY_INK = re.compile(r"\x1b\[(?!3[89])[0-9;:]*m")
_RESET = "\x1b[0m"

# A palette index (SGR 31 is 1, 91 is 9), red, green and blue, or None for the terminal's default.
Colour = int | tuple[int, ...] | None


class Style(NamedTuple):
    bold: bool = False
    dim: bool = False
    italic: bool = False
    reverse: bool = False
    fg: Colour = None
    bg: Colour = None


PLAIN = Style()
_SWITCHES: dict[int, dict[str, object]] = {
    0: PLAIN._asdict(),
    1: {"bold": True},
    2: {"dim": True},
    3: {"italic": True},
    7: {"reverse": True},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    27: {"reverse": False},
    39: {"fg": None},
    49: {"bg": None},
    **{
        first + index: {layer: base + index}
        for layer, first, base in (("fg", 30, 0), ("fg", 90, 8), ("bg", 40, 0), ("bg", 100, 8))
        for index in range(8)
    },
}


class Lines:
    """`text[row]` is a line without its codes. Columns count its characters, not terminal cells."""

    __slots__ = ("_rows", "text")

    def __init__(self, screen: str) -> None:
        self._rows = screen.split("\n")
        self.text: list[str] = _CODE.sub("", screen).split("\n")

    def runs(self, row: int) -> list[tuple[str, Style]]:
        """The line in pieces, each of one style."""
        # tmux writes a code only where the style changes, so a line starts in the style that the last one ended in.
        above = "".join(self._rows[:row]).rpartition(_RESET)[2]
        # A CLI may colour each word by itself, and of the codes that only do that, just the last counts.
        last = max(above.rfind("\x1b[38;"), above.rfind("\x1b[39m"), 0)
        inherited = _NOT_ONLY_INK.findall(above, 0, last) + _SGR.findall(above, last)
        return list(_runs("".join(inherited) + self._rows[row]))

    def styles(self, row: int) -> list[Style]:
        """One for each character of the line."""
        return [style for text, style in self.runs(row) for _ in text]

    def style(self, row: int, column: int) -> Style:
        """Plain beyond the end of the line."""
        for text, style in self.runs(row):
            if column < len(text):
                return style
            column -= len(text)
        return PLAIN


@lru_cache(maxsize=1024)
def _runs(row: str) -> tuple[tuple[str, Style], ...]:
    """While a spinner turns, the rest of a screen stays as it is."""
    first, *rest = _CODE.split(row)
    style, runs = PLAIN, [(first, PLAIN)] if first else []
    for parameters, text in zip(rest[::2], rest[1::2], strict=True):
        style = _apply(style, parameters)
        if text:
            runs.append((text, style))
    return tuple(runs)


@lru_cache(maxsize=4096)
def _apply(style: Style, parameters: str | None) -> Style:
    if parameters is None:
        return style
    fields = style._asdict()
    # Colons appear only in underline shapes and colours, which no reader needs.
    numbers = (int(part or 0) for part in parameters.split(";") if ":" not in part)
    for number in numbers:
        if number in (38, 48, 58):
            colour = next(numbers, 0) if next(numbers, 5) == 5 else tuple(next(numbers, 0) for _ in "rgb")
            if number != 58:
                fields["fg" if number == 38 else "bg"] = colour
        else:
            fields.update(_SWITCHES.get(number, {}))
    return Style(**fields)
