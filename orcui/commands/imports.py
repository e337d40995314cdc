"""Putting the items of a list on the board, each once."""

from collections.abc import Sequence

from msgspec.structs import replace

from orcui.commands import preconditions
from orcui.commands.tasks import TITLE_CHARS, check_room, new_task, title_and_detail
from orcui.core import board
from orcui.core.world import World
from orcui.model import command
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.graph import cycle_in
from orcui.model.task import ListItem, Source, Task
from orcui.model.text import gist


def tasks_from(world: World, path: str) -> dict[str, Task]:
    """By key, closed ones too."""
    world.recall(source=path)
    return {t.source.key: t for t in world.state.tasks.values() if t.source and t.source.path == path}


def add_items(
    world: World, path: str, items: Sequence[ListItem], team: str, *, sync: bool = False, reorder: bool = False
) -> list[Task]:
    """Returns the tasks that are new. `path` names the list, and need be no file unless `sync` is set."""
    known = tasks_from(world, path)
    fresh = [item for item in items if not item.done and not item.task_in(known)]
    check_room(world, len(fresh))
    texts = [_words(item) for item in fresh]
    for item in items:
        if item.key not in known and item.former_key in known:
            known[item.key] = known.pop(item.former_key)
    for key, older in known.items():
        assert older.source
        older.source = replace(older.source, key=key, sync=sync or older.source.sync)
        if sync and older.finished:
            board.tick(world, older)
    for item, words in zip(fresh, texts, strict=True):
        task = known[item.key] = new_task(world, *words, team)
        task.source, task.priority = Source(path, item.key, sync), item.priority
    _link(world, items, known, {item.key for item in fresh}, reorder=reorder)
    return [known[item.key] for item in fresh]


def _words(item: ListItem) -> tuple[str, str]:
    try:
        return title_and_detail(f"{item.title}\n{item.detail}")
    except RefusedError as refusal:
        raise RefusedError(f"Nothing was added, because of {gist(item.title, 60)!r}. {refusal}") from None


def _link(world: World, items: Sequence[ListItem], known: dict[str, Task], new: set[str], *, reorder: bool) -> None:
    """What the human has made of the order of older tasks stands."""
    links: dict[tuple[str, str], bool] = {}  # whether the task that waits is new
    for item in items:
        if (task := known.get(item.key)) and task.status == "pending":
            others = (known[key].id for key in item.after if key in known and (reorder or {item.key, key} & new))
            links |= {(task.id, id): item.key in new for id in others if id not in task.after}
    add_links(world, links)


def add_links(world: World, links: dict[tuple[str, str], bool]) -> None:
    """Each makes an open task wait for another. Of those in a cycle one is left out, first one that is False."""
    graph = {task.id: list(task.after) for task in world.state.tasks.values() if task.open}
    for id, other in links:
        graph[id].append(other)
    while links and (cycle := [link for link in cycle_in(graph) if link in links]):
        id, other = min(cycle, key=links.__getitem__)
        del links[id, other]
        graph[id].remove(other)
        world.log("task", f"{id} does not wait for {other}, as that would make a cycle", task=world.task(id))
    for id, other in links:
        world.task(id).after.append(other)


def _reworded(items: Sequence[ListItem], known: dict[str, Task]) -> list[str]:
    """An item that is known by its id may since have become another."""
    return [
        f"{gist(item.title, 60)!r} is not added: its place in the list is {task.id}, which has another title."
        for item in items
        if not item.done and (task := known.get(item.key)) and task.title != gist(item.title, TITLE_CHARS)
        if not task.title.endswith(item.title)
    ]


def import_list(world: World, given: command.ImportTasks) -> Reply:
    team = preconditions.chosen_team(world, given.team)
    added = add_items(world, given.path, given.items, team, sync=given.sync, reorder=given.reorder)
    summary = f"Added {len(added)} of {len(given.items)} items; the rest are ticked or already on the board."
    if given.notes:
        summary = f"Added {len(added)} of {len(given.items)} items; the rest are done, on the board or named above."
    notes = [*given.notes, *_reworded(given.items, tasks_from(world, given.path))]
    for note in notes:
        world.log("task", f"Import of {given.path}: {note}")
    ending = [*notes, summary if len(added) < len(given.items) else f"Added {len(added)}."]
    if added and (pm := world.state.pm(team)):
        ending.append(f"{pm.name} is told, and assigns them.")
    lines = [f"{task.id}: {task.title}" for task in added]
    return Reply(True, "\n".join(lines + ending), {"summary": "\n".join(ending)})
