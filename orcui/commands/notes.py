"""Notes to the human, which stay in the state until they are read."""

import re

from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.bounds import UNREAD_NOTES
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.state import UnreadNote
from orcui.model.text import clip, counted, gist


def leave(world: World, text: str) -> Reply:
    """An agent's note is also its question, until it goes on without an answer."""
    sender, meta, id = world.caller, world.state.meta, world.next_id("n")
    task = world.state.task_of(sender) if sender else None
    if sender:
        sender.conversation.ask(HUMAN, text, world.clock)
    note = UnreadNote(id, world.time, world.actor, task.id if task else None, clip(text, 2000))
    meta.notes = [*meta.notes[1 - UNREAD_NOTES :], note]
    world.log("letter", gist(text), sender, task, ref=id, sent=text)
    return Reply(True, "delivered: it is in the human's inbox.", {"status": "delivered"})


def read(world: World, given: command.ReadNotes) -> Reply:
    meta = world.state.meta
    for id in given.notes or ():
        if not (re.fullmatch(r"n[1-9][0-9]{0,11}", id) and int(id[1:]) <= meta.counters.get("n", 0)):
            raise RefusedError(f"There is no note {gist(id, 60)!r}. `orcui inbox` lists them.")
    before = len(meta.notes)
    meta.notes = [] if given.notes is None else [note for note in meta.notes if note.id not in given.notes]
    return Reply(True, f"Marked {counted(before - len(meta.notes), 'note')} as read.")


def answered(world: World, key: str) -> None:
    """Whoever answers the question of that task, or of that agent with no task, has read it."""
    if item := world.state.attention.get(f"question:{key}"):
        world.state.meta.notes = [note for note in world.state.meta.notes if note.id != item.note]
