"""What changed while the human was away: a row for each kind of change."""

from collections import Counter
from collections.abc import Mapping

from orcui.model.event import Event
from orcui.model.text import counted, listed
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.history import History
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import cell
from orcui.ui.symbols import MARKS, age, clock

_NAMED = 12
_COUNTED = {  # by kind of event: what is counted, and what became of it
    "done": ("task", " finished"),
    "blocked": ("task", " blocked"),
    "parked": ("task", " parked"),
    "letter": ("note", " for you"),
    "failed": ("agent", " failed"),
    "replace": ("PM", " replaced"),
    "restart": ("restart", ""),
    "strike": ("strike", ""),
    "rung": ("rung", ""),
    "reset": ("reset", ""),
}


def away_content(
    context: RoomContext, histories: Mapping[DataSource, History], since: float | None, search_text: str
) -> PaneContent:
    read = {source: each for source, each in histories.items() if since and each.reach.away_since == since}
    if since is None or not read:
        return PaneContent("While you were away")
    rows = []
    for source, history in read.items():
        for kind in _COUNTED:
            if events := [
                each for each in (*history.marks, *history.notes) if each.kind == kind and each.time >= since
            ]:
                rows.append(_row(context, source, kind, events))
    now = max(source.now for source in read)
    return PaneContent(
        "While you were away",
        [row for row in rows if matches(search_text, *(text for text, _ in row.line))],
        note=((f"since {clock(since, now).strip()}, {age(now - since)} ago", "muted"),),
        foot=context.offers(timeline="timeline", report="report", back="dismiss"),
        empty=next((each.error for each in read.values() if each.error), "No task ended, and nothing went wrong."),
    )


def _row(context: RoomContext, source: DataSource, kind: str, events: list[Event]) -> Row:
    glyph, tone, _ = MARKS.get(kind, ("✉", "accent", ""))
    noun, fate = _COUNTED[kind]
    of_tasks = noun == "task"
    names = Counter((each.task if of_tasks else each.agent) or "" for each in events)
    words = counted(len(names) if of_tasks else len(events), noun) + fate
    which = listed([name if of_tasks or count == 1 else f"{name} ({count})" for name, count in names.items()], _NAMED)
    line = ((f"{glyph} ", tone), (context.prefix(source), "bold"), (cell(words, 20), ""), (which, "muted"))
    return Row(line, ActionTarget(source, events=tuple(events), about=words), (source.label, kind))
