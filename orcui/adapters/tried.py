"""The versions of each CLI that `scripts/journey.py` has run, and how they did."""

from functools import cache
from pathlib import Path

import msgspec

from orcui.adapters.support import ordered

FILE = Path(__file__).with_name("tried.json")
Results = dict[str, dict[str, dict[str, bool]]]  # by kind, version and scene: whether it passed


@cache
def results() -> Results:
    return msgspec.json.decode(FILE.read_bytes(), type=Results)


def working(kind: str) -> list[str]:
    """Oldest first."""
    return sorted((version for version, scenes in results().get(kind, {}).items() if all(scenes.values())), key=ordered)


def failures(kind: str, version: str) -> list[str]:
    return [scene for scene, passed in results().get(kind, {}).get(version, {}).items() if not passed]


def is_before_working(kind: str, version: str) -> bool:
    return bool(version and working(kind)) and ordered(version) < ordered(working(kind)[0])


def is_too_old(kind: str, version: str) -> bool:
    """It is no newer than one that could not do a task, and none as old has passed."""
    older = (each for each in results().get(kind, {}) if is_before_working(kind, each))
    failed = (each for each in older if "task" in failures(kind, each))
    return bool(version) and any(ordered(version) <= ordered(each) for each in failed)
