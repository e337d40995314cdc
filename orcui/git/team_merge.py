"""Bringing a team's tasks into the user's branch. Callers hold `worktrees.lock(paths.root)`.

The commits are made first, with no checkout, so the user's only ever moves forward, whole or not at all.
"""

import shlex
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from orcui.git import ledger, repo, signing, subsets, team_branch, users_branch, worktrees
from orcui.git.ledger import LandedTask, Ledger
from orcui.git.subsets import Facts
from orcui.host.paths import Paths, git_dir
from orcui.model.effect import MergeTeam
from orcui.model.errors import RefusedError
from orcui.model.text import listed

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class MergePlan(NamedTuple):
    checkout: Path
    users: str  # the branch there
    head: str
    whole: Ledger  # on `head`, unless it clashes there
    coming: list[LandedTask]  # as they are placed on `head`
    staying: list[LandedTask]

    @property
    def tip(self) -> str:
        return self.coming[-1].placed if self.coming else self.head

    @property
    def files(self) -> list[str]:
        return repo.changed(self.checkout, self.head, self.tip)


def plan(paths: Paths, asked: MergeTeam, facts: Facts) -> MergePlan:
    """Refuses a merge that could not finish. For a dry run, nothing is written."""
    top, branch = worktrees.repository(paths), asked.team_branch
    if repo.tip_of(top, branch) is None and ledger.load(paths, branch) is None:
        raise RefusedError(f"There is no branch {branch}: only workers with worktree = true put their work on one.")
    checkout, users = _destination(paths, top)
    head = repo.git(checkout, "rev-parse", "HEAD")
    record = team_branch.stored(paths, top, branch) if asked.dry_run else team_branch.refresh(paths, branch)[0]
    record = team_branch.rebuilt(top, record, head)
    record = replace(record, follows=users, logged=record.logged if users == record.follows else None)
    if record.clash and (not asked.kept or facts(record.clash.task).kept):
        notice = team_branch.clash_notice(paths, top, branch, record)
        raise RefusedError(f"Nothing was changed. {notice.text}\n  {shlex.join(notice.remedy)}")
    coming, staying = _kept(top, record, head, facts) if asked.kept else (record.waiting, [])
    made = MergePlan(checkout, users, head, record, coming, staying)
    if overlap := sorted(set(made.files) & set(repo.modified(checkout))):
        raise RefusedError(
            f"The team's work changes {listed(overlap)}, where you have uncommitted changes. "
            "Nothing was changed.\nCommit or stash them, then merge again."
        )
    return made


def _kept(top: Path, record: Ledger, head: str, facts: Facts) -> tuple[list[LandedTask], list[LandedTask]]:
    on_head = replace(record, base=head, tip=head, entries=tuple(record.waiting))
    subset, staying = subsets.chosen(top, on_head, lambda task: facts(task).kept, facts)
    for at, entry in enumerate(staying):
        if facts(entry.task).kept:
            below = [each.task for each in staying[:at]]
            needed = [task for task in below if task in facts(entry.task).needs] or _sharing(top, entry, staying[:at])
            raise RefusedError(f"Nothing was changed. {_lacks(entry.task, needed)}")
    return list(subset.entries), staying


def _sharing(top: Path, entry: LandedTask, others: list[LandedTask]) -> list[str]:
    files = set(repo.changed(top, entry.base, entry.commit))
    return [each.task for each in others if files.intersection(repo.changed(top, each.base, each.commit))]


def _lacks(task: str, needed: list[str]) -> str:
    if not needed or ledger.EARLIER_WORK in needed:
        return f"{task} does not apply to your branch by itself. `orcui merge` brings all of the team's work."
    return f"{task} needs {', '.join(needed)}, which you have not kept. Run `orcui task keep {' '.join(needed)}` first."


def carry_out(paths: Paths, branch: str, made: MergePlan) -> None:
    top, head = worktrees.repository(paths), made.head
    if commits := [each.placed for each in made.coming if each.placed != each.onto]:
        head = _advance(paths, made.checkout, made.users, head, commits)
    now, brought = time.time(), {each.commit for each in made.coming}
    entries = tuple(replace(each, delivered=now) if each.commit in brought else each for each in made.whole.entries)
    after = team_branch.rebuilt(top, replace(made.whole, entries=entries, seen="", strays=()), head)
    team_branch.store(paths, top, branch, after)


def _destination(paths: Paths, top: Path) -> tuple[Path, str]:
    checkout = users_branch.checkout(paths, top)
    if checkout is None:
        start = users_branch.origin(paths)
        raise RefusedError(
            f"orcui was started on {start.branch} in {start.linked}, which is gone. "
            f"Check out {start.branch} somewhere, then merge again."
        )
    for name, operation in _OPERATIONS.items():
        if (git_dir(checkout) / name).exists():
            raise RefusedError(f"A {operation} is under way in {checkout}. Finish or abort it, then merge again.")
    users = users_branch.current(checkout)
    if users is None:
        raise RefusedError(f"{checkout} is not on a branch of yours. Switch to the one that should get the work.")
    return checkout, users


def _advance(paths: Paths, checkout: Path, users: str, head: str, commits: list[str]) -> str:
    new = commits[-1]
    if signing.is_wanted(checkout):
        new = head
        for commit in commits:
            new = signing.signed(paths, checkout, commit, new)
    # After a reset in the meantime, moving forward would bring back what the user had just dropped.
    if (repo.branch_of(checkout), repo.resolve(checkout, "HEAD")) != (users, head):
        raise RefusedError(f"{checkout} changed meanwhile, so nothing was merged. Merge again.")
    repo.git(checkout, "merge", "--ff-only", "--no-squash", "--no-overwrite-ignore", new)
    return new
