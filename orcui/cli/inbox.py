"""`inbox`: notes and questions for the human."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import iso, print_json, print_lines
from orcui.cli.submit import caller_of, commander_for
from orcui.client.inbox import NOTE_EVENTS, InboxItem
from orcui.client.inbox import inbox as inbox_of
from orcui.client.reader import StoreReader
from orcui.host.paths import locate_agents
from orcui.model.bounds import UNREAD_NOTES
from orcui.model.command import ReadNotes
from orcui.model.durations import moment
from orcui.model.errors import HUMAN_ONLY, RefusedError
from orcui.model.text import gist


def inbox(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these notes.")] = None,
    unread: Annotated[bool, typer.Option("--unread", help="Only unread notes and open questions.")] = False,
    read: Annotated[bool, typer.Option("--read", help="Show the unread notes, and mark them as read.")] = False,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Show the notes and questions for you, or an agent's latest messages."""
    paths = locate_agents(project)
    with closing(StoreReader(paths)) as reader:
        state = reader.open_work().state
        if caller := caller_of(state):
            if read:
                raise RefusedError(HUMAN_ONLY)
            name = agent.name if (agent := state.agent_with(caller.id)) else "?"
            events = reader.events(limit=20, agent=name, kinds=("message",))
            items = [InboxItem(e.ref, e.time, e.actor, e.task, e.evidence.get("sent", "")) for e in events]
        else:
            items = inbox_of(state, reader.events(kinds=NOTE_EVENTS, limit=-1 if ids else UNREAD_NOTES))
    if ids:
        if unknown := set(ids) - {item.id for item in items}:
            raise RefusedError(f"There is no note {gist(min(unknown), 60)!r}. `orcui inbox` lists them.")
        items = [item for item in items if item.id in ids]
    elif (unread or read) and not caller:
        items = [item for item in items if item.unread or item.question]
    new = tuple(item.id for item in items if item.unread and item.id)
    if json:
        print_json([item_json(item) for item in items])
    else:
        hint = ["`orcui inbox --read` marks the unread ones as read."] * bool(new and not read)
        print_lines([*map(_item_text, items), *hint] or ["There is no message."])
    if read and new:  # only those that were shown, and not one that has come since
        sys.stdout.flush()
        if not (reply := commander_for(paths).submit(ReadNotes(new))).ok:
            raise RefusedError(reply.text)


def item_json(item: InboxItem) -> dict[str, object]:
    known = {"id": item.id, "time": iso(item.time), "from": item.sender, "text": item.text, "task": item.task}
    return known | {"unread": item.unread, "answer_with": item.question.command if item.question else None}


def _item_text(item: InboxItem) -> str:
    marks = ", ".join(filter(None, (item.id, "unread" * item.unread, "open question" * bool(item.question))))
    head = f"{moment(item.time):%m-%d %H:%M} from {item.sender}" + f" on {item.task}" * bool(item.task)
    answer = f"Answer with: {item.question.command}\n" if item.question else ""
    return f"{head}{f' ({marks})' * bool(marks)}:\n{item.text}\n{answer}"
