"""The regions of Claude Code's screen, which both of its renderers share.

    ❯ a message             the conversation: blocks that begin with a mark in column 0 and go on indented
    ● a reply
      ⎿  a result
    ✻ Baked for 3s          or a spinner, while the turn runs
                 a notice   one row, often blank
    ─────────────────────
    ❯ a draft               the input box; this mark is followed by a no-break space
    ─────────────────────
      the footer            indented, and of any height

Whatever a model, a tool or a status line prints is indented, so column 0 belongs to the CLI alone.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orcui.adapters.cells import flatten, unwrapped
from orcui.adapters.lines import Lines, Style
from orcui.model.observation import Screen

HIDDEN = "…"  # stands in a draft for the lines that have scrolled out of the box
_PROMPTS = ("❯\xa0", "!\xa0")
_SELECTED_AGENT = ("❯ ●", "❯ ⏺", "❯ ◯")  # the footer's only mark in column 0
NAMED_RULE = re.compile(r"─* \S.* ─$")
_SCROLLED = re.compile(r"─+ ↑ \d+ ")
_PLACEHOLDER = re.compile(r"Press up to edit|Send a message to try|Once fixed, send|Run /\w+ to |Message @")
_HINT_FOR_EMPTY_BOX = re.compile(r"^  [⏸⏵].* · (\? |← |esc )", re.MULTILINE)
_ARGUMENT_HINT = re.compile(r"^(/\S+)  [<\[].*", re.DOTALL)
_LIST_ITEM = re.compile(r" |[-*•\[] ?|\d+\. ")
_GREYS = frozenset({7, 8, 59, 102, 145, 188, *range(238, 253)})


class Box(NamedTuple):
    top: int  # the rows of its two rules
    bottom: int
    mark: str  # empty if it has scrolled away
    draft: str
    placeholder: str
    focused: bool
    greyed: bool  # the CLI greys the mark for as long as a turn runs


class Block(NamedTuple):
    row: int
    mark: str  # empty if the block began above the screen
    lines: list[str]  # without the margin

    @property
    def flat(self) -> str:
        return flatten(self.lines)

    @property
    def result(self) -> str:
        """The last thing that hangs from it."""
        _, hook, result = self.flat.rpartition("⎿ ")
        return result if hook else ""

    def prose(self, width: int) -> str:
        return unwrapped(self.lines, width, _LIST_ITEM)


def is_grey(style: Style) -> bool:
    if isinstance(style.fg, tuple):
        return max(style.fg) == min(style.fg) and 64 < style.fg[0] < 216
    return style.dim or style.fg in _GREYS


def margin_above(rows: Sequence[str], end: int) -> int:
    """The nearest row before `end` that has something in column 0, or -1."""
    row = end - 1
    while row >= 0 and rows[row][:1] in " ":
        row -= 1
    return row


def blocks_above(rows: Sequence[str], end: int) -> Iterator[Block]:
    """Newest first."""
    while end > 0:
        row = margin_above(rows, end)
        start = max(row, 0)
        yield Block(start, rows[start][:1].strip(), [line[2:].rstrip() for line in rows[start:end]])
        end = row


def find_box(lines: Lines, screen: Screen) -> Box | None:
    """A box with anything in column 0 below it was left by an earlier process."""
    rows = lines.text
    bottom = margin_above(rows, len(rows))
    if bottom > 0 and rows[bottom].startswith(_SELECTED_AGENT):
        bottom = margin_above(rows, bottom)
    head = margin_above(rows, bottom)
    if bottom < 0 or not rows[bottom].startswith("─") or NAMED_RULE.match(rows[bottom]):
        return None
    # A tall draft scrolls within the box or, in the classic renderer, pushes the box's top off the screen.
    if _SCROLLED.match(rows[head]) if head >= 0 else 0 < screen.cursor_y < bottom:
        shown = "\n".join(row[2:].rstrip() for row in rows[head + 1 : bottom])
        return Box(head, bottom, "", f"{HIDDEN}\n{shown}".rstrip(), "", True, False)
    if head < 0 or not rows[head].startswith(_PROMPTS) or (head and "─" not in rows[head - 1]):
        return None
    runs = lines.runs(head)
    text = "\n".join(row[2:].rstrip() for row in rows[head:bottom]).strip()
    has_cursor = head <= screen.cursor_y < bottom
    at_start = not has_cursor or (screen.cursor_x, screen.cursor_y) == (2, head)
    ghost = bool(text) and _is_faint(runs, at_start)
    if text and at_start and not ghost and is_colourless(lines, bottom):
        ghost = bool(_PLACEHOLDER.match(text) or _HINT_FOR_EMPTY_BOX.search("\n".join(rows[bottom:])))
    # It draws its own cursor, except while the terminal lacks the focus.
    focused = has_cursor or any(style.reverse for _, style in runs)
    draft, placeholder = ("", text) if ghost else (_ARGUMENT_HINT.sub(r"\1", text), "")
    return Box(head - 1, bottom, rows[head][0], draft, placeholder, focused, is_grey(runs[0][1]))


def is_colourless(lines: Lines, rule: int) -> bool:
    return lines.style(rule, 0).fg is None


def _is_faint(runs: Sequence[tuple[str, Style]], at_start: bool) -> bool:
    """Whether all that follows the mark is dim (grey, in some themes), but for a first character under the cursor."""
    cells = [(letter, style) for text, style in runs for letter in text][2:]
    if cells and cells[0][1].reverse:
        del cells[0]
    inked = [style.dim or (at_start and is_grey(style)) for letter, style in cells if not letter.isspace()]
    return bool(inked) and all(inked)
