"""What Claude Code's screen means. `layout` describes its regions."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from orcui.adapters import readings
from orcui.adapters.cells import flatten
from orcui.adapters.claude.dialogs import ShownDialog, dialog_above_box, dialog_at_foot
from orcui.adapters.claude.failures import Failure, classify, could_be_a_reply, failed
from orcui.adapters.claude.layout import (
    Block,
    Box,
    blocks_above,
    find_box,
    is_colourless,
    is_grey,
    margin_above,
)
from orcui.adapters.lines import Lines
from orcui.model.observation import Reading, Screen

_SPINNERS = frozenset("·✢✳*✶✻✽")
_REPLIES = frozenset("●⏺")  # the second on macOS
_DONE = re.compile(r"\S+ for \d+[dhms]\b")
_WAITS_FOR_AGENTS = re.compile(r"Waiting for \d+ ")
_AGENT_LIST = re.compile(r"^[ ❯]+[●⏺◯] main(  .*)?$", re.MULTILINE)  # its first row; the others may be cut off
_BUSY_HINT = re.compile(r"· esc to interrupt|^ +esc to interrupt|^  [⏸⏵].* · esc[ a-z]*…", re.MULTILINE)
# While a turn runs, the offer to interrupt comes before these, or takes their place.
_LATER_HINT = re.compile(r"\? for shortcuts|^  [⏸⏵].* · (\? |← |↓ |ctrl\+t)", re.MULTILINE)
_BACKGROUND = re.compile(r"· \d+ (shell|monitor|background task)")
_RESUMING = re.compile(r"continuing (automatically|shortly)", re.IGNORECASE)  # before the reset, and after it
_FOOTER_LIMIT = re.compile(r"^  (?:⚠ )?((?:Your u|U)sage limit (?:reached|has reset).*(?:\n    .*)*)", re.MULTILINE)
_LIMIT_NEAR = re.compile(r"Approaching your \d+-hour usage limit")
_TRANSCRIPT_VIEW = re.compile(r"(?:(.*?) · )?Showing det")
_SCROLLED_BACK = re.compile(r"(Jump to bottom|\d+ new messages?).*↓")
_COMMAND = re.compile(r"/[\w:-]+( |$)")
_LAUNCH = re.compile(r"Claude Code v\d|[$%#>] (\S*/)?claude\b")
_NO_BLOCK = Block(0, "", [""])
_RETRY_HINTS = {"Send a message to try": Failure("error", "passing"), "Once fixed": Failure("error", "rejected")}


def read_screen(screen: Screen, now: datetime) -> Reading:
    lines = Lines(screen.screen)
    box = find_box(lines, screen)
    return _with_box(lines, box, screen, now) if box else _without_box(lines, screen, now)


def _without_box(lines: Lines, screen: Screen, now: datetime) -> Reading:
    rows = lines.text
    rule = margin_above(rows, len(rows))
    if rule >= 0 and rows[rule].startswith("─"):
        if view := _TRANSCRIPT_VIEW.match(flatten(rows[rule + 1 :])):
            if view[1] is None:
                return _in_transcript_view(next(blocks_above(rows, rule), _NO_BLOCK))
            return Reading("busy" if "working" in view[1] else "waiting", f"the transcript view says '{view[1]}'")
        if rule > 1 and rows[rule - 1].startswith("❯") and rows[rule - 2].startswith("─"):
            return Reading("unknown", "the input box belongs to another view, such as the list of sessions")
    if dialog := dialog_at_foot(rows):
        return _at_dialog(lines, dialog, screen, now)
    shown = [row for row in rows if row.strip()]
    if not shown:
        return readings.BLANK
    if _LAUNCH.search(flatten(shown[-3:])):
        return readings.LAUNCHED
    return readings.UNRECOGNISED


def _in_transcript_view(last: Block) -> Reading:
    """Its footer names a running turn, but not a running subagent."""
    if _is_done(last) or _has_outcome(last) or "Claude Code v" in last.flat:
        return Reading("idle", "the transcript view is open, and its last turn has ended")
    if last.mark in _SPINNERS:
        return Reading("busy", "the transcript view is open, and its last turn has not ended")
    return Reading("unknown", "the transcript view is open, and does not show how the last turn ended")


def _at_dialog(lines: Lines, dialog: ShownDialog, screen: Screen, now: datetime) -> Reading:
    reading = Reading("waiting", "a dialog is up")
    if dialog.about_quota:
        last = next(blocks_above(lines.text, dialog.top), None)
        notice = _notice(last) if last else ""
        if not classify(notice):
            notice = flatten([choice.label for choice in dialog.choices])
        reading = failed(notice, Failure("limited", None), "a menu asks what to do about a usage limit", now)
    prompt = _last_prompt(lines, dialog.top, screen.width)
    return replace(reading, question=dialog.question, choices=dialog.choices, last_prompt=prompt)


def _with_box(lines: Lines, box: Box, screen: Screen, now: datetime) -> Reading:
    rows = lines.text
    if dialog := dialog_above_box(rows, box.top):
        return replace(_at_dialog(lines, dialog, screen, now), draft=box.draft, held_back=bool(box.draft))
    end = box.top - 1 if box.top > 0 and rows[box.top - 1][:1] in " " else box.top  # without the row for notices
    footer = "\n".join(rows[box.bottom + 1 :])
    # Scrolled back, the conversation on show is not the newest.
    if any("↓" in row and _SCROLLED_BACK.search(row) for row in rows[max(end - 2, 0) : box.top]):
        end = 0
    last = next(blocks_above(rows, end), _NO_BLOCK)
    if why := _why_busy(lines, box, last, footer):
        reading = Reading("busy", why)
    elif not box.mark and not last.flat:
        reading = Reading("unknown", "a draft fills the screen, and hides whether a turn runs")
    else:
        reading = _failure(box, _outcome(lines, last), footer, now) or _at_rest(rows, end, last, screen.width)
    # Only around the box, which is redrawn: in the conversation it would outlast the limit.
    if reading.state == "idle" and (
        near := _LIMIT_NEAR.search("\n".join([*rows[max(end, box.top - 1) : box.top], footer]))
    ):
        reading = replace(reading, notice=near[0])
    to_subagent = box.placeholder.startswith("Message @") or "◯ main" in footer
    return replace(
        reading,
        accepts_text=box.mark == "❯" and box.focused and not (box.draft or to_subagent),
        draft=box.draft,
        last_prompt=_last_prompt(lines, end, screen.width),
        background=bool(_BACKGROUND.search(footer) or (_is_done(last) and "still running" in last.flat)),
    )


def _why_busy(lines: Lines, box: Box, last: Block, footer: str) -> str:
    if box.greyed:
        return "the input box's mark is grey, as it is while a turn runs"
    if _BUSY_HINT.search(footer):
        return "the footer offers to interrupt"
    if last.mark in _SPINNERS and not _is_done(last):
        waits = _WAITS_FOR_AGENTS.match(last.flat)
        return "it is waiting for background agents" if waits else "a spinner is above the input box"
    if " main" in footer and _AGENT_LIST.search(footer):
        return "the footer lists a running subagent"
    # Where the mark can tell nothing, a turn runs until something shows that it has ended.
    unended = last.mark in (*_REPLIES, "❯", "") and last.flat and not _has_outcome(last)
    unended = unended or last.result.startswith("Running…")
    if not unended or _LATER_HINT.search(footer) or "Claude Code v" in last.flat:
        return ""
    mute = box.mark != "❯" or is_colourless(lines, box.bottom)
    return "the last turn shows no end" if mute else ""


def _outcome(lines: Lines, last: Block) -> Block:
    """The block that tells how the last turn ended. Some versions mark a failed turn as done too."""
    if not _is_done(last):
        return _past_notices(lines, _as_notice(lines, last))
    block = _past_notices(lines, _as_notice(lines, next(blocks_above(lines.text, last.row), _NO_BLOCK)))
    if not classify(notice := _notice(block)):
        return last
    own = _has_own_result(lines, block) if block.result else block.mark == "∷" and not could_be_a_reply(notice)
    return block if own else last


def _as_notice(lines: Lines, block: Block) -> Block:
    """Some versions give their own words a reply's mark, but colour the words as they do the mark."""
    if block.mark not in _REPLIES:
        return block
    colour = lines.style(block.row, 0).fg
    own = lines.style(block.row, 2).fg == colour if colour is not None else classify(block.flat) and " · " in block.flat
    return block._replace(mark="∷") if own else block


