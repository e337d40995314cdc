"""Task Master's tasks.json: tasks with subtasks, alone or under tags."""

from collections import Counter

import msgspec

from orcui.model.errors import UsageError
from orcui.model.task import PRIORITIES, Priority
from orcui.model.text import counted, gist
from orcui.sources.item import Item, ItemDraft, paragraphs

DEFAULT_TAG = "master"  # also what Task Master puts an untagged file under
_DONE = ("done", "completed", "cancelled")
_HELD = {"deferred": "deferred", "review": "in review"}
_PRIORITIES: dict[str, Priority] = {name: name for name in PRIORITIES}


class _Task(msgspec.Struct, rename="camel"):
    id: int | str
    title: str
    description: str | None = None
    details: str | None = None
    test_strategy: str | None = None
    acceptance_criteria: str | list[str] | None = None
    status: str | None = None
    priority: str | None = None
    dependencies: list[int | str] | None = None
    subtasks: list["_Task"] | None = None

    @property
    def state(self) -> str:
        return (self.status or "").lower()


class _Tag(msgspec.Struct):
    tasks: list[_Task]


def tags_in(data: object) -> dict[str, object]:
    """None if it is no such file."""
    if not isinstance(data, dict):
        return {}
    tags: dict[str, object] = {name: tag for name, tag in data.items() if isinstance(tag, dict) and "tasks" in tag}
    return {DEFAULT_TAG: data} | tags if isinstance(data.get("tasks"), list) else tags


def read(name: str, tags: dict[str, object], asked: str | None, current: str | None) -> ItemDraft:
    if asked is not None and asked not in tags:
        raise UsageError(f"{name} has no tag {asked!r}. It has: {', '.join(tags)}.")
    chosen = next(tag for tag in (asked, current, DEFAULT_TAG, *tags) if tag in tags)
    draft, lists = ItemDraft(), {}
    for tag, data in tags.items():
        try:
            lists[tag] = msgspec.convert(data, _Tag).tasks
        except (msgspec.ValidationError, RecursionError) as error:
            if tag == chosen:
                raise UsageError(f"{name} is not as Task Master writes it: {error}.") from None
            draft.notes.append(f"The tag {tag} cannot be read: {error}.")
    _add(draft, lists.pop(chosen), None)
    seen: Counter[str] = Counter()
    for item in draft.items:
        seen[item.id] += 1
        item.key = f"{chosen}/{item.id}" + f"-{seen[item.id]}" * (seen[item.id] > 1)
    stale = [item for item in draft.items if item.parent and item.parent.done and not item.done]
    for item in stale:
        item.done = True
    draft.note("Taken as done, as their task is", (item.label for item in stale))
    left = {tag: sum(task.state not in _DONE for task in tasks) for tag, tasks in lists.items()}
    others = (f"{tag} ({counted(count, 'open task')})" for tag, count in left.items() if count)
    draft.note(f"Read the tag {chosen}. Left out, until --tag names them", others)
    return draft


def _add(draft: ItemDraft, tasks: list[_Task], parent: Item | None, purpose: str = "") -> None:
    """A subtask's plain number names another subtask of its task or, failing that, a task."""
    prefix = f"{parent.id}." if parent else ""
    siblings = {str(task.id) for task in tasks}

    def whole(id: object) -> str:
        return prefix + str(id) if str(id) in siblings and not str(id).startswith(prefix) else str(id)

    for task in tasks:
        criteria = task.acceptance_criteria
        detail = paragraphs(
            task.description,
            task.details,
            Acceptance_criteria="\n".join(criteria) if isinstance(criteria, list) else criteria,
            Test_strategy=task.test_strategy,
            Part_of=f"{parent.title}. {gist(purpose, 600)}" if parent else None,
        )
        item = Item("", " ".join(task.title.split()), detail, task.state in _DONE, whole(task.id), parent=parent)
        item.priority = _PRIORITIES.get((task.priority or "").lower(), parent.priority if parent else "medium")
        item.needs = [id for id in map(whole, task.dependencies or ()) if not (parent and id == parent.id)]
        item.held, item.blocked = _HELD.get(task.state, ""), task.state == "blocked"
        draft.items.append(item)
        _add(draft, task.subtasks or [], item, task.description or "")
