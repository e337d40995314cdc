"""Reading a task list, in whichever form it is."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec

from orcui.host.files import read_json, read_text, text_from
from orcui.model.bounds import JSON_LIST_BYTES, OPEN_TASKS, TASK_LIST_BYTES
from orcui.model.command import ImportTasks
from orcui.model.digest import checksum
from orcui.model.errors import RefusedError, UsageError
from orcui.model.task import ListItem
from orcui.model.text import gist, plain
from orcui.sources import beads, checklist, task_master
from orcui.sources.item import Item, ItemDraft, paragraphs
from orcui.sources.order import arrange

STDIN = "-"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class TaskList:
    path: str
    items: tuple[ListItem, ...]  # in the file's order
    order: dict[str, str]  # of the items to do, what a message calls each key, in an order in which they can run
    notes: tuple[str, ...]
    tickable: bool
    in_order: bool

    def as_command(self, sync: bool, team: str | None) -> ImportTasks:
        if sync and not self.tickable:
            what = "standard input" if self.path == STDIN else f"{self.path}, which is JSON"
            raise UsageError(f"--sync ticks tasks only in a Markdown file, not in {what}. Import it without --sync.")
        return ImportTasks(self.path, self.items, sync, team, self.notes, self.in_order)


class _State(msgspec.Struct, rename="camel"):
    """Task Master's, in the folder above its tasks."""

    current_tag: str | None = None


def read_list(path: Path, root: Path | None = None, *, in_order: bool = False, tag: str | None = None) -> TaskList:
    is_json = path.suffix.lower() in _JSON_SUFFIXES
    text = read_text(path, JSON_LIST_BYTES if is_json else TASK_LIST_BYTES)
    if is_json := is_json or bool(_JSON.match(text)):
        state = read_json(path.parent.parent / "state.json", _State) or _State()
        draft = _from_json(str(path), text, tag, state.current_tag)
    else:
        folder = f"{path.parent.relative_to(root)}/" if root and root in path.parent.parents else ""
        draft = _from_markdown(str(path), text, tag, folder)
    return _finished(str(path), draft, tickable=not is_json, in_order=in_order)


def read_stream(stream: BinaryIO, *, in_order: bool = False, tag: str | None = None) -> TaskList:
    """Lists that come this way have no name to tell them apart, so an item is known by its title as well as its id."""
    name, data = "Standard input", stream.read(JSON_LIST_BYTES + 1)
    if _JSON.match(text := text_from(name, data, JSON_LIST_BYTES)):
        draft = _from_json(name, text, tag, None)
        for item in draft.items:
            item.key += "-" + checksum(plain(item.title))
    else:
        draft = _from_markdown(name, text_from(name, data, TASK_LIST_BYTES), tag, "")
    return _finished(STDIN, draft, tickable=False, in_order=in_order)


def _from_markdown(name: str, text: str, tag: str | None, folder: str) -> ItemDraft:
    _refuse_tag(name, tag)
    draft = checklist.read(name, text, folder)
    if not draft.items:
        advice = f"{name} lists no tasks. Write one on each line, as `- [ ] Add a login page`."
        raise UsageError("\n".join([advice, *draft.notes]))
    return draft


def _refuse_tag(name: str, tag: str | None) -> None:
    if tag is not None:
        raise UsageError(f"{name} has no tags. --tag is for Task Master's tasks.json.")


def _from_json(name: str, text: str, tag: str | None, current: str | None) -> ItemDraft:
    values = _values(name, text)
    first = next(iter(values.values()), None)
    if len(values) == 1 and (tags := task_master.tags_in(first)):
        draft = task_master.read(name, tags, tag, current)
    else:
        _refuse_tag(name, tag)
        if len(values) == 1 and isinstance(first, list):
            values = {f"entry {number}": each for number, each in enumerate(first, 1)}
        draft = beads.read(name, values)
    if not draft.items:
        raise UsageError("\n".join([f"{name} lists no tasks.", *draft.notes]))
    return draft


def _values(name: str, text: str) -> dict[str, object]:
    """One JSON value, or several in a row, by the line on which each begins."""
    decoder, gap = json.JSONDecoder(strict=False, parse_float=str), re.compile(r"\S")  # 1.10 is an id, and not 1.1
    values: dict[str, object] = {}
    line, counted, at = 1, 0, 0
    while start := gap.search(text, at):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{name} is not valid JSON: {error}. Mend it there.") from None
        place = f"line {line}"
        values[f"value {len(values) + 1}" if place in values else place] = value
    return values


def _finished(path: str, draft: ItemDraft, *, tickable: bool, in_order: bool) -> TaskList:
    name = "Standard input" if path == STDIN else path
    if sum(not item.done for item in draft.items) > OPEN_TASKS:
        raise RefusedError(f"{name} would make over {OPEN_TASKS:,} open tasks. Split it, and import one part.")
    for item in draft.items:
        item.key, item.title = plain(item.key), plain(item.title).strip()
        item.held = item.held if item.title else "they have no title"
    waits = arrange(name, draft, in_order=in_order)
    parts: dict[Item | None, list[str]] = defaultdict(list)
    for item in draft.items:
        parts[item.parent] += [gist(item.title, 100)] if item.id and not (item.held or item.optional) else []
    for item in waits:
        item.detail = plain(paragraphs(item.detail, Its_parts_are_done_as_tasks_of_their_own="; ".join(parts[item])))
    items = tuple(_listed(item, waits.get(item)) for item in draft.items)
    order = {item.key: item.label for item in waits}
    return TaskList(path, items, order, tuple(map(plain, draft.notes)), tickable, in_order)


def _listed(item: Item, after: list[Item] | None) -> ListItem:
    if after is None:
        return ListItem(item.key, item.title, done=True, former_key=item.former_key)
    keys = tuple(other.key for other in after)
    return ListItem(item.key, item.title, item.detail, False, keys, item.priority, item.former_key)
