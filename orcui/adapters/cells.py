"""Conversations that are drawn as cells, each with a mark in the margin, and menus that are drawn as numbered rows."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from orcui.model.observation import Choice
from orcui.model.text import squeezed

_FEWEST_ROWS = 3  # in an input box that has begun to scroll
_ITEM = re.compile(r"\s*([-*•]|\d+\.) ")
_OPTION = re.compile(r" {0,2}([›●] )? *(\d+)\. +(\S.*)")


def flatten(rows: Sequence[str]) -> str:
    return " ".join(" ".join(rows).split())


def unwrapped(lines: Sequence[str], width: int, item: re.Pattern[str] = _ITEM) -> str:
    """With the lines joined that broke only because the next word did not fit. An `item` always begins a line."""
    text = lines[0]
    for above, line in pairwise(lines):
        wrapped = above and line and len(above) + len(line.split()[0]) + 3 >= width and not item.match(line)
        text += f" {line.lstrip()}" if wrapped else f"\n{line}"
    return text.strip()


def reached(label: str, steps: int, back: str = "Up", forth: str = "Down") -> Choice:
    """A choice that is so many steps from the cursor."""
    return Choice(label, (*[forth if steps > 0 else back] * abs(steps), "Enter"))


class Cell(NamedTuple):
    row: int
    mark: str  # empty if its head has scrolled away
    lines: list[str]  # without the mark

    @property
    def flat(self) -> str:
        return flatten(self.lines)

    def prose(self, width: int) -> str:
        """With the lines that were wrapped at this width joined again."""
        return unwrapped([self.lines[0], *(line.removeprefix("  ") for line in self.lines[1:])], width)


def cells(rows: Sequence[str], head: re.Pattern[str], start: int = 0) -> list[Cell]:
    """A cell begins at each row that `head` matches, and what it matches is the mark."""
    found = [Cell(start, "", [""])]
    for row in range(start, len(rows)):
        if match := head.match(rows[row]):
            found.append(Cell(row, match[0].strip() or " ", [rows[row][match.end() :]]))
        else:
            found[-1].lines.append(rows[row])
    return [cell for cell in found if cell.mark or cell.flat]


def menu(rows: Sequence[str]) -> tuple[int, tuple[Choice, ...]]:
    """The row where the last menu begins, and its choices. With no menu, the end and none."""
    options: list[tuple[int, re.Match[str]]] = []
    for row, text in enumerate(rows):
        if match := _OPTION.match(text):
            if options and int(match[2]) != int(options[-1][1][2]) + 1:
                options = []
            options.append((row, match))
    cursor = next((index for index, (_, match) in enumerate(options) if match[1]), None)
    if cursor is None:
        return len(rows), ()
    return options[0][0], tuple(reached(flatten([match[3]]), at - cursor) for at, (_, match) in enumerate(options))


def shows_whole_or_end(draft: str, text: str) -> bool:
    """Whether an input box holds all of `text`, or the last rows of it, as a box that has scrolled does."""
    shown, ours = squeezed(draft), squeezed(text)
    return bool(shown) and (shown == ours or (draft.count("\n") >= _FEWEST_ROWS - 1 and ours.endswith(shown)))
