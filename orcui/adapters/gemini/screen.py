"""What Gemini CLI's screen means.

From the top: the conversation, as cells with a mark in column 0; a status row; a rule; the mode; the input box, which
stays while it is busy; and a footer. A dialog is a framed box in place of all that follows the conversation.
"""

import re
from datetime import datetime

from msgspec.structs import replace

from orcui.adapters import readings
from orcui.adapters.api_errors import failed
from orcui.adapters.cells import Cell, cells, flatten, menu
from orcui.adapters.reset_times import reset_time
from orcui.model.observation import Reading, Screen
from orcui.model.text import plain

_RULE = re.compile(r"─{8}")
_SHADING = re.compile(r"[▄▀]{8,}")  # the edges of a prompt, in true colour
_LOGO = re.compile("[▝▜▄▗▟]")
_SCROLL_BAR = re.compile(r" *[█▄▀]$")
_BOX_MARK = re.compile(r" ([>*!]|\(r:\))(?: |$)")
_PLACEHOLDER = re.compile(r" {2,3}(Type your (message|shell)|Press '(Esc|i)' for)")
_MODE_ROWS = 5  # between the rule and the input box, in a narrow pane
_TOAST = re.compile(r"Press (Ctrl|Esc)")
_HEAD = re.compile(
    r"[✦ℹ✕⚠⠁-⣿] +|[╭│╰─]| ?> | \* | [╭│╰]|  (?=[✓✗⊷⊶] {2}|[x?o-] {2}[A-Z]|Queued \(press)| (?=\S)| {8,}(?=\? for sh)"
    rf"|(?={_TOAST.pattern})"
)
# In a narrow pane, a hint or a tip is drawn over the spinner.
_STATUS = re.compile(
    r"[⠁-⣿] | [^\w\s!-~─-▟] | ! Shell awaiting|\? for shortcuts\S|Tip: | ?\S.*\(esc to cancel, \d|\S Compressing chat"
)
_LOADING = re.compile(r"Resuming session|Initializing|Connecting to MCP|Waiting for auth")
_COOLING = re.compile(r"Rate limit reached|Cooling down")
_QUOTA = re.compile(r"Usage limit reached|You have (reached|exhausted) your|Your .*credits")
_OVERFLOW = re.compile(r"Sending this message .*exceed")
_KEY_HINT = re.compile(r"\b(Enter|Esc)\b")
_LAUNCHED = re.compile(r"Gemini CLI v\d|[$%#>] .*\bgemini\b|Tips for getting started")
_STARTED = re.compile(r"(\S.*)?[$%#>❯] .*\bgemini\b|.*Gemini CLI is restarting")
_CONTEXT = re.compile(r"\d+ (\S+\.md|context) files?|\d+ skills?")  # known only once it has initialised
_READY, _WORKING, _ASKING = "◇", ("✦", "⏲"), "✋"


def read_screen(screen: Screen, now: datetime) -> Reading:
    rows = ["" if _SHADING.match(row) else row.rstrip() for row in plain(screen.screen).split("\n")]
    if screen.alternate_on:
        rows = [_SCROLL_BAR.sub("", row) for row in rows]
    box = _find_box(rows, screen)
    if not box:
        return _without_box(rows, screen, now)
    end, row, mark = box
    prompt, turn = _last_turn(rows[:end], screen.width)
    draft = _draft(rows[row][mark.end() :], rows[row + 1 :])
    reading = _in_progress(rows[:end], turn, screen, now)
    if not reading and not draft and _is_initialising(rows, end, row, screen):
        reading = Reading("starting", "the input box is drawn, but neither the header nor a conversation is yet")
    if not reading:
        footer = "\n".join(rows[row:])
        takes_keys = "NORMAL]" in footer or "for INSERT mode" in footer or any("(Focused)" in c.flat for c in turn[-9:])
        # A toast covers the status row, and the user can turn off the title's part in telling the state.
        covered = not screen.title.startswith(_READY) and any(_TOAST.match(cell.flat) for cell in turn[-6:])
        accepts = mark[1] in (">", "*") and not draft and not takes_keys and not covered
        reading = replace(_at_rest(turn, screen.width, now), accepts_text=accepts)
    background = any("Background process" in text for text in rows[end:row])
    return replace(reading, draft=draft, last_prompt=prompt, background=background)


