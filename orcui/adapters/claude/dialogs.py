"""Claude Code's dialogs: a frame, indented text, options under a cursor, and a line of key hints."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from orcui.adapters.cells import flatten, reached
from orcui.adapters.claude.layout import NAMED_RULE, margin_above
from orcui.model.observation import Choice

_FRAMES = ("─", "▔")
_DIVIDER = "╌"
_HINT = re.compile(r"\b(esc|enter) to [a-z]+", re.IGNORECASE)
_HELD = re.compile(r"Send or clear your message[^·]*?(…| to answer( ·.{0,16})?)$")
_NOTICE_IN_FRAME = re.compile(r" \S.* ▔+$")
_CURSOR = re.compile(r" +❯ +(?=\S)")
_NUMBER = re.compile(r"\d+\. +")
_MORE = re.compile(r" *[↑↓] \d+ more")
_QUOTA = re.compile(r"Stop and wait|Wait here|Upgrade your plan|Switch to (extra )?usage|Add funds")


class ShownDialog(NamedTuple):
    top: int
    question: str
    choices: tuple[Choice, ...]

    @property
    def about_quota(self) -> bool:
        return any(_QUOTA.match(choice.label) for choice in self.choices)


def dialog_at_foot(rows: Sequence[str]) -> ShownDialog | None:
    """One that has taken the place of the input box."""
    end = next((row + 1 for row in reversed(range(len(rows))) if rows[row].strip()), 0)
    if end and NAMED_RULE.match(rows[end - 1]):  # a named session keeps its name under a dialog
        end -= 1
    frame = _frame(rows, end)
    # A frame may have scrolled off, but nothing else comes between a dialog and the foot of the screen.
    if frame is None and any(row[:1] not in f" {_DIVIDER}" for row in rows[:end]):
        return None
    top = frame or 0
    body = rows[top:end]
    first, choices = _choices(body)
    # Only a panel has this frame, and a tall one scrolls its hints out of sight.
    panel = frame is not None and "▔" in rows[frame]
    if not (choices or panel or _HINT.search(flatten(body[-4:]))):
        return None
    return ShownDialog(top, _question(body[:first]), choices)


def dialog_above_box(rows: Sequence[str], end: int) -> ShownDialog | None:
    """One that a draft holds back. Keys would go to the draft, so it offers no choices."""
    frame = _frame(rows, end)
    if frame is None:
        # Its frame has scrolled off. A reply that quotes one has a mark above it, or more lines below.
        feet = (flatten(rows[max(foot - 4, 0) : foot]) for foot in (end, end - 1))  # a notice may follow it
        margin = margin_above(rows, end) if any(_HELD.search(foot) for foot in feet) else None
        if margin is None or (margin >= 0 and not rows[margin].startswith(_DIVIDER)):
            return None
    body = rows[frame or 0 : end]
    first = max((at for at, row in enumerate(body) if row.lstrip(" ❯").startswith("1. ")), default=len(body))
    return ShownDialog(frame or 0, _question(body[:first]), ())


def _frame(rows: Sequence[str], end: int) -> int | None:
    frame = None
    for row in range(end - 1, -1, -1):
        text = rows[row]
        if text[:1] in _FRAMES or (text[-1:] == "▔" and _NOTICE_IN_FRAME.match(text)):
            frame = row
        elif text[:1] not in f" {_DIVIDER}":
            break
    return frame


def _question(rows: Sequence[str]) -> str:
    return "\n".join(text for row in rows if (text := row.strip(" ─▔╌")) and not _MORE.match(row))


def _choices(rows: Sequence[str]) -> tuple[int, tuple[Choice, ...]]:
    """The row of the first option, and the options."""
    cursors = [(at, found.end()) for at, row in enumerate(rows) if (found := _CURSOR.match(row))]
    if not cursors:
        return len(rows), ()
    cursor, column = cursors[-1]
    numbered = bool(_NUMBER.match(rows[cursor], column))

    def listed(row: str) -> bool:
        return bool(row[column:].strip()) and not row[:column].strip(" ❯↑↓") and not _MORE.match(row)

    def begins(row: str) -> bool:
        # Without numbers, only a capital tells a new option from the rest of a wrapped one.
        return bool(_NUMBER.match(row, column)) if numbered else not (row[column].isspace() or row[column].islower())

    start, end = cursor, cursor + 1
    while start > 0 and listed(rows[start - 1]):
        start -= 1
    while end < len(rows) and listed(rows[end]):
        end += 1
    heads = [at for at in range(start, end) if at == cursor or begins(rows[at])]
    choices = []
    for index, (head, after) in enumerate(zip(heads, [*heads[1:], end], strict=True)):
        label = flatten([row[column:] for row in rows[head:after]])
        label = _NUMBER.sub("", label, count=1) if numbered else label
        choices.append(reached(label, index - heads.index(cursor)))
    return heads[0], tuple(choices)
