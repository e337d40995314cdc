"""What each item of a list waits for.

Three things set that, and each gives way to the one before it where they would make a cycle: the dependencies that an
item names; its parts, its parent's dependencies and what the file's prose says; and its place among the steps.
"""

from collections import defaultdict
from collections.abc import Iterator

from orcui.model.errors import UsageError
from orcui.model.graph import cycle_in
from orcui.sources.item import Item, ItemDraft, ListStep

Waits = dict[Item, list[Item]]


def arrange(name: str, draft: ItemDraft, *, in_order: bool) -> Waits:
    """The items that are to be done, each after those that it waits for."""
    by_id = {item.id: item for item in reversed(draft.items) if item.id}
    items = _not_held(draft, by_id)
    unknown = (f"{item.label} on {id}" for item in items for id in item.needs if id not in by_id)
    draft.note("Ignored, as dependencies on something that is not in the list", unknown)
    named = {item: _found(item.needs, by_id, item) for item in items}
    parts: Waits = defaultdict(list)
    for item in draft.items:
        if item.parent and not item.held and item.optional <= item.parent.optional:
            parts[item.parent].append(item)
    graph = {item: [*named[item], *parts[item], *_found(_implied(item), by_id, item)] for item in items}
    graph = {item: [other for other in dict.fromkeys(others) if other in graph] for item, others in graph.items()}
    while cycle := cycle_in(graph):
        weak = [(item, other) for item, other in cycle if other not in named[item]]
        if not weak:
            chain = " waits for ".join(item.label for item, _ in (*cycle, cycle[0]))
            raise UsageError(f"{name} has a cycle: {chain}. Remove one of these dependencies. Nothing was added.")
        item, other = min(weak, key=lambda edge: edge[1] in parts[edge[0]])
        graph[item].remove(other)
        parts[item] = [part for part in parts[item] if part is not other]
    place = {} if in_order else {step: at for at, step in enumerate(draft.steps)}
    order = _sorted(
        sorted(items, key=lambda item: place.get(item.step, len(place)) if item.step else len(place)), graph
    )
    kept = {
        item: [each for each in dict.fromkeys(named[item] + parts[item]) if each.done or each in graph]
        for item in order
    }
    return _shortened(order, kept, graph, draft.steps, in_order=in_order)


def _found(ids: list[str], by_id: dict[str, Item], item: Item) -> list[Item]:
    return [by_id[id] for id in ids if id in by_id and by_id[id] is not item]


def _ancestors(item: Item) -> Iterator[Item]:
    seen = {item}
    while item.parent and item.parent not in seen:
        seen.add(item := item.parent)
        yield item


def _implied(item: Item) -> list[str]:
    return [*item.hints, *(id for above in _ancestors(item) for id in (*above.needs, *above.hints))]


def _not_held(draft: ItemDraft, by_id: dict[str, Item]) -> list[Item]:
    """What needs a held item, or is a part of one, is held too."""
    users: Waits = defaultdict(list)
    items = [item for item in draft.items if not item.done]
    for item in items:
        if item.blocked and all(other.done for other in _found(item.needs + _implied(item), by_id, item)):
            item.held = "blocked by something outside the list"
        for other in (*_found(item.needs, by_id, item), *filter(None, [item.parent])):
            users[other].append(item)
    held = [item for item in items if item.held]
    for other in held:
        for item in users[other]:
            if not item.held:
                item.held = "held up by one that is left out"
                held.append(item)
    for why in dict.fromkeys(item.held for item in held):
        draft.note(f"Left out, as {why}", (item.label for item in held if item.held == why))
    return [item for item in items if not item.held]


def _sorted(items: list[Item], graph: Waits) -> list[Item]:
    """As they stand, but for those that must come sooner."""
    placed: dict[Item, None] = {}
    for first in items:
        path = [(first, iter(graph[first]))]
        while path:
            if other := next((each for each in path[-1][1] if each not in placed), None):
                path.append((other, iter(graph[other])))
            else:
                placed[path.pop()[0]] = None
    return list(placed)


def _shortened(order: list[Item], kept: Waits, graph: Waits, steps: list[ListStep], *, in_order: bool) -> Waits:
    """Beyond those that are kept, an item gets no dependency that it has by way of another.

    Sets of items are bits, by place in the order, as each of thousands may follow thousands.
    """
    bit = {item: 1 << at for at, item in enumerate(order)}
    members: dict[ListStep | None, int] = defaultdict(int)
    for item in order:
        members[item.step] |= 0 if item.optional else bit[item]
    before: dict[ListStep | None, int] = defaultdict(int)
    for step in steps:
        for earlier in step.after:
            before[step] |= before[earlier] | members[earlier]
    reach: dict[Item, int] = {}
    for item in order:
        wanted = (-1 if in_order else before[item.step] | sum(bit[other] for other in graph[item])) & (bit[item] - 1)
        reach[item], more = bit[item], []
        for other in kept[item]:
            reach[item] |= reach.get(other, 0)
        while wanted := wanted & ~reach[item]:
            more.append(order[wanted.bit_length() - 1])
            reach[item] |= reach[more[-1]]
        kept[item] = more[::-1] + kept[item]
    return kept
