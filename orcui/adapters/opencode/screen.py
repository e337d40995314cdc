"""What OpenCode's screen means.

Prompts, tool output, errors, the input box and dialogs are all panels with a bar down their left side. The lowest is
the input box, with a footer under it, or the dialog that has taken its place. Replies stand between panels, and a
`▣` row closes each turn. Colours come from a theme, so they are only ever compared with each other.
"""

import re
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace
from rich.cells import set_cell_size

from orcui.adapters import readings
from orcui.adapters.api_errors import classify, failed
from orcui.adapters.cells import Cell, flatten, reached
from orcui.adapters.lines import Lines
from orcui.model.observation import Choice, Reading, Screen

_BAR = re.compile(" *┃")
_INDENT = 3  # from the bar to the text
_SIDEBAR = re.compile(r"  • OpenCode \S+$")
_SIDEBAR_WIDTH = 42
_PLACEHOLDER = re.compile(r"(Ask anything|Run a command)(…|\.\.\.)")
# In a narrow pane the words of a retry are drawn over the spinner.
_SPINNER = re.compile(r"[■⬝]|\[⋯\]")
_WORKING = re.compile(r"\[retry|retrying in|\besc (again to )?interrupt")
_AT_REST = re.compile(r"^[/~]|\b(commands|agents|shell mode)\b")
_MODAL = re.compile(r"\S {4,}esc(/enter)?( {2}|$)")
_DIALOG = re.compile(r"△ |⇆|↑↓|enter (confirm|submit|toggle)|esc (dismiss|cancel)")
_TURN_END = re.compile(r" {5}▣ ")
_TOOL = re.compile(r"[#$%←→◈⚙✗✓✱⟳↳~⠁-⣿] |[+-] Thought|Thinking:|.* view subagents$")
_REPORT_TAG = re.compile(r"^(DONE|BLOCKED)(?= t\d+:)", re.MULTILINE)  # drawn as a link, without its brackets
_OPTION = re.compile(r"(\d)\. (?!Type your own)(.*)")


class _Panel(NamedTuple):
    top: int
    bar: int  # its column
    text: list[str]


def read_screen(screen: Screen, now: datetime) -> Reading:
    lines = Lines(screen.screen)
    rows = [row.rstrip() for row in lines.text]
    width = screen.width
    if any(_SIDEBAR.search(row) for row in rows[-4:]):
        width = max(width - _SIDEBAR_WIDTH, 0)
        rows = [set_cell_size(row, width).rstrip() for row in rows]
    panels = _panels(rows)
    if not panels:
        if screen.alternate_on and any(rows):
            return Reading(why="there is no input box and no dialog")
        return Reading("starting", "it has drawn nothing yet")
    *above, last = panels
    below = rows[last.top + len(last.text) :]
    # Only the input box ends in a row of text, which names the agent and the model.
    if not last.text[-1] and not "".join(below[:1]).lstrip().startswith("╹"):
        return _dialog(lines, last, below)
    typed = _typed(last)
    focused = screen.cursor_visible and last.top < screen.cursor_y < last.top + len(last.text)
    at_start = (screen.cursor_x, screen.cursor_y) == (last.bar + _INDENT, last.top + 1)
    draft = "" if _PLACEHOLDER.match(typed) and (at_start or not focused) else typed
    if not (at_start if not draft else focused) and (title := next(filter(_MODAL.search, rows), None)):
        heading = re.split(" {3,}", title[: title.rindex("esc")].strip())[-1]
        return Reading("waiting", "a window lies over the input box", question=heading)
    turn = _ShownTurn(lines, rows[: last.top], above, last, width)
    footer = " ".join("\n".join(below).strip(" ╹▀\n").partition("\n\n")[0].split())
    if _SPINNER.search(footer) or _WORKING.search(footer):
        reading = _working(_SPINNER.sub(" ", footer), now)
    elif not _AT_REST.search(footer):
        reading = Reading(why="the footer shows neither work nor its usual hints")
    else:
        shell = last.text[-1].startswith("Shell") or "shell mode" in footer
        reading = turn.outcome(now, covered=bool(draft))
        empty = focused and at_start and not draft
        reading = replace(reading, accepts_text=empty and not shell and reading.state != "unknown")
    return replace(reading, draft=draft, last_prompt=turn.prompt)


def _panels(rows: list[str]) -> list[_Panel]:
    panels = []
    for end, group in groupby(enumerate(rows), lambda each: _bar_end(each[1])):
        if end:
            numbered = list(group)
            panels.append(_Panel(numbered[0][0], end - 1, [row[end:].removeprefix("  ") for _, row in numbered]))
    return panels


def _bar_end(row: str) -> int:
    """Zero also for a row of the menu of commands, which has a bar on both sides."""
    bar = _BAR.match(row)
    return bar.end() if bar and not (row.endswith("┃") and row[bar.end() : bar.end() + 2].strip()) else 0


def _typed(box: _Panel) -> str:
    gap = max((at for at, text in enumerate(box.text) if not text), default=len(box.text))
    return "\n".join(box.text[:gap]).strip()


