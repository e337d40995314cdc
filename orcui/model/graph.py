"""Dependencies, as a mapping from each thing to those that it waits for."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def cycle_in(graph: Mapping[T, Iterable[T]]) -> list[tuple[T, T]]:
    """Pairs in which the first waits for the second. Empty if there is no cycle."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(pairwise(reversed(error.args[1])))
    return []
