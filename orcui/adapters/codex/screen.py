"""What Codex's screen means.

From the top: the conversation, as cells with a mark in column 0; a status line while a turn runs; the input box,
between two rules or blank rows, which stays while it is busy; and a footer. A dialog replaces the box and the footer.
"""

import re
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from orcui.adapters import readings
from orcui.adapters.api_errors import failed
from orcui.adapters.cells import Cell, cells, menu
from orcui.adapters.lines import Lines
from orcui.model.observation import Reading, Screen

_RED = 1
_RULE = re.compile(r"─{8}")
_BOX_MARK = re.compile(r"[›»!](?: |$)")
_SCROLLED = re.compile(r" {2}[↑↓]$")
_PLACEHOLDER = "Ask Codex to do anything"
_WORKING_TITLE = re.compile(r"[^\w\s!-~] |\[ . \] Action Required")  # a spinner, of whatever glyphs
_ELAPSED = re.compile(r"\((?:\d+[hms] ?)+(?:[^\w\s!-~]|\))")
_BUSY_HINT = re.compile(r"(?:^|\W )(?:\S+ to inter|tab to queue)", re.MULTILINE)
_HINTS = re.compile(r"for (agents|shortcuts)")
_STATUS_LINE = re.compile(r"\S · [/~…]|\d+% (context )?(left|used)|for agents")
_HEAD = re.compile(r"[^\w\s\"'{\[(] |  (?=Worked for <?\d|└ Tip:|\d+ background terminals? running|Keyboard shortcuts)")
_TOOL = re.compile(r"(Ran|Running|Explor|Added|Edited|Deleted|Call|Search|Updated|Wait|Viewed|Interacted|Spawned)")
_NOTICE = re.compile(r"Context compacted|Model changed|Thread forked|Queued follow-up|Permissions updated")
_INTERRUPTED = re.compile(r"(Conversation|Model) interrupted")
_KEY_HINT = re.compile(r"\b(enter|esc)\b", re.IGNORECASE)
_SUBMIT_HINT = re.compile(r"\benter (to )?(submit|confirm|select|continue)", re.IGNORECASE)
_QUOTA_HEADING = re.compile(r"(You.ve (hit|reached) your )?usage limit|(You.re|Your workspace is) out of", re.I)
_MODEL_LOADING = re.compile(r"model: +loading")  # in the framed header of older versions
_LAUNCHED = re.compile(r"OpenAI Codex \(v|[$%#>] .*\bcodex\b")


class _BoxEdges(NamedTuple):
    top: int
    bottom: int


def read_screen(screen: Screen, now: datetime) -> Reading:
    lines = Lines(screen.screen)
    rows = [row.rstrip() for row in lines.text]
    box = _find_box(rows, screen)
    if not box:
        return _without_box(lines, rows, screen, now)
    prompt, turn = _last_turn(lines, rows[: box.top], screen.width)
    footer = "\n".join(rows[box.bottom + 1 :])
    draft = _draft(lines, rows, box, screen.cursor_x)
    if why := _why_busy(lines, turn, footer, screen):
        reading = Reading("busy", why)
    elif _has_bare_status(turn):
        reading = Reading("busy", "a status line that was cut short is above the input box")
    elif not prompt and not _STATUS_LINE.search(footer) and _is_loading(turn, footer):
        reading = Reading("starting", "the input box is drawn, but the footer names no model yet")
    elif _WORKING_TITLE.match(screen.title) and not _has_ended(turn):
        fresh = not prompt and any("OpenAI Codex (v" in cell.flat for cell in turn)
        reading = Reading("starting" if fresh else "busy", "the title shows work, and no end of a turn is on screen")
    else:
        # Searching or browsing the history takes the cursor away, and `!` makes the text a shell command.
        focused = screen.cursor_visible and box.top < screen.cursor_y < box.bottom and rows[box.top + 1][0] != "!"
        # A resumed turn shows no end. Then the hints must be in view, where a streaming reply offers to interrupt.
        # Older versions have no rules, no hints and no end of a turn: their footer is the status line alone.
        hintless = not rows[box.top] and "\n" not in footer.strip() and bool(_STATUS_LINE.search(footer))
        rest = _at_rest(lines, turn, screen.width, now)
        # Unmarked text in the margin is an error, or else a status line.
        bare = rest.state == "idle" and any(line[:1].isalnum() for cell in turn[-2:] for line in cell.lines[1:])
        settled = not prompt or _has_ended(turn) or ((hintless or bool(_HINTS.search(footer))) and not bare)
        reading = replace(rest, accepts_text=focused and settled and not draft)
    background = any("background terminal" in cell.lines[0] for cell in turn if cell.mark == " " or _is_timed(cell))
    return replace(reading, draft=draft, last_prompt=prompt, background=background)


