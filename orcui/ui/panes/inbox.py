"""The questions that wait for the human, and then the agents' notes, newest first."""

from collections.abc import Mapping
from functools import partial

from rich.cells import cell_len

from orcui.client.inbox import InboxItem, inbox
from orcui.model.text import counted, gist
from orcui.ui.content import PaneContent, RoomContext, Row, facts, matches, paragraph
from orcui.ui.history import History
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span, cell, joined, spread
from orcui.ui.symbols import age, clock


def inbox_content(
    context: RoomContext, histories: Mapping[DataSource, History], width: int, search_text: str
) -> PaneContent:
    items = []
    for source, history in histories.items():
        events = {event.seq: event for event in (*history.notes, *source.events)}
        items += [(source, item) for item in inbox(source.state, events.values())]
    items.sort(key=lambda each: (not each[1].question, -each[1].time))
    name_width = min(max((cell_len(context.titled(s, item.sender)) for s, item in items), default=0), width // 4)
    rows = []
    for source, item in items:
        if matches(search_text, item.sender, item.task, item.text, source.label):
            target = ActionTarget(source, item.sender, item.task, item=item.question, note=item)
            key = source.label, item.id or (item.sender, item.time)
            sender = cell(context.titled(source, item.sender), name_width)
            rows.append(Row((), target, key, partial(_line, source, item, sender, width)))
    asked, unread = sum(bool(item.question) for _, item in items), context.health.unread
    counts = (counted(asked, "question") * bool(asked), "bold warn"), (f"{unread} unread" * bool(unread), "info")
    empty = "No notes or questions. What an agent sends you stays here until you have read it."
    return PaneContent("Inbox", rows, note=joined(counts), empty=empty)


def _standing(item: InboxItem) -> Span:
    return (
        ("◆ question", "bold warn") if item.question else ("● unread", "info") if item.unread else ("  read", "muted")
    )


def _line(source: DataSource, item: InboxItem, sender: str, width: int) -> Line:
    (word, tone), fresh = _standing(item), item.unread or item.question
    left = (
        (cell(word, 12 if width >= 60 else 2), tone),
        (sender + "  ", "bold" if fresh else "muted"),
        (f"{item.task} " if item.task else "", "muted"),
        (gist(item.text, 300), "" if fresh else "muted"),
    )
    return spread(left, ((f"{age(source.now - item.time, 10):>5}", "muted"),), width)


def note_rows(target: ActionTarget, item: InboxItem, width: int) -> list[Row]:
    task = target.state.tasks.get(item.task or "")
    pairs = [
        ("From", f"{item.sender}, at {clock(item.time, target.source.now).strip()}"),
        ("Task", f"{task.id} {task.title}" + " (parked until you answer)" * bool(item.question and task.parked))
        if task
        else ("Task", item.task),
        ("Answer", item.question.command if item.question else None),
    ]
    return [*paragraph(item.text, width), Row(), *facts(pairs, width)]
