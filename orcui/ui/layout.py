"""Which panes a view has room for, and how tall each is. CSS cannot size one pane by what another needs."""

from collections.abc import Callable

LIVE_ROWS = 12  # with its frame: the panes that can be done without leave it this many
FRAMED_ROW = 3
_LADDER_ROWS = 10
_ACTIVITY_ROWS = 7

Heights = dict[str, int | None]  # of the panes to show, in order. None takes what is left
Need = Callable[[str], int]  # fills a pane, and gives the rows that it could use: 0 if it has nothing to show


def room_heights(height: int, need: Need, *, wide: bool, agents: int, current: str) -> Heights:
    """A pane for which there is no room is never asked its need, and so costs nothing."""
    heights: Heights = {}
    left = height

    def give(name: str, most: int) -> None:
        nonlocal left
        if left >= FRAMED_ROW and (rows := min(need(name), max(most, FRAMED_ROW))):
            heights[name], left = rows, left - rows

    give("attention", height * 2 // 5 if current == "attention" else height // 4)
    give("away", left // 2)
    wanted = need("team")  # before the live pane, which follows it
    kept = LIVE_ROWS if need("live") else 0
    heights["team"] = rows = min(wanted, max(left * 3 // 5, left - kept, FRAMED_ROW))
    left -= rows
    if not wide and left - kept > FRAMED_ROW:
        give("ladders", min(left - kept, _LADDER_ROWS))
    if agents and left - kept >= agents + FRAMED_ROW:
        give("timeline", left - kept)
    if wide:  # these two stand beside the live pane
        below = left
        give("ladders", left * 3 // 5 if left >= 2 * _ACTIVITY_ROWS else left)
        if left >= FRAMED_ROW and need("activity"):
            heights["activity"] = None
        elif "ladders" in heights:
            heights["ladders"] = None
        left = below
    elif left - kept >= _ACTIVITY_ROWS:
        give("activity", max(_ACTIVITY_ROWS, left // 3))
    if kept and left >= FRAMED_ROW:
        heights["live"] = None
    return heights


def list_heights(name: str, height: int, need: Need, *, beside: bool) -> Heights:
    """A list, and the detail of its selected row."""
    away = min(need("away"), height // 2) if height >= 2 * FRAMED_ROW else 0
    heights: Heights = {"away": away} if away else {}
    left = height - away
    rows = min(need(name), max(left * 3 // 5, left - LIVE_ROWS, FRAMED_ROW))
    if name == "report" or not need("detail") or (not beside and left - rows < FRAMED_ROW):
        return heights | {name: None}
    return heights | {name: None if beside else rows, "detail": None}
