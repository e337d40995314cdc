"""The event log, newest first."""

from orcui.model.event import Event
from orcui.model.text import gist
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, cell
from orcui.ui.symbols import EVENT_TONES, clock

ACTIVITY_SHOWN = 60
_ECHOES = ("delivered", "notify", "setback")  # each says again what a neighbouring event says


def log_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    rows = _rows(context, width, search_text)
    empty = "Nothing has happened yet. Every strike, rung, message and restart is listed here, with its evidence."
    return PaneContent(
        "Event log", rows, note=((f"the latest {len(rows)}", "muted"),) * bool(rows), empty=empty, newest_first=True
    )


def activity_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    return PaneContent("Activity", _rows(context, width, search_text, ACTIVITY_SHOWN, _ECHOES), newest_first=True)


def _rows(
    context: RoomContext, width: int, search_text: str, most: int | None = None, without: tuple[str, ...] = ()
) -> list[Row]:
    events = [
        (source, event)
        for source in context.sources
        for event in source.events
        if event.kind not in without
        and matches(search_text, event.kind, event.actor, event.agent, event.task, event.text, source.label)
    ]
    if len(context.sources) > 1:
        events.sort(key=lambda each: each[1].time)
    return [event_row(source, event, width, context.prefix(source)) for source, event in events[::-1][:most]]


def event_row(source: DataSource, event: Event, width: int, place: str = "") -> Row:
    tone = EVENT_TONES.get(event.kind, "muted")
    line: Line = ((clock(event.time, source.now) + " ", "muted"),)
    line += ((cell(event.kind, 10), tone),) if width >= 56 else ()
    named = not event.agent or event.agent in event.text
    who = f"to {event.agent}: " if event.kind == "message" else "" if named else f"{event.agent}: "
    line += ((place, "bold"), (who, "muted"), (gist(event.text, 300), "" if event.kind in EVENT_TONES else "muted"))
    return Row(line, ActionTarget(source, event.agent, event.task, event=event), (source.label, event.seq))
