"""spec-kit's tasks.md: tasks with ids such as T001, in phases."""

import re
from itertools import groupby

from orcui.sources import statements
from orcui.sources.item import Item, ItemDraft, ListStep
from orcui.sources.markdown import Document, Entry

_ID = re.compile(rf"(?:[^\w\[]|\[\w{{1,4}}\])*(?:Task\s+)?\[?(?P<id>{statements.ID})")
_PARALLEL = re.compile(r"\[P\](?!\()")
_PHASE = re.compile(r"\W*(?:Final\s+)?Phase\b", re.IGNORECASE)
_ABOUT_ORDER = re.compile(r"dependenc|dependênc|execution order|依存|依赖|依賴|의존", re.IGNORECASE)
_FINISHED = re.compile(r"✅|\[[xX]\]|\b(?:DONE|COMPLETED)\W*$")


def tasks_in(document: Document) -> list[Entry]:
    """None if it is no such file. Checkboxes in a section without ids are the plan's criteria, and no work."""
    numbered = [entry for entry in document.items if _ID.match(entry.title)]
    headed = [entry for entry in document.sections if _ID.match(entry.title)]
    if places := {entry.headings for entry in numbered if entry.mark is not None}:
        boxes = [
            each for each in document.items if each.mark is not None and (each.sign != "P" or _ID.match(each.title))
        ]
        found = [entry for entry in boxes if entry.headings in places]
        if sum(1 if _ID.match(entry.title) else -1 for entry in found if not entry.above) < 0:
            return []
        return found if _has_phases(found) else boxes
    found = headed or [entry for entry in numbered if not any(map(_ABOUT_ORDER.search, entry.headings[1:]))]
    return found if _has_phases(found) else []


def _has_phases(entries: list[Entry]) -> bool:
    return any(_parallel(entry) or any(map(_PHASE.match, entry.headings)) for entry in entries)


def _parallel(entry: Entry) -> bool:
    return entry.sign == "P" or bool(_PARALLEL.search(entry.title))


def apply(draft: ItemDraft, tasks: dict[Entry, Item], document: Document) -> None:
    for entry, item in tasks.items():
        if found := _ID.match(item.title):
            item.id = found["id"].upper()
        item.done = item.done or (entry.mark is None and bool(_FINISHED.search(item.title)))
    ids = [item.id for item in tasks.values() if item.id]
    by_id = {item.id: item for item in reversed(tasks.values()) if item.id}
    about_order = "\n".join(_about_order(document, tasks))
    pairs = statements.in_section(about_order, ids)
    for entry, item in tasks.items():
        item.needs, later = statements.in_task(f"{item.title}\n{entry.text}", ids)
        pairs += [(id, item.id) for id in later]
    for id, other in pairs:
        if id in by_id and other in by_id:
            by_id[id].hints.append(other)
    unknown = dict.fromkeys(id for pair in pairs for id in pair if id and id not in by_id)
    draft.note("Ignored, as the dependencies name them and the list does not", unknown)
    if _has_phases(list(tasks)):
        _add_phases(draft, tasks, statements.story_starts(about_order))


def _about_order(document: Document, tasks: dict[Entry, Item]) -> list[str]:
    """The sections on dependencies. One that holds tasks is about packages."""
    holders = {heading for entry in tasks for heading in entry.headings}
    named = (each for each in document.sections if _ABOUT_ORDER.search(each.title) and each not in tasks)
    return [each.text for each in named if each.title not in holders]


def _phase(entry: Entry) -> tuple[str, ...]:
    """Its headings, down to that of its story or, failing that, all of them."""
    depth = next((at for at, name in enumerate(entry.headings) if statements.stories_of(name)), len(entry.headings))
    return entry.headings[: depth + 1]


def _add_phases(draft: ItemDraft, tasks: dict[Entry, Item], starts: dict[int, set[int]]) -> None:
    """A phase follows all before it. A story whose start the file states follows only the stories named there."""
    shared: list[ListStep] = []  # the end of the last phase that follows all before it, and is no story
    since: list[tuple[set[int], ListStep]] = []  # the ends of the stories after that
    for headings, entries in groupby((entry for entry in tasks if not tasks[entry].parent), _phase):
        stories = statements.stories_of(headings[-1]) if headings else set()
        stated = [starts[story] for story in stories if story in starts]
        step = draft.add_step(*shared, *(end for its, end in since if not stated or any(map(its.intersection, stated))))
        for _, section in groupby(entries, lambda entry: entry.headings):
            for together in _runs(list(section)):
                step = draft.add_step(step)
                for entry in together:
                    tasks[entry].step = step
        shared, since = (shared, [*since, (stories, step)]) if stories else ([step], [])
    for item in tasks.values():
        item.step = item.step or (item.parent.step if item.parent else None)


def _runs(entries: list[Entry]) -> list[list[Entry]]:
    """Tasks marked [P] in a row run together. One that stands alone can only mean: beside the task before it."""
    runs: list[list[Entry]] = []
    for parallel, group in groupby(entries, _parallel):
        found = list(group)
        if not parallel:
            runs += [[entry] for entry in found]
        elif len(found) == 1 and runs:
            runs[-1] += found
        else:
            runs.append(found)
    return runs