def _has_own_result(lines: Lines, block: Block) -> bool:
    """And not a tool's output, or a reply that quotes one."""
    hooks = [at for at, line in enumerate(block.lines) if line.startswith("⎿")]
    style = lines.style(block.row + hooks[-1], 5) if hooks else None
    return style is not None and (block.mark == "❯" or (style.fg is not None and not is_grey(style)))


def _past_notices(lines: Lines, last: Block) -> Block:
    """A limit still holds under the CLI's remarks on it, such as that it will not continue by itself."""
    if last.mark == "∷" and not _has_outcome(last):
        for block in (_as_notice(lines, each) for each in blocks_above(lines.text, last.row)):
            if (failure := classify(_notice(block))) and failure.state == "limited":
                return block
            if block.mark != "∷":
                break
    return last


def _failure(box: Box, last: Block, footer: str, now: datetime) -> Reading | None:
    if limit := _FOOTER_LIMIT.search(footer):
        notice = flatten([limit[1]])
        reading = failed(notice, Failure("limited", None), "the footer shows a usage limit", now)
        return replace(reading, resumes_itself=bool(_RESUMING.search(notice)))
    notice = _notice(last)
    if failure := classify(notice):
        return failed(notice, failure, "the last turn ended in a failure notice", now)
    for hint, failure in _RETRY_HINTS.items():
        if box.placeholder.startswith(hint) and not _is_done(last):
            return failed(notice or box.placeholder, failure, "the input box says that the last turn failed", now)
    return None