def _working(words: str, now: datetime) -> Reading:
    """It retries for as long as it is left to, and says why after the spinner."""
    notice = " ".join(re.split(r"\[?retrying (?:in|att)|\besc\b", words)[0].split())
    if notice and classify(notice)[0] == "limited":
        return replace(failed(notice, "the footer shows a limit that is being retried", now), resumes_itself=True)
    return Reading("busy", "the footer shows its spinner")


def _dialog(lines: Lines, panel: _Panel, below: list[str]) -> Reading:
    filled = [(panel.top + at, text) for at, text in enumerate(panel.text) if text]
    if any(below) or not filled:
        return Reading(why="there is no input box under the conversation")
    if re.search(r"Parent.*Prev", filled[-1][1]):
        return Reading(why="it shows a subagent's conversation")
    if not any(_DIALOG.search(text) for _, text in filled):
        return Reading(why="the lowest panel is neither the input box nor a dialog")
    options = [option for _, text in filled if (option := _OPTION.match(text))]
    choices = tuple(Choice(option[2], (option[1],)) for option in options)
    end = len(filled) - 1
    if filled[0][1].startswith("△"):
        end = max((at for at, (_, text) in enumerate(filled) if re.match(" (Allow once|Confirm) ", text)), default=end)
        choices = _buttons(lines, *filled[end], panel.bar + _INDENT)
    question = "\n".join(text.strip() for _, text in filled[: end or 1])
    return Reading("waiting", "a dialog has taken the input box's place", question=question, choices=choices)


def _buttons(lines: Lines, row: int, text: str, column: int) -> tuple[Choice, ...]:
    """The chosen one is shaded unlike the gap before the first."""
    labels = list(re.finditer(r"[A-Z]\w+( \w+)?", text))
    gap = lines.style(row, column - 1).bg
    chosen = [at for at, label in enumerate(labels) if lines.style(row, column + label.start()).bg != gap]
    if len(chosen) != 1:
        return ()
    return tuple(reached(label[0], at - chosen[0], "Left", "Right") for at, label in enumerate(labels))


class _ShownTurn:
    """The newest prompt that is not queued, and what follows it."""

    def __init__(self, lines: Lines, rows: list[str], panels: list[_Panel], box: _Panel, width: int) -> None:
        self._lines, self._rows, self._width = lines, rows, width
        ends = [row for row, text in enumerate(rows) if _TURN_END.match(text)]
        self._end = ends[-1] if ends else None
        self._muted = lines.style(self._end, len(rows[self._end]) - 1).fg if self._end is not None else ()
        agents = {lines.style(box.top, box.bar).fg, *(lines.style(row, 5).fg for row in ends[-1:])}
        self.prompt: str | None = None
        self._after = 0
        self._last = panels[-1] if panels else None
        for panel in reversed(panels):
            words = flatten(panel.text)
            users = lines.style(panel.top, panel.bar).fg in agents and not self._is_muted(panel)
            if users and words and not words.endswith(" QUEUED") and not _TOOL.match(words):
                self.prompt, self._after = words, panel.top + len(panel.text)
                break

    def outcome(self, now: datetime, *, covered: bool) -> Reading:
        """The menu that a draft opens may cover the end of the turn."""
        why = "the input box is there, and the footer shows no work"
        if self._end is None or self._end < self._after:
            return (
                Reading(why="its last prompt has no turn yet") if self.prompt and not covered else Reading("idle", why)
            )
        closing, last = self._rows[self._end], self._last
        start = max(self._after, last.top + len(last.text) if last else 0)
        if not re.search(r" · \d[\d.hms ]*$", closing):
            notice = flatten(last.text) if last and self._is_muted(last) else ""
            if notice and not _TOOL.match(notice) and not any(self._rows[start : self._end]):
                return _failure(notice, now)
            return readings.CUT_OFF
        tools = (row + 1 for row in range(start, self._end) if self._is_tool(row))
        start = max(tools, default=start)
        text = "\n".join(row[5:] for row in self._rows[start : self._end]).strip("\n").split("\n")
        reply = _REPORT_TAG.sub(r"[\g<0>]", Cell(start, "", text).prose(self._width - 6))
        return Reading("idle", why, last_reply=reply or None)

    def _is_muted(self, panel: _Panel) -> bool:
        row = next((panel.top + at for at, text in enumerate(panel.text) if text), panel.top)
        return self._lines.style(row, panel.bar + _INDENT).fg == self._muted

    def _is_tool(self, row: int) -> bool:
        """A reply may begin a row with a tool's sign, but not in the muted colour."""
        text = self._rows[row].strip()
        if _TURN_END.match(self._rows[row]) or re.match(r"[+-] Thought", text):
            return True
        return bool(_TOOL.match(text)) and self._lines.style(row, len(self._rows[row]) - 1).fg == self._muted


def _failure(notice: str, now: datetime) -> Reading:
    """It retries what may pass, so an error that ended the turn will come again."""
    reading = failed(notice, "the last turn ended in an error", now)
    return replace(reading, fault="rejected") if reading.state == "error" and reading.fault == "passing" else reading
