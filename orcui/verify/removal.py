"""Taking a task off the team's branch, with those that need it.

Another needs it if it waited for it, does not apply without it, or fails its check without it.
"""

from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.git import repo, subsets, task_record, team_branch, worktrees
from orcui.git.ledger import LandedTask, Ledger
from orcui.git.subsets import Facts, Subset
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.text import counted
from orcui.model.work import Removal, RemoveTask
from orcui.verify import task_set
from orcui.verify.task_set import SetChecker

_REMEMBERED = 20


def remove(paths: Paths, settings: Settings, asked: RemoveTask, facts: Facts, cancel: Event) -> Removal:
    top, branch = worktrees.repository(paths), asked.team_branch
    while True:
        with worktrees.lock(paths.root):
            before = team_branch.refresh(paths, branch)[0]
            if done := before.removals.get(asked.key):
                return done
            rest = subsets.without(top, before, asked.task, facts)
            if rest is None:
                return Removal()
            team_branch.require_movable(paths, branch)
        said = ""
        if not _unconfirmed(asked, rest):
            rest, said = _checked(top, SetChecker(paths, settings, facts, cancel), before, rest, asked.task)
        if unconfirmed := _unconfirmed(asked, rest):
            return Removal(unconfirmed=unconfirmed)
        with worktrees.lock(paths.root):
            latest = team_branch.stored(paths, top, branch)
            if (latest.tip, latest.entries) == (before.tip, before.entries):  # else something else has moved it
                return _move(paths, asked, facts, latest, rest, said)


def _unconfirmed(asked: RemoveTask, rest: Subset) -> tuple[str, ...]:
    along = tuple(entry.task for entry in rest.left_out if entry.task != asked.task)
    return () if asked.along is None or set(along) <= set(asked.along) else along


def _checked(top: Path, checker: SetChecker, before: Ledger, rest: Subset, task: str) -> tuple[Subset, str]:
    """Without the tasks that turn out to need it, and with a sentence on what remains."""

    def holds(entry: LandedTask) -> bool:
        if entry.receipt and entry.receipt.accepted:
            return True
        return not any(map(_is_to_blame, checker.receipts([entry], entry.onto, entry.placed)))

    def shown(subset: Subset) -> list[Receipt]:
        return checker.receipts(subset.record.waiting, before.base, subset.record.tip)

    try:
        receipts = shown(rest)
        if any(map(_is_to_blame, receipts)):
            rest = subsets.without(top, before, task, checker.facts, holds) or rest
            receipts = shown(rest)
        words = task_set.outcome(receipts)
    except OrcuiError as error:  # as when `setup` fails, which is no reason to keep what the human has refused
        receipts, words = [], f"the check could not run: {str(error).rstrip('.')}"
    remaining = len(rest.record.waiting)
    record = replace(rest.record, unchecked=bool(remaining) and (not receipts or any(each.red for each in receipts)))
    return Subset(record, rest.left_out), f"On the {counted(remaining, 'task')} left, {words}." * bool(remaining)


def _is_to_blame(receipt: Receipt) -> bool:
    return receipt.red and not receipt.red_base and bool(receipt.run and receipt.run.outcome != "unrunnable")


def _move(paths: Paths, asked: RemoveTask, facts: Facts, latest: Ledger, rest: Subset, said: str) -> Removal:
    top, branch, new = worktrees.repository(paths), asked.team_branch, rest.record
    team_branch.require_movable(paths, branch)
    for entry in rest.left_out:
        _keep_work(top, entry, facts(entry.task).branch)
    result = Removal({entry.task: entry.commit for entry in rest.left_out}, rest=said)
    removals = dict([*latest.removals.items(), (asked.key, result)][-_REMEMBERED:])
    # The task that clashed with the user's commits may be among those that leave, so the branch tries to follow again.
    record = replace(latest, tip=new.tip, entries=new.entries, unchecked=new.unchecked, seen=new.base, clash=None)
    team_branch.store(paths, top, branch, replace(record, removals=removals))
    return replace(result, notices=team_branch.keep_up(paths, branch)[1])


def _keep_work(top: Path, entry: LandedTask, branch: str | None) -> None:
    """The task resumes on its own branch, which the user may have tidied away."""
    task_record.keep(top, branch or entry.task, entry.commit)
    if branch and not repo.tip_of(top, branch):
        repo.git(top, "update-ref", f"refs/heads/{branch}", entry.commit)
