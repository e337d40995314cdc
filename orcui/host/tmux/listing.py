"""What tmux is asked about its panes, and reading its answers.

After a script's own output, it may print what `.tmux.conf` displayed or got wrong.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from orcui.model.observation import Screen

PLACE_FORMAT = "#{pane_id}\t#{pane_pid}\t#{automatic-rename}\t#{@orcui}\t#{session_name}\t#{window_name}"
_PLACE_ROW = re.compile(r"^(%\d+)\t(\d+)\t(\w*)\t(.*?)\t(.*?)\t(.*)", re.MULTILINE)
PANE_FORMAT = (
    "#{pane_id} #{pane_pid} #{pane_dead}#{pane_dead_status} #{window_activity} #{pane_width}x#{pane_height} #{@orcui}"
)
_VIEW = (
    "#{pane_id} #{pane_width} #{pane_height} #{alternate_on} #{cursor_x} #{cursor_y} #{cursor_flag} "
    "#{@orcui} #{pane_current_command}\t#{pane_title}"
)


class Pane(NamedTuple):
    id: str
    pid: int
    dead: bool
    exit_status: str  # empty while it lives, and after a signal
    activity: int  # the second in which its window last had output
    size: str
    tag: str


class Place(NamedTuple):
    pane: str
    pid: int
    tag: str
    session: str
    window: str
    named: bool = True  # its window, by the user


def panes_in(output: str) -> list[Pane]:
    rows = (row.split(" ", 5) for row in output.splitlines())
    return [Pane(id, int(pid), end[0] == "1", end[1:], int(at), size, tag) for id, pid, end, at, size, tag in rows]


def places_in(output: str) -> list[Place]:
    """A window that is linked into several sessions is listed once."""
    rows = _PLACE_ROW.findall(output)
    found = {id: Place(id, int(pid), tag, session, window, auto != "1") for id, pid, auto, tag, session, window in rows}
    return list(found.values())


def capturing(panes: Iterable[str], nonce: str, history: int = 0) -> list[str]:
    start = f" -S -{history}" if history else ""
    return [f"capture-pane -ep -t '{id}'{start}\ndisplay -p -t '{id}' '{nonce}{_VIEW}'" for id in panes]


def screens_in(output: str, nonce: str, tag: str | None = None) -> dict[str, Screen]:
    screens = {}
    text, *parts = output.split(nonce)
    for part in parts:
        facts, _, following = part.partition("\n")
        if text and facts.startswith("%"):
            id, width, height, alternate, x, y, cursor, borne, names = facts.split(" ", 8)
            command, _, title = names.partition("\t")
            view = (title, command, alternate == "1", int(x), int(y), cursor == "1")
            if tag in (None, borne):
                screens[id] = Screen(text.removesuffix("\n"), int(width), int(height), *view)
        text = following
    return screens
