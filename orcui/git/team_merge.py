"""Bringing a team's tasks into the user's branch. Callers hold `worktrees.lock(paths.root)`.

The commits are made first, with no checkout, so the user's only ever moves forward, whole or not at all.
"""

import shlex
import time
from pathlib import Path

from msgspec.structs import replace

from orcui.git import ledger, repo, signing, team_branch, users_branch, worktrees
from orcui.host.paths import Paths, git_dir
from orcui.model.errors import RefusedError
from orcui.model.text import counted

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def merge(paths: Paths, branch: str) -> str:
    """Returns what to tell the human."""
    top = worktrees.repository(paths)
    if repo.tip_of(top, branch) is None and ledger.load(paths, branch) is None:
        raise RefusedError(f"There is no branch {branch}: only workers with worktree = true put their work on one.")
    checkout, users = _destination(paths, top)
    head = repo.git(checkout, "rev-parse", "HEAD")
    record = team_branch.rebuilt(top, team_branch.refresh(paths, branch)[0], head)
    record = replace(record, follows=users, logged=record.logged if users == record.follows else None)
    if record.clash:
        notice = team_branch.clash_notice(paths, top, branch, record)
        raise RefusedError(f"Nothing was changed. {notice.text}\n  {shlex.join(notice.remedy)}")

    commits = [each.placed for each in record.waiting if each.placed != each.onto]
    incoming = repo.changed(top, head, record.tip)
    said = [f"{users} already has everything on {branch}."]
    if commits:
        head = _advance(paths, checkout, users, head, commits, incoming)
        said = [f"Merged {branch} into {users}: {counted(len(incoming), 'file')} changed."]
        if record.unchecked:
            said.append(f"{users} has changed since this work was checked, and the result has not been checked.")

    now = time.time()
    entries = tuple(replace(each, delivered=each.delivered or now) for each in record.entries)
    said += [f"Commits on {branch} that orcui did not make were left out, and are on {name}." for name in record.strays]
    after = replace(record, base=head, tip=head, seen=head, entries=entries, unchecked=False, strays=())
    team_branch.store(paths, top, branch, after)
    return "\n".join(said)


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


def _advance(paths: Paths, checkout: Path, users: str, head: str, commits: list[str], incoming: list[str]) -> str:
    if overlap := sorted(set(incoming) & set(repo.modified(checkout))):
        raise RefusedError(
            f"The team's work changes {team_branch.listed(overlap)}, where you have uncommitted changes. "
            "Nothing was changed.\nCommit or stash them, then merge again."
        )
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
