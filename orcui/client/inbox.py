"""The human's inbox: open questions, and the notes that agents sent with `orcui send human`."""

from collections.abc import Iterable

from msgspec import Struct

from orcui.client.interface import Reader
from orcui.model.bounds import UNREAD_NOTES
from orcui.model.event import Attention, Event
from orcui.model.state import State

NOTE_EVENTS = ("letter",)


class InboxItem(Struct, frozen=True):
    id: str | None  # for ReadNotes. A question that was no note has none, and nor has a note of release 1
    time: float
    sender: str
    task: str | None
    text: str
    unread: bool = False
    question: Attention | None = None  # while it waits for an answer; its remedy gives one


def inbox(state: State, events: Iterable[Event] = ()) -> list[InboxItem]:
    """Oldest first. The state has the questions and the unread notes; events add read ones, and long ones whole."""
    sent = [event for event in events if event.kind in NOTE_EVENTS]
    whole = {event.ref: event.evidence.get("sent") for event in sent}
    asked = {item.note or item.key: item for item in state.attention.values() if item.kind == "question"}
    unread = {note.id: note for note in state.meta.notes}
    items = [
        InboxItem(id, note.time, note.sender, note.task, whole.get(id) or note.text, True, asked.pop(id, None))
        for id, note in unread.items()
    ]
    items += [
        InboxItem(e.ref, e.time, e.actor, e.task, e.evidence.get("sent", e.text), False, asked.pop(e.ref or "", None))
        for e in sent
        if e.ref not in unread
    ]
    items += [
        InboxItem(item.note, item.time, item.agent or "", item.task, item.detail or item.text, False, item)
        for item in asked.values()
    ]
    return sorted(items, key=lambda item: item.time)


def notes_on(reader: Reader, state: State, task: str) -> list[InboxItem]:
    items = inbox(state, reader.events(kinds=NOTE_EVENTS, task=task))
    return [item for item in items if item.task == task and item.id]


def notes_since(reader: Reader, state: State, since: float) -> list[InboxItem]:
    """With every unread one, however old, and without the open questions."""
    items = inbox(state, reader.events(kinds=NOTE_EVENTS, since=since, limit=UNREAD_NOTES))
    return [item for item in items if not item.question]
