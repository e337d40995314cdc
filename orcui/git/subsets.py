"""A team's branch as it would be with only some of its tasks. No ref is written."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from orcui.git import repo, team_branch
from orcui.git.ledger import LandedTask, Ledger
from orcui.model.work import LandedFacts

Facts = Callable[[str], LandedFacts]
# Given a task as it is placed, whether it may stay there.
Test = Callable[[LandedTask], bool]


class Subset(NamedTuple):
    record: Ledger
    left_out: list[LandedTask]  # oldest first


def chosen(top: Path, record: Ledger, wanted: Callable[[str], bool], facts: Facts, test: Test | None = None) -> Subset:
    """On the record's base. A task is left out too if it waited for one that is, or does not apply without it."""
    # After a clash the branch still holds tasks that have since been delivered, and later ones may build on them.
    stacked = set(repo.git(top, "rev-list", f"{record.base}..{record.tip}").split())
    past = tuple(each for each in record.entries if each.delivered and each.placed not in stacked)
    new, left_out = replace(record, tip=record.base, entries=past, clash=None), list[LandedTask]()
    for entry in (each for each in record.entries if each not in past):
        fits = entry.delivered or (wanted(entry.task) and facts(entry.task).needs.isdisjoint(e.task for e in left_out))
        tried = team_branch.extended(top, new, [entry]) if fits else None
        if tried and not tried.clash and not (test and left_out and not test(tried.entries[-1])):
            new = tried
        elif entry.delivered:
            new = replace(new, entries=(*new.entries, entry))
        else:
            left_out.append(entry)
    return Subset(new, left_out)


def without(top: Path, record: Ledger, task: str, facts: Facts, test: Test | None = None) -> Subset | None:
    """None if that task, or one that needs it, is the user's by now."""
    subset = chosen(top, record, lambda other: other != task, facts, test)
    return subset if subset.left_out and not any(facts(each.task).irrevocable for each in subset.left_out) else None
