"""Claude Code's dialogs: a frame, indented text, options under a cursor, and a line of key hints.

The options may be boxes to tick with a button below them. Where there are none, the hints are the options.
"""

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
_CHECKLIST_ROW = re.compile(r" +(?P<cursor>❯ +)?(?:\[(?P<tick>[ ✔✓x])\] )?(?P<label>\S.*)")
_KEYS = {"enter": "Enter", "shift+tab": "BTab", "esc": "Escape"}
_KEY_HINT = re.compile(rf"({'|'.join(map(re.escape, _KEYS))}) to (.+)", re.IGNORECASE)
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
    if not panel and (other := _checklist(body) if choices else _by_keys(body)):
        return ShownDialog(top, *other)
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


def _hints(rows: Sequence[str]) -> tuple[int, list[Choice | None]]:
    """The row where the last paragraph begins, and its hints. None stands for a part that offers no known key."""
    start = max((at + 1 for at, row in enumerate(rows) if not row.strip(" ─╌")), default=0)
    parts = (_KEY_HINT.fullmatch(part) for part in flatten(rows[start:]).split(" · "))
    return start, [Choice(each[2].capitalize(), (_KEYS[each[1].lower()],)) if each else None for each in parts]


def _by_keys(rows: Sequence[str]) -> tuple[str, tuple[Choice, ...]] | None:
    """Only where the keys offer a choice. With Enter alone, it may be a field that waits for text."""
    start, hints = _hints(rows)
    choices = tuple(filter(None, hints))
    offered = [choice for choice in choices if choice.keys != ("Escape",)]
    return (_question(rows[:start]), choices) if len(choices) == len(hints) and len(offered) > 1 else None


def _checklist(rows: Sequence[str]) -> tuple[str, tuple[Choice, ...]] | None:
    """The boxes count as part of the question, so that a tick is seen to change it."""
    parsed = {at: found for at, row in enumerate(rows) if (found := _CHECKLIST_ROW.match(row))}
    boxes = [at for at, found in parsed.items() if found["tick"]]
    stops = [*boxes, boxes[-1] + 1] if boxes else []
    # The last cursor is the CLI's own. One above it may be in a command that the dialog quotes.
    cursor = max((at for at, found in parsed.items() if found["cursor"]), default=None)
    if cursor is None or cursor not in stops or stops[-1] not in parsed or _NUMBER.match(parsed[stops[-1]]["label"]):
        return None
    verbs = {None: "", " ": "Select "}
    labels = (verbs.get(parsed[at]["tick"], "Deselect ") + parsed[at]["label"].strip() for at in stops)
    choices = [reached(label, at - stops.index(cursor)) for at, label in enumerate(labels)]
    choices += (hint for hint in _hints(rows)[1] if hint and hint.keys == ("Escape",))
    return _question([_CURSOR.sub("", row, count=1) for row in rows[: stops[-1]]]), tuple(choices)
