"""Kiro's tasks.md: numbered tasks, each of which builds on those before it."""

import re

import msgspec

from orcui.sources.item import Item, ItemDraft, paragraphs
from orcui.sources.markdown import Document, Entry

BEGUN = "-"  # the mark of a task in progress
_TITLE = re.compile(
    r"(?P<star>\\?\*\s+|\\?\*(?=\d))?(?:\*\*)?(?P<id>\d+(?:\.\d+)*)[a-z]?\.?(?P<late>\\?\*(?=\s))?[\s*]"
)
_REQUIREMENTS = re.compile(r"^[ \t>*-]*(?:_\w[^\n:：]*[:：]|Requirements\**:)\D{0,12}\d+\.\d", re.MULTILINE)
_WAVES = re.compile(r'\{\s*"waves".*?(?=```|\Z)', re.DOTALL)


class _Wave(msgspec.Struct):
    tasks: list[str | int]


class _Graph(msgspec.Struct):
    waves: list[_Wave]


def wrote(name: str, document: Document) -> bool:
    """Numbers alone are not enough, as any list may have them."""
    boxes = [entry for entry in document.items if entry.mark is not None]
    numbered = [(entry, found) for entry in boxes if (found := _TITLE.match(entry.title))]
    return "/.kiro/specs/" in name or any(
        found["star"] or _REQUIREMENTS.search(entry.text) or " ".join(entry.headings).startswith("Implementation Plan")
        for entry, found in numbered
    )


def apply(draft: ItemDraft, tasks: dict[Entry, Item], document: Document) -> None:
    by_id: dict[str, Item] = {}
    for entry, item in tasks.items():
        item.done = item.done and entry.sign != BEGUN
        if found := _TITLE.match(item.title):
            item.id, item.optional = found["id"], bool(found["star"] or found["late"])
            item.title = item.title.removeprefix(found["star"] or "")
            if not item.parent and (parent := by_id.get(item.id.rpartition(".")[0])):
                item.parent = parent
                item.detail = paragraphs(item.detail, Under=parent.title)
            by_id[item.id] = item
        if item.optional or (item.parent and item.parent.optional):
            item.optional, item.priority = True, "low"
            item.detail = paragraphs(item.detail, "The plan marks this task as optional.")
    items = list(tasks.values())
    if waves := _waves(draft, document):
        _in_waves(draft, items, waves, by_id)
    else:
        for item in _parts_first(items):
            item.step = draft.add_step(*draft.steps[-1:])


def _parts_first(items: list[Item]) -> list[Item]:
    """Each parent right after the last of its parts."""
    last = {item: at for at, item in enumerate(items)}
    for item in reversed(items):
        if item.parent:
            last[item.parent] = max(last[item.parent], last[item])
    return [item for _, item in sorted(enumerate(items), key=lambda each: (last[each[1]], -each[0]))]


def _waves(draft: ItemDraft, document: Document) -> list[_Wave]:
    found = next(filter(None, (_WAVES.search(section.text) for section in document.sections)), None)
    try:
        return msgspec.json.decode(found[0], type=_Graph).waves if found else []
    except (msgspec.DecodeError, RecursionError) as error:
        draft.notes.append(f"The dependency graph cannot be read ({error}), so the tasks run in the file's order.")
        return []


def _in_waves(draft: ItemDraft, items: list[Item], waves: list[_Wave], by_id: dict[str, Item]) -> None:
    """A task that is in no wave and has no parts, as a checkpoint is, follows all that stand above it."""
    for wave in waves:
        step = draft.add_step(*draft.steps[-1:])
        for id in map(str, wave.tasks):
            if id in by_id:
                by_id[id].step = step
    unknown = (id for wave in waves for id in wave.tasks if str(id) not in by_id)
    draft.note("Ignored, as the dependency graph names them and the list does not", unknown)
    parents = {item.parent for item in items}
    above: list[str] = []
    for item in _parts_first(items):
        item.step = item.step or (item.parent.step if item.parent else None)
        if not item.step and item not in parents:
            item.hints, above = above, []
        above += [] if item.optional else [item.id]