def _find_box(rows: list[str], screen: Screen) -> tuple[int, int, re.Match[str]] | None:
    """Where the conversation ends, and the row and mark of the input box. Past prompts have the same mark."""
    for row in range(len(rows) - 1, -1, -1):
        if mark := _BOX_MARK.match(rows[row]):
            rule = next((at for at in range(max(row - _MODE_ROWS, 0), row) if _RULE.match(rows[at])), None)
            if rule is not None and not any(text[:1] in ("✦", "ℹ", "✕") for text in rows[rule:row]):
                return rule, row, mark
            # The user can hide everything around the box, and menus can open above it.
            typing = screen.cursor_y >= row and screen.cursor_x > 2 and not screen.title.startswith(_WORKING)
            return (row, row, mark) if typing or _PLACEHOLDER.match(rows[row], mark.end()) else None
        if rows[row].lstrip().startswith("╰") or (rows[row][:1].strip() and not _RULE.match(rows[row])):
            break
    return None


def _is_initialising(rows: list[str], end: int, box: int, screen: Screen) -> bool:
    """The box comes first. Until the rest does, a paste may be taken as keystrokes, or be lost to a resumed history."""
    if any(_CONTEXT.search(row) for row in rows[end:box]):
        return False
    drawn = [cell for cell in cells(rows[:end], _HEAD) if cell.mark != "⚠" and cell.flat not in ("", "? for shortcuts")]
    if not drawn:  # or it has all scrolled out of a short pane
        return screen.alternate_on or not any(rows[-2:])
    last = [line for line in drawn[-1].lines if line][-1]
    return bool(_STARTED.match(last)) and drawn[-1].mark != ">"


def _draft(first: str, below: list[str]) -> str:
    if _PLACEHOLDER.match(first):
        return ""
    end = next((at for at, row in enumerate(below) if row[:3].strip()), len(below))
    return "\n".join([first, *(row[3:] for row in below[:end])]).strip()


def _last_turn(rows: list[str], width: int) -> tuple[str | None, list[Cell]]:
    """The newest prompt, and the cells after it."""
    found = cells(rows, _HEAD)
    for index in range(len(found) - 1, -1, -1):
        cell = found[index]
        if cell.mark in (">", "*"):
            lines = [cell.lines[0], *(line.removeprefix(" ") for line in cell.lines[1:])]
            prompt = None if cell.flat.startswith("/") else cell._replace(lines=lines).prose(width - 2)
            return prompt, found[index + 1 :]
    return None, found


def _in_progress(rows: list[str], turn: list[Cell], screen: Screen, now: datetime) -> Reading | None:
    unanswered = max(min(turn[0].row if turn else len(rows), len(rows) - 6), 0)
    said = max((cell.row + 1 for cell in turn if cell.mark in ("✦", "╰")), default=unanswered)
    # The conversation's own text is indented further, so it cannot pass for the status row.
    at = next((row for row in reversed(range(len(rows))[min(said, len(rows) - 1) :]) if _is_status(rows[row])), None)
    status = "" if at is None else flatten(rows[at:])
    if screen.title.startswith(_ASKING):
        return Reading("waiting", "the title says that action is required")
    if _COOLING.search(status):
        notice = "Rate limit reached. " + status[status.find("Cooling down") :].partition(" (")[0]
        why = "the status row says that it will retry after a rate limit"
        return Reading("limited", why, notice=notice, resets_at=reset_time(notice, now), resumes_itself=True)
    if screen.title.startswith(_WORKING):
        return Reading("busy", "the title says that it is working")
    if _LOADING.search(status) and "esc to" not in status:
        return Reading("starting", "the status row says that it is still loading")
    if status:
        return Reading("busy", "a spinner is above the input box")
    if any(cell.mark == " " and cell.flat.startswith("Queued (press") for cell in turn):
        return Reading("busy", "a message is queued")
    return None


