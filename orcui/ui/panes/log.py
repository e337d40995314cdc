"""The event log, newest first."""

from orcui.model.event import Event
from orcui.model.text import gist
from orcui.ui.looks import EVENT_TONES, clock
from orcui.ui.sheet import Row, Scene, Sheet, matches
from orcui.ui.source import Source, Target
from orcui.ui.spans import Line, cell

ACTIVITY_SHOWN = 60
_ECHOES = ("delivered", "notify", "setback")  # each says again what a neighbouring event says


def log_sheet(scene: Scene, width: int, needle: str) -> Sheet:
    rows = _rows(scene, width, needle)
    empty = "Nothing has happened yet. Every strike, rung, message and restart is listed here, with its evidence."
    return Sheet(
        "Event log", rows, note=((f"the latest {len(rows)}", "muted"),) * bool(rows), empty=empty, newest_first=True
    )


def activity_sheet(scene: Scene, width: int, needle: str) -> Sheet:
    return Sheet("Activity", _rows(scene, width, needle, ACTIVITY_SHOWN, _ECHOES), newest_first=True)


def _rows(scene: Scene, width: int, needle: str, most: int | None = None, without: tuple[str, ...] = ()) -> list[Row]:
    events = [
        (source, event)
        for source in scene.sources
        for event in source.events
        if event.kind not in without
        and matches(needle, event.kind, event.actor, event.agent, event.task, event.text, source.label)
    ]
    if len(scene.sources) > 1:
        events.sort(key=lambda each: each[1].time)
    return [event_row(source, event, width, scene.prefix(source)) for source, event in events[::-1][:most]]


def event_row(source: Source, event: Event, width: int, place: str = "") -> Row:
    tone = EVENT_TONES.get(event.kind, "muted")
    line: Line = ((clock(event.time, source.now) + " ", "muted"),)
    line += ((cell(event.kind, 10), tone),) if width >= 56 else ()
    named = not event.agent or event.agent in event.text
    who = f"to {event.agent}: " if event.kind == "message" else "" if named else f"{event.agent}: "
    line += ((place, "bold"), (who, "muted"), (gist(event.text, 300), "" if event.kind in EVENT_TONES else "muted"))
    return Row(line, Target(source, event.agent, event.task, event=event), (source.label, event.seq))