def _find_box(rows: list[str], screen: Screen) -> _BoxEdges | None:
    margin = [row for row, text in enumerate(rows) if text[:1].strip()][-3:]
    if len(margin) == 3:
        top, first, bottom = margin
        if _RULE.match(rows[top]) and first == top + 1 and _BOX_MARK.match(rows[first]) and _RULE.match(rows[bottom]):
            return _BoxEdges(top, bottom)
    # With blank rows for rules, only the cursor tells it from a past prompt, and only the footer from a question.
    if not margin or not (first := margin[-1]) or rows[first - 1] or not _BOX_MARK.match(rows[first]):
        return None
    last = max(row for row, text in enumerate(rows) if text)
    bottom = max((row for row in range(first, last) if not rows[row]), default=first)
    if _SCROLLED.search(rows[first]) and screen.cursor_y >= last:  # a tall draft leaves no room for the footer
        bottom = len(rows)
    asks = "Action Required" in screen.title or any(_SUBMIT_HINT.search(row) for row in rows[bottom:])
    return (
        _BoxEdges(first - 1, bottom)
        if screen.cursor_visible and first <= screen.cursor_y < bottom and not asks
        else None
    )


def _draft(lines: Lines, rows: list[str], box: _BoxEdges, cursor_x: int) -> str:
    text = "\n".join(_SCROLLED.sub("", row[2:]) for row in rows[box.top + 1 : box.bottom]).strip()
    plain = not any(style.bold for style in lines.styles(box.top + 1))  # a capture without styles
    return "" if lines.style(box.top + 1, 2).dim or (plain and text == _PLACEHOLDER and cursor_x <= 2) else text


def _last_turn(lines: Lines, rows: list[str], width: int) -> tuple[str | None, list[Cell]]:
    """The newest prompt, and the cells after it."""
    found = cells(rows, _HEAD)
    for cell in reversed(found):
        if cell.mark not in ("›", "»") or cell.flat.startswith("/"):  # the second is the menu of commands
            continue
        # A prompt that has scrolled away is pinned to the top row, straight above the middle of its reply.
        shade = lines.style(cell.row, 2).bg
        end = cell.row + 1
        while end < cell.row + len(cell.lines) and (
            (not rows[end] or lines.style(end, 2).bg == shade) if shade is not None else cell.row and rows[end]
        ):
            end += 1
        return cell._replace(lines=cell.lines[: end - cell.row]).prose(width), cells(rows, _HEAD, end)
    return None, found


def _is_timed(cell: Cell) -> bool:
    return bool(_ELAPSED.search(cell.lines[0]))


def _why_busy(lines: Lines, turn: list[Cell], footer: str, screen: Screen) -> str:
    if _BUSY_HINT.search(footer):
        return "the footer offers to interrupt"
    # With animations off, the status line has no mark, and so joins the cell above it.
    for cell in turn:
        for row in range(cell.row, cell.row + len(cell.lines) - (not cell.mark)):
            if not lines.text[row][:1].strip() or not (timer := _ELAPSED.search(lines.text[row])):
                continue
            # A reply that quotes the status line is not dim.
            drawn = lines.style(row, timer.start()).dim and lines.style(row, timer.start() + 1).dim
            if timer[0][-1] != ")" and (drawn or ("\x1b" not in screen.screen and cell is turn[-1])):
                return "a status line with a timer is above the input box"
    return ""


