"""The word, glyph and colour of each state, and how times and numbers are written."""

import time

from orcui.model.durations import format_duration
from orcui.model.ladder import LAST_ATTEMPT, ULTRATHINK
from orcui.model.task import Task
from orcui.model.wording import status_words
from orcui.ui.spans import Line, Span

STATES = {  # the most urgent first
    "failed": ("✕", "bold bad"),
    "waiting": ("◆", "bold warn"),
    "error": ("▲", "bad"),
    "exited": ("✕", "bad"),
    "unknown": ("?", "warn"),
    "limited": ("◔", "special"),
    "resetting": ("↻", "info"),
    "compacting": ("↻", "info"),
    "starting": ("◌", "info"),
    "busy": ("●", "ok"),
    "idle": ("○", "muted"),
    "stopped": ("■", "muted"),
}
STATUSES = {  # in the board's order
    "blocked": ("✕", "bold bad"),
    "checking": ("◐", "info"),
    "in_progress": ("●", "ok"),
    "assigned": ("◌", "info"),
    "pending": ("○", "muted"),
    "done": ("✓", "ok"),
    "cancelled": ("–", "muted"),
}
USES = {  # of an agent's time, in the timeline and the report. The last stands for the rest too.
    "working": ("▆", "ok", "busy"),
    "checking": ("▒", "accent", "checking"),
    "waiting": ("▚", "warn", "needs you"),
    "limited": ("≈", "special", "limited"),
    "parked": ("═", "info", "parked"),
    "idle": ("·", "muted", "idle"),
    "idle_with_work": ("▁", "bad", "work waits"),
    "other": ("-", "muted", "other"),
}
MARKS = {  # the events that the timeline marks, the gravest first
    "failed": ("✕", "bad", "failed"),
    "blocked": ("✕", "bad", "blocked"),
    "replace": ("↻", "bad", "reset"),
    "restart": ("↻", "bad", "reset"),
    "strike": ("▲", "warn", "strike"),
    "parked": ("‖", "info", "parked"),
    "done": ("✓", "ok", "done"),
    "rung": ("◆", "warn", "rung"),
    "reset": ("↻", "info", "reset"),
}
_KIND_WORDS = {
    "attention": "needs you",
    "lifecycle": "agent",
    "replace": "replaced",
    "spin": "paused",
    "setback": "stuck",
    "letter": "note",
    "wake": "woken",
    "notify": "notified",
    "human": "you",
    "failover": "handover",
    "dry-run": "dry run",
    "interrupt": "stalled",
}
_KINDS = {  # of events; any other is routine, and muted
    "bad": "attention replace restart blocked failed fault spin error",
    "warn": "strike rung nudge interrupt warning refused dropped",
    "special": "review dry-run limited wake parked failover",
    "info": "lifecycle reset compact check extended task",
    "ok": "done finished cleared",
    "accent": "human command goal letter note",
}
EVENT_TONES = {kind: tone for tone, kinds in _KINDS.items() for kind in kinds.split()}


def kind_words(kind: str) -> str:
    """Of an event."""
    return _KIND_WORDS.get(kind, kind)


def state_span(state: str, width: int = 0) -> Span:
    glyph, tone = STATES[state]
    return f"{glyph} {state}".ljust(width), tone


def status_span(task: Task, width: int = 0) -> Span:
    glyph, tone = STATUSES[task.status]
    if task.status == "blocked" and not task.needs_human:
        glyph, tone = "‖", "info"
    word = "parked" if task.parked else status_words(task)
    return f"{glyph} {word}".ljust(width), tone


def score_span(task: Task) -> Span:
    run = task.run
    if run is None:
        return "", ""
    return run.score or f"check {run.outcome}", "ok" if run.outcome == "passed" else "bad"


def rung_marks(attempts: int) -> Line:
    """Three of advice, one of ultrathink, and the block."""
    marks = {ULTRATHINK: ("◆", "◇", "special"), LAST_ATTEMPT: ("■", "□", "bad")}
    shapes = (marks.get(attempt, ("●", "○", "warn")) for attempt in range(1, LAST_ATTEMPT + 1))
    return tuple(
        (f"{full} ", tone) if index < attempts else (f"{hollow} ", "muted")
        for index, (full, hollow, tone) in enumerate(shapes)
    )


def age(seconds: float, grain_s: int = 1) -> str:
    """Coarse, since each change costs a repaint."""
    step = grain_s if seconds < 60 else 60 if seconds < 36_000 else 3600
    return format_duration(seconds // step * step)


def clock(moment: float, now: float) -> str:
    """Eight cells wide."""
    shape = "%H:%M:%S" if abs(now - moment) < 20 * 3600 else "%b %d  "
    return time.strftime(shape, time.localtime(moment))
