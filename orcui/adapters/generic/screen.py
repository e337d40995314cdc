"""Reading a screen by the user's patterns."""

import re
from typing import NamedTuple

from orcui.adapters.lines import Lines
from orcui.model.observation import Reading, Screen, Seen
from orcui.model.settings import Patterns

TITLES: dict[Seen, str] = {"busy": "orcui: a run is going", "idle": "orcui: between runs"}
_BOTTOM_ROWS = 10
_ANSWER = re.compile(r"\W*(y|n|yes|no|\d)\s*", re.IGNORECASE)
_WORD = re.compile(r"\w")
_FRAME = " >:❯›│┃"


class _MatchedPrompt(NamedTuple):
    row: int
    sign: str  # the row up to where typing begins
    draft: str


def read_script(screen: Screen, patterns: Patterns) -> Reading:
    """The recorder says in the pane's title whether a run is going."""
    reading = read_prompt(screen, patterns)
    state = next((state for state, title in TITLES.items() if title == screen.title), None)
    return Reading(state, f"the script is {state}") if state and reading.state != "waiting" else reading


def read_prompt(screen: Screen, patterns: Patterns) -> Reading:
    if not (patterns.idle or patterns.busy or patterns.waiting):
        return Reading(why="it has no patterns, so it is watched for life only")
    rows = "\n".join(row.rstrip() for row in Lines(screen.screen).text).rstrip().split("\n")
    prompt = _prompt(rows, screen, patterns.idle) if patterns.idle else None
    # In a program that only prints lines, what stands above its prompt may be history.
    scrolls = prompt is not None and prompt.row == len(rows) - 1 and not screen.alternate_on
    for row, rest in _matches(rows, screen, patterns.waiting):
        if not (scrolls and row < len(rows) - 1 and _ANSWER.fullmatch(rest)):
            return Reading("waiting", "the waiting pattern matches", question="\n".join(rows[row:]).strip())
    for row, _ in _matches(rows, screen, patterns.busy):
        if not (scrolls and _WORD.search("".join(rows[row + 1 : -1]))):
            return Reading("busy", "the busy pattern matches", last_prompt=_exchange(rows, "", screen)[0])
    if not prompt:
        return Reading(why="no pattern matches at the cursor or at the bottom of the screen")
    told, reply = _exchange(rows[: prompt.row], prompt.sign, screen)
    return Reading("idle", "the idle pattern matches", not prompt.draft, prompt.draft, told, reply)


def _matches(rows: list[str], screen: Screen, pattern: str | None) -> list[tuple[int, str]]:
    """The row in which each match ends, with the rest of that row. The lowest comes first."""
    if not pattern:
        return []
    top = max(len(rows) - _BOTTOM_ROWS, 0)
    # tmux drops the spaces between a prompt and the cursor, and a pattern may be written with or without them.
    padded = [row.ljust(screen.cursor_x) if at == screen.cursor_y else row for at, row in enumerate(rows)]
    found = set()
    for text in ("\n".join(rows[top:]), "\n".join(padded[top:])):
        for match in re.finditer(pattern, text, re.MULTILINE):
            if words := match[0].rstrip():
                end = match.start() + len(words)
                found.add((top + text.count("\n", 0, end), text[end:].partition("\n")[0].rstrip()))
    return sorted(found, key=lambda each: (-each[0], -len(each[1])))


def _prompt(rows: list[str], screen: Screen, idle: str) -> _MatchedPrompt | None:
    cursor = screen.cursor_y if screen.cursor_visible and 0 <= screen.cursor_y < len(rows) else None
    if cursor is not None:
        first = cursor
        while first and len(rows[first - 1]) >= screen.width:
            first -= 1
        line = "".join(rows[first : cursor + 1]).ljust(screen.cursor_x)
        # The pattern describes an empty prompt, so it is tried on each beginning of the line.
        for end in range(1, min(len(line), screen.width) + 1):
            if re.search(idle, line[:end]):
                return _MatchedPrompt(first, line[:end].strip(), line[end:].strip(_FRAME))
    for row, rest in _matches(rows, screen, idle)[:1]:
        if cursor is not None:
            if row >= cursor:  # a footer, under an input line
                return _MatchedPrompt(cursor, "", rows[cursor].strip(_FRAME))
        elif not _WORD.search(rest) and (row == len(rows) - 1 or not screen.cursor_visible):
            return _MatchedPrompt(row, "", "")
    return None


def _exchange(rows: list[str], sign: str, screen: Screen) -> tuple[str | None, str | None]:
    """The last message in these rows, and what was printed after it."""
    lines = [""]
    for above, row in zip(["", *rows], rows, strict=False):
        if len(above) >= screen.width - 1:
            lines[-1] += " " * (screen.width - len(above)) + row
        else:
            lines.append(row)
    for at in reversed(range(len(lines))):
        if lines[at].startswith(f"{sign} ") if sign else "[orcui m" in lines[at]:
            return lines[at].removeprefix(sign).strip(), "\n".join(lines[at + 1 :]).strip() or None
    # The message has scrolled away, and the first line may be the end of it.
    return None, "\n".join(lines[2:]).strip() or None if len(rows) >= screen.height - 1 else None