def _has_bare_status(turn: list[Cell]) -> bool:
    """With animations off, in a pane too narrow for its timer. Only an error also has unmarked text in the margin."""
    return any(
        line[:1].strip() and line.endswith("…") and not above
        for cell in turn
        if cell.mark != "■"
        for above, line in pairwise(cell.lines)
    )


def _is_loading(turn: list[Cell], footer: str) -> bool:
    """Of a footer with no line of status. One that is ready has that line, unless the user has turned it off."""
    if any(_MODEL_LOADING.search(cell.flat) for cell in turn):
        return True
    only_hints = "·" not in footer and ("\n" not in footer.strip() or "? for shortcuts" in footer)
    return only_hints and not any(cell.mark in ("•", "■", "⚠", "▸", " ") for cell in turn)


def _has_ended(turn: list[Cell]) -> bool:
    return any(cell.mark == "■" or (cell.mark in (" ", "▸") and cell.flat.startswith("Worked for")) for cell in turn)


def _at_rest(lines: Lines, turn: list[Cell], width: int, now: datetime) -> Reading:
    for cell in reversed(turn):
        if cell.mark == "■" or (not cell.mark and _is_red(lines, cell)):
            if _INTERRUPTED.match(cell.flat):
                return readings.INTERRUPTED
            return failed(cell.flat, "the last turn ended in an error cell", now)
        if cell.mark in ("•", ""):
            if _is_reply(lines, cell, turn):
                return readings.replied(cell.prose(width))
            if not _NOTICE.match(cell.flat):
                break
    return readings.READY


def _is_red(lines: Lines, cell: Cell) -> bool:
    """As the rest of an error is, whose mark has scrolled away. A reply is indented."""
    rows = range(cell.row, cell.row + len(cell.lines) - 1)
    last = next((row for row in reversed(rows) if lines.text[row].strip()), None)
    return last is not None and lines.text[last][0] != " " and lines.style(last, 0).fg == _RED


def _is_reply(lines: Lines, cell: Cell, turn: list[Cell]) -> bool:
    if not cell.mark:
        return _has_ended(turn) and "OpenAI Codex (v" not in cell.flat and not cell.flat.startswith(("▸", "└", "│"))
    return not _NOTICE.match(cell.flat) and not (_TOOL.match(cell.flat) and lines.style(cell.row, 2).bold)


def _without_box(lines: Lines, rows: list[str], screen: Screen, now: datetime) -> Reading:
    shown = [row for row in rows if row]
    if not shown:
        return readings.BLANK
    start, choices = menu(rows)
    if any(row[:1].strip() and row[0] not in "›↓↑" for row in rows[start:]):  # a prompt that begins "1. "
        start, choices = len(rows), ()
    hinted = any(_KEY_HINT.search(row) for row in shown[-2:]) and not screen.cursor_visible
    asks = "Action Required" in screen.title
    if not asks and not choices and _WORKING_TITLE.match(screen.title):
        return Reading("busy", "the title has a spinner, and the input box is hidden")
    if not asks and "T R A N S C R I P T" in shown[0]:
        return Reading("idle", "the transcript view is open, and the title shows no work")
    if asks or hinted or (choices and not screen.cursor_visible):
        top = _dialog_top(lines, rows, start)
        question = "\n".join(row.strip() for row in rows[top:start] if row)
        prompt, _ = _last_turn(lines, rows[:top], screen.width)
        return readings.asking(question, choices, prompt, _QUOTA_HEADING, now)
    if any(row.startswith(("To continue this session", "Token usage: total")) for row in shown[-4:]):
        return readings.QUIT
    if any(_LAUNCHED.search(row) for row in shown[-3:]):
        return readings.LAUNCHED
    return readings.UNRECOGNISED


def _dialog_top(lines: Lines, rows: list[str], end: int) -> int:
    """Its heading is the first bold line that stands apart, below the conversation's last mark."""
    after = max((row + 1 for row in range(end) if rows[row][:1].strip() and rows[row][0] != "↑"), default=0)
    apart = (row for row in range(after, end) if rows[row][2:3].strip() and (not row or not rows[row - 1]))
    return next((row for row in apart if lines.style(row, 2).bold), after)
