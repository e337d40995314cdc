"""Where each pane goes, for a view and a terminal size."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.geometry import Region

ONE_COLUMN_BELOW, WIDE_FROM = 72, 120
ENDLESS = 10_000  # the height wanted by a pane that takes whatever is left


class Split(NamedTuple):
    across: bool
    parts: tuple["Node", ...]


class Want(NamedTuple):
    height: int
    weight: int  # its claim when there is too little for all


Node = Split | str


def _down(*parts: Node) -> Split:
    return Split(False, parts)


def _across(*parts: Node) -> Split:
    return Split(True, parts)


def plan(view: str, width: int, height: int) -> Node:
    wide = width >= WIDE_FROM
    if view == "room" and wide:
        return _down("attention", _across(_down("team", "strikes", "ladders", "activity"), "live"))
    if view == "room":
        pair = _down if width < ONE_COLUMN_BELOW else _across
        return _down("attention", "team", pair("strikes", "ladders"), "live", *["activity"] * (height >= 40))
    if view in ("tasks", "log"):
        return (_across if wide else _down)(view, "detail")
    return view


def names(node: Node) -> list[str]:
    return [node] if isinstance(node, str) else [name for part in node.parts for name in names(part)]


def arrange(node: Node, area: Region, wants: Mapping[str, Want]) -> dict[str, Region]:
    """A pane that is not in `wants` gets no room."""
    if isinstance(node, str):
        return {node: area}
    parts = [part for part in node.parts if _want(part, wants).height]
    if node.across:
        sizes = _share(area.width, [Want(ENDLESS, 6 - index) for index in range(len(parts))])
    else:
        sizes = _share(area.height, [_want(part, wants) for part in parts])
    places: dict[str, Region] = {}
    for part, size in zip(parts, sizes, strict=True):
        own, area = area.split_vertical(size) if node.across else area.split_horizontal(size)
        places |= arrange(part, own, wants)
    return places


def _want(node: Node, wants: Mapping[str, Want]) -> Want:
    if isinstance(node, str):
        return wants.get(node, Want(0, 0))
    heights, weights = zip(*(_want(part, wants) for part in node.parts), strict=True)
    return Want(max(heights), max(weights)) if node.across else Want(sum(heights), sum(weights))


def _share(total: int, wants: list[Want]) -> list[int]:
    """Each gets a frame and a row, or failing that its title. The rest goes by weight to those that want more."""
    sizes = [3 if total >= 3 * len(wants) else int(index < total) for index in range(len(wants))]
    for _ in range(total - sum(sizes) if wants else 0):
        hungry = [index for index, want in enumerate(wants) if sizes[index] < want.height] or [-1]
        sizes[min(hungry, key=lambda index: (sizes[index] - 2) / wants[index].weight)] += 1
    return sizes
