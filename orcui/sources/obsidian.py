"""The priorities and dependencies that Obsidian's Tasks plugin writes into an item, as signs or as Dataview fields."""

import re
from collections.abc import Iterable

from orcui.model.task import Priority
from orcui.sources.item import Item

_PRIORITIES: dict[str, Priority] = {"🔺": "critical", "⏫": "high", "🔽": "low", "⏬": "low"}
_PRIORITIES |= {"highest": "critical", "high": "high", "low": "low", "lowest": "low"}
_PRIORITY = re.compile(r"(?<=\s)[🔺⏫🔽⏬]|[\[(]priority:: *(\w+)")
_ID = re.compile(r"(?:🆔\ufe0f?|[\[(]id::) *([\w-]+)")
# The sign is also used as a plain warning, so the ids must end the text or come before another field.
_NEEDS = re.compile(r"(?:⛔\ufe0f?|[\[(]dependsOn::) *([\w-]+(?: *, *[\w-]+)*)(?=\s*(?:$|[^\w\s,.:-]))")


def apply(items: Iterable[Item]) -> None:
    for item in items:
        if found := _PRIORITY.search(item.title):
            item.priority = _PRIORITIES.get(found[1] or found[0], "medium")
        if found := _ID.search(item.title):
            item.id = found[1]
        item.needs = [id.strip() for ids in _NEEDS.findall(item.title) for id in ids.split(",")]
