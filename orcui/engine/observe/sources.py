"""Settling what an agent's status file, transcript and screen say of its turn. None of them makes it safe to type.

1. A turn runs if any of them says so.
2. A running turn moves its screen. So once that has stood still for STILL_S, only a status file can still say so.
3. How a turn ended is the transcript's to say, where the screen shows no failure.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from orcui.adapters.base import Adapter
from orcui.adapters.reset_times import reset_time
from orcui.model.durations import moment
from orcui.model.observation import FAILING, Cursor, Reading, Screen, Seen, Turn

STILL_S = 10
_LONGEST_STEP_S = 3  # between two looks: a screen also stands still while the machine sleeps
_WHY = {
    "busy": "its transcript says that a turn runs",
    "idle": "its own files say that no turn runs, and its screen stands still",
}


def overruled(reading: Reading, state: Seen | None) -> Reading:
    """Dialogs, limits and the input box are the screen's alone."""
    applies = state is not None and {reading.state, state} == {"idle", "busy"}
    return replace(reading, state=state, why=_WHY[state]) if applies and state else reading


@dataclass
class TurnSources:
    adapter: Adapter
    disagree: bool = False  # so another look is due, though the screen does not change
    _shown: tuple[str, str] = ("", "")
    _looked: float = 0
    _still_s: float = 0

    def settle(
        self, reading: Reading, status: Seen | None, cursor: Cursor, screen: Screen, now: float
    ) -> tuple[Reading, Cursor, list[Turn]]:
        """With the end of a turn that the transcript has left without one."""
        running = status in ("busy", "waiting")
        unended = cursor.open and reading.state == "idle"
        misread = reading.state == "busy" and not running and (status == "idle" or (cursor.live and not cursor.open))
        still = (shown := (screen.screen, screen.title)) == self._shown and self.disagree
        self._still_s = self._still_s + min(now - self._looked, _LONGEST_STEP_S) if still else 0
        self._shown, self._looked = shown, now
        self.disagree = unended or (misread and cursor.overruled != "idle")
        ends = []
        if self.disagree and self._still_s >= STILL_S:
            memo = dict(cursor.memo)
            ends = self._end(reading, memo, now) if cursor.open else []
            cursor, self.disagree = replace(cursor, open=False, memo=memo, overruled="idle" if misread else None), False
        elif unended and status is None:
            cursor = replace(cursor, overruled="busy")
        elif cursor.overruled and not misread:
            cursor = replace(cursor, overruled=None)
        reading = overruled(reading, cursor.overruled)
        if cursor.failure and cursor.failure.limited and _is_menu_with_no_reset(reading):
            return replace(reading, resets_at=_failed(reading, cursor.failure).resets_at), cursor, ends
        # Whoever types is about to try again, or to mend the cause.
        if cursor.failure and (reading.draft or reading.state in FAILING):
            cursor = replace(cursor, failure=None)
        return _failed(reading, cursor.failure) if cursor.failure and reading.state == "idle" else reading, cursor, ends

    def _end(self, reading: Reading, memo: dict[str, str], now: float) -> list[Turn]:
        shown = Turn(now, f"still-{now}", reading.last_reply) if reading.last_reply else None
        return list(filter(None, [self.adapter.end_turn(memo, now) or shown]))


def _is_menu_with_no_reset(reading: Reading) -> bool:
    return reading.state == "limited" and reading.at_dialog and reading.resets_at is None


def _failed(reading: Reading, turn: Turn) -> Reading:
    return replace(
        reading,
        state="limited" if turn.limited else "error",
        why="its transcript says that the last turn failed",
        notice=turn.reply,
        fault=turn.fault,
        resets_at=reset_time(turn.reply, moment(turn.time)) if turn.limited else None,
    )