def _at_rest(rows: Sequence[str], end: int, last: Block, width: int) -> Reading:
    if _notice(last).startswith("Interrupted"):
        return readings.INTERRUPTED
    if any(line.startswith("❯ /") for line in last.lines):
        return Reading("idle", "the list of commands covers the conversation, and the input box's mark is not grey")
    # Notices, such as a survey, may follow the line that ends a turn.
    for block in islice(blocks_above(rows, end), 3):
        if _is_done(block):
            return Reading("idle", "the last turn is marked as done", last_reply=_reply_above(rows, block.row, width))
        if block.mark in ("❯", "!"):
            break
    # A setting turns that line off.
    reply = _reply_above(rows, end, width) if last.mark in _REPLIES and not _after_command(rows, end) else None
    return Reading("idle", "the input box is up, and its mark is not grey", last_reply=reply)


def _after_command(rows: Sequence[str], end: int) -> bool:
    return next((bool(_COMMAND.match(block.flat)) for block in blocks_above(rows, end) if block.mark == "❯"), False)


def _is_done(block: Block) -> bool:
    return block.mark in _SPINNERS and bool(_DONE.match(block.flat))


def _notice(block: Block) -> str:
    return block.result or (block.flat if block.mark in ("∷", "") else "")


def _has_outcome(block: Block) -> bool:
    notice = _notice(block)
    return notice.startswith("Interrupted") or bool(classify(notice)) or bool(_COMMAND.match(block.flat) and notice)


def _reply_above(rows: Sequence[str], end: int, width: int) -> str | None:
    for block in blocks_above(rows, end):
        if block.mark == "∷":
            # The CLI draws a reply that begins like an error as one.
            if classify(block.flat):
                return block.flat
        elif block.mark in (*_REPLIES, "") and not block.result:
            return block.prose(width) or None
        else:
            break
    return None


def _last_prompt(lines: Lines, end: int, width: int) -> str | None:
    rows = lines.text
    for row in range(end - 1, -1, -1):
        if not rows[row].startswith("❯ ") or _COMMAND.match(rows[row], 2):
            continue
        after = next((below for below in range(row + 1, end) if rows[below][:1] not in " "), end)
        block = next(blocks_above(rows, after))
        style = lines.style(row, 2)
        if is_grey(style) or block.result.startswith("Queued"):
            continue
        # Tool summaries are indented under it too, but lack its background.
        paragraphs = [at for at in range(2, len(block.lines)) if block.lines[at] and not block.lines[at - 1]]
        while paragraphs and lines.style(row + paragraphs[-1], 2).bg != style.bg:
            del block.lines[paragraphs.pop() :]
        return block.prose(width).partition("⎿")[0].strip()
    return None
