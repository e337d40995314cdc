"""The loop's pane, as it is drawn and as it is read.

Only the loop writes in the margin. Its last cell is the status, so no output of a run can pass for one.
"""

import re
import shutil
import sys
import textwrap
from collections import deque
from datetime import datetime
from typing import get_args

from orcui.adapters.cells import cells
from orcui.adapters.lines import Lines
from orcui.adapters.reset_times import reset_time
from orcui.model.bounds import REPLY_CHARS
from orcui.model.observation import Fault, Reading, Screen, Seen
from orcui.model.text import clip, plain

PROMPT, REPLY, ASIDE, _STATUS = "›●·■"
INTERRUPTED = "the run was interrupted"
_HEAD = re.compile(f"[{PROMPT}{REPLY}{ASIDE}{_STATUS}](?: |$)")
_STATES: tuple[Seen, ...] = ("idle", "busy", "limited", "error")
_FAULTS: tuple[Fault, ...] = get_args(Fault)
_WORDS = re.compile(rf"loop ({'|'.join(_STATES)})(?: \((\w+)\))?(?:: (.*))?")


class Display:
    def __init__(self) -> None:
        self._mark = ""
        self._waiting: deque[tuple[str, str]] = deque()
        self._waiting_chars = 0

    def show(self, mark: str, text: str) -> None:
        self.add(mark, text)
        self.draw()

    def add(self, mark: str, text: str) -> None:
        """For the next `draw`. Of more than anyone could read by then, only the end is kept."""
        self._waiting.append((mark, text := clip(text, REPLY_CHARS)))
        self._waiting_chars += len(text) + 1
        while self._waiting_chars > 2 * REPLY_CHARS:
            self._waiting_chars -= len(self._waiting.popleft()[1]) + 1

    def draw(self) -> bool:
        """Above the busy status, which is drawn again. Returns whether there was anything."""
        width = _width()
        cells = [self._cell(mark, text, width) for mark, text in self._waiting]
        self._waiting.clear()
        self._waiting_chars = 0
        if cells:
            self._write("\n".join([*cells, f"{_STATUS} loop busy"]))
        return bool(cells)

    def rest(self, state: Seen, fault: Fault | None = None, notice: str = "") -> None:
        words = f"loop {state}{f' ({fault})' if fault else ''}{f': {notice}' if notice else ''}"
        self._write(f"{self._cell(_STATUS, words, _width())}\n")

    def busy(self) -> None:
        self._write(f"{_STATUS} loop busy")

    def _cell(self, mark: str, text: str, width: int) -> str:
        rows = [row for line in plain(text).expandtabs().split("\n") for row in _wrapped(line.rstrip(), width)]
        head = " " if mark == self._mark == REPLY else mark
        self._mark = mark
        return f"{head} " + "\n  ".join(rows)

    def _write(self, text: str) -> None:
        sys.stdout.write(f"\r\x1b[K{text}")
        sys.stdout.flush()


def _width() -> int:
    return max(shutil.get_terminal_size().columns - 3, 16)


def _wrapped(line: str, width: int) -> list[str]:
    return [line] if len(line) <= width else textwrap.wrap(line, width, break_on_hyphens=False)


def read_screen(screen: Screen, now: datetime) -> Reading:
    drawn = cells([row.rstrip() for row in Lines(screen.screen).text], _HEAD)
    last = drawn[-1] if drawn else None
    words = _WORDS.fullmatch(last.flat) if last and last.mark == _STATUS else None
    # Whatever follows in the margin, such as a shell's prompt, is not the loop's.
    if not (last and words) or any(line[:1].strip() for line in last.lines[1:]):
        return Reading(why="the loop's status is not the last thing on the screen")
    state = next(each for each in _STATES if each == words[1])
    prompt = reply = None
    for cell in drawn:
        if cell.mark == PROMPT:
            prompt, reply = cell.flat, None
        elif cell.mark == REPLY:
            reply = cell.prose(screen.width)
    notice = (words[3] or "") if state in ("limited", "error") else ""
    return Reading(
        state,
        f"the loop's status says {state}",
        last_prompt=prompt,
        last_reply=reply,
        interrupted=words[3] == INTERRUPTED,
        notice=notice,
        resets_at=reset_time(notice, now) if state == "limited" else None,
        fault=next((each for each in _FAULTS if each == words[2]), None),
    )
