"""The event log, newest first."""

import re
from functools import partial

from orcui.model.event import Event
from orcui.model.text import gist
from orcui.model.wording import REASONS
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, cell
from orcui.ui.symbols import EVENT_TONES, clock, kind_words

ACTIVITY_SHOWN = 60
_STATUS = re.compile(r"^(t\d+ )([a-z_]+)(?: \((\w+)\))?")  # how a task's move is logged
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
        and matches(
            search_text,
            event.kind,
            kind_words(event.kind),
            event.actor,
            event.agent,
            event.task,
            event.text,
            source.label,
        )
    ]
    if len(context.sources) > 1:
        events.sort(key=lambda each: each[1].time)
    return [event_row(source, event, width, context.prefix(source), lazy=True) for source, event in events[::-1][:most]]


def event_row(source: DataSource, event: Event, width: int, place: str = "", *, lazy: bool = False) -> Row:
    """A page searches its rows' text, and so cannot have them `lazy`."""
    target = ActionTarget(source, event.agent, event.task, event=event)
    draw = partial(_line, source, event, width, place)
    return Row((), target, (source.label, event.seq), draw) if lazy else Row(draw(), target, (source.label, event.seq))


def event_words(text: str) -> str:
    def spoken(move: re.Match[str]) -> str:
        reason = f" ({REASONS.get(move[3], move[3])})" if move[3] else ""
        return move[1] + move[2].replace("_", " ") + reason

    return _STATUS.sub(spoken, text)


def _line(source: DataSource, event: Event, width: int, place: str) -> Line:
    tone = EVENT_TONES.get(event.kind, "muted")
    line: Line = ((clock(event.time, source.now) + " ", "muted"),)
    line += ((cell(kind_words(event.kind), 10), tone),) if width >= 56 else ()
    named = not event.agent or event.agent in event.text
    who = f"to {event.agent}: " if event.kind == "message" else "" if named else f"{event.agent}: "
    text = gist(event_words(event.text), 300)
    return (*line, (place, "bold"), (who, "muted"), (text, "" if event.kind in EVENT_TONES else "muted"))
