"""Putting the items of a list on the board, each once."""

from collections.abc import Sequence

from orcui.commands import preconditions
from orcui.commands.tasks import check_room, makes_cycle, new_task, title_and_detail
from orcui.core import board
from orcui.core.world import World
from orcui.model import command
from orcui.model.command import Reply
from orcui.model.task import ListItem, Source, Task


def tasks_from(world: World, path: str) -> dict[str, Task]:
    """By key, closed ones too."""
    world.recall(source=path)
    return {t.source.key: t for t in world.state.tasks.values() if t.source and t.source.path == path}


def add_items(world: World, path: str, items: Sequence[ListItem], team: str, *, sync: bool = False) -> list[Task]:
    """Returns the tasks that are new. `path` names the list, and need be no file unless `sync` is set."""
    known = tasks_from(world, path)
    fresh = [item for item in items if not item.done and item.key not in known]
    check_room(world, len(fresh))
    texts = [title_and_detail(f"{item.title}\n{item.detail}") for item in fresh]
    if sync:
        for key, older in known.items():
            older.source = Source(path, key, sync=True)
            if older.finished:
                board.tick(world, older)
    for item, words in zip(fresh, texts, strict=True):
        known[item.key] = new_task(world, *words, team)
        known[item.key].source = Source(path, item.key, sync)
    new = {item.key for item in fresh}
    for item in fresh:
        known[item.key].after += [known[key].id for key in item.after if key in known]
    for item in items:  # what the human has since made of older dependencies stands
        if item.key not in new and (task := known.get(item.key)) and task.status == "pending":
            more = (known[key].id for key in item.after if key in new)
            task.after += [id for id in more if not makes_cycle(world, task.id, [id])]
    return [known[item.key] for item in fresh]


def import_list(world: World, given: command.ImportTasks) -> Reply:
    team = preconditions.chosen_team(world, given.team)
    added = add_items(world, given.path, given.items, team, sync=given.sync)
    summary = f"Added {len(added)} of {len(given.items)} items; the rest are ticked or already on the board."
    lines = [f"{task.id}: {task.title}" for task in added]
    lines.append(summary if len(added) < len(given.items) else f"Added {len(added)}.")
    if added and (pm := world.state.pm(team)):
        lines.append(f"{pm.name} is told, and assigns them.")
    return Reply(True, "\n".join(lines))