def _is_status(row: str) -> bool:
    return bool(_STATUS.match(row)) and row.lstrip()[0] not in "✦ℹ✕⚠│>"


def _at_rest(turn: list[Cell], width: int, now: datetime) -> Reading:
    for cell in reversed(turn):
        if cell.mark == "✕" and cell.flat.startswith("[API Error"):
            return failed(cell.flat, "the last turn ended in an API error", now)
        if cell.mark == "ℹ" and _OVERFLOW.match(cell.flat):
            return Reading("error", "it refused the message as too long", notice=cell.flat, fault="context")
        if cell.mark == "ℹ" and cell.flat.startswith(("Request cancelled", "User cancelled")):
            return readings.INTERRUPTED
        if not cell.mark and any(each.flat.startswith("This request failed") for each in turn[1:2]):
            return failed(cell.flat, "the last turn ended in an error whose start has scrolled away", now)
        if cell.mark == "✦" or (not cell.mark and all(not line[:2].strip() for line in cell.lines)):
            if cell.flat.startswith(("Chat history compress", "Compression was", "Nothing to compress")):
                break
            if not cell.mark and (_LOGO.search(cell.flat) or any(each.mark == "⚠" for each in turn)):
                break
            return readings.replied(cell.prose(width))
        if cell.mark == "╰" or (cell.mark == " " and cell.flat[:2] in ("✓ ", "✗ ", "x ", "- ")):
            break
    return readings.READY


def _without_box(rows: list[str], screen: Screen, now: datetime) -> Reading:
    shown = [row for row in rows if row]
    if not shown:
        return readings.BLANK
    if any("To resume this session" in row or "Agent powering down" in row for row in shown[-4:]):
        return readings.QUIT
    top, inside, below = _last_frame(rows)
    if any("is restarting" in row for row in below):
        return Reading("starting", "it is starting again after a dialog")
    start, choices = menu(inside)
    prompt, _ = _last_turn(rows[:top], screen.width)
    framed = len(below) <= 2 and not any(row[0] != " " or _is_status(row) for row in below)
    # A running tool is framed too, and is last while the screen is half drawn. Its first row has its state.
    tool = bool(inside) and bool(re.match(r"[✓✗⊷⊶xo⠁-⣿-] {2}", inside[0]))
    hinted = any(_KEY_HINT.search(row) for row in inside[-6:])
    if screen.title.startswith(_ASKING) or (framed and not tool and (choices or hinted)):
        question = "\n".join(text for row in inside[:start] if (text := row.strip("│╭╮╰╯─ ")))
        return readings.asking(question, choices, prompt, _QUOTA, now)
    if heading := next((row.strip() for row in shown if row.startswith(" Chat Sessions (")), None):  # it has no frame
        return Reading("waiting", "the list of sessions is open", question=heading.split("  ")[0])
    if reading_so_far := _in_progress(rows, _last_turn(rows, screen.width)[1], screen, now):
        return replace(reading_so_far, last_prompt=prompt)
    if not prompt and any(_LAUNCHED.search(row) for row in shown):
        return readings.LAUNCHED
    return readings.UNRECOGNISED


def _last_frame(rows: list[str]) -> tuple[int, list[str], list[str]]:
    """The row where the last framed box begins, what is in it, and what is written below it."""
    bottom = next((row for row in range(len(rows) - 1, -1, -1) if "╰" in rows[row][:2]), None)
    if bottom is None:
        return len(rows), [], []
    top = bottom
    while top and "│" in rows[top - 1][:2]:
        top -= 1
    inside = [row.strip().removeprefix("│ ").removesuffix("│").rstrip() for row in rows[top:bottom]]
    return max(top - 1, 0), inside, [row for row in rows[bottom + 1 :] if row]
