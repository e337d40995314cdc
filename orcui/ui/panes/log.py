"""The event log, newest first."""

from orcui.model.event import Event
from orcui.model.text import gist
from orcui.ui.looks import EVENT_TONES, clock
from orcui.ui.sheet import Row, Scene, Sheet, matches
from orcui.ui.source import Source, Target
from orcui.ui.spans import Line, cell

ACTIVITY_SHOWN = 60


def log_sheet(scene: Scene, width: int, needle: str) -> Sheet:
    rows = _rows(scene, width, needle, None)
    empty = "Nothing has happened yet. Every strike, rung, message and restart is listed here, with its evidence."
    return Sheet(
        "Event log", rows, note=((f"the latest {len(rows)}", "muted"),) * bool(rows), empty=empty, newest_first=True
    )


def activity_sheet(scene: Scene, width: int, needle: str) -> Sheet:
    return Sheet("Activity", _rows(scene, width, needle, ACTIVITY_SHOWN), newest_first=True)


def _rows(scene: Scene, width: int, needle: str, most: int | None) -> list[Row]:
    events = [
        (source, event)
        for source in scene.sources
        for event in source.events
        if matches(needle, event.kind, event.actor, event.agent, event.task, event.text, source.label)
    ]
    if len(scene.sources) > 1:
        events.sort(key=lambda each: each[1].time)
    return [event_row(source, event, width, scene.titled(source, "")) for source, event in events[::-1][:most]]


def event_row(source: Source, event: Event, width: int, place: str = "") -> Row:
    tone = EVENT_TONES.get(event.kind, "muted")
    line: Line = ((clock(event.time, source.now) + " ", "muted"),)
    line += ((cell(event.kind, 10), tone),) if width >= 56 else ()
    named = not event.agent or event.agent in event.text
    line += ((place, "bold"), ("" if named else f"{event.agent}: ", "muted"), (gist(event.text, 300), ""))
    return Row(line, Target(source, event.agent, event.task, event=event), (source.label, event.seq))
