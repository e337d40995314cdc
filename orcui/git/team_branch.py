"""A team's branch: it follows the user's, takes verified work, and is never checked out.

Callers hold `worktrees.lock(paths.root)`.
"""

from pathlib import Path

import msgspec

from orcui.git import repo, worktrees
from orcui.host.files import read_json
from orcui.host.paths import Paths, git_dir, write_private
from orcui.model.errors import OrcuiError, RefusedError
from orcui.model.text import counted
from orcui.model.work import Notice

_OWN_BRANCHES = ("orcui/", "orcui-task/", "orcui-saved/")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class _Followed(msgspec.Struct):
    """The user's branch, and its commit when the team's last took it in."""

    branch: str | None = None
    commit: str | None = None


def _file(paths: Paths, branch: str) -> Path:
    return paths.state / "branches" / branch


def _followed(paths: Paths, branch: str) -> _Followed:
    return read_json(_file(paths, branch), _Followed) or _Followed()


def _follow(paths: Paths, branch: str, users: str | None, commit: str) -> None:
    write_private(_file(paths, branch), msgspec.json.encode(_Followed(users, commit)))


def _users_branch(main: Path) -> str | None:
    """None while they only look around: at an old commit, or at work that may never have been verified."""
    branch = repo.branch_of(main)
    return None if branch is None or branch.startswith(_OWN_BRANCHES) else branch


def _listed(files: list[str]) -> str:
    return ", ".join(files[:8]) + (f" and {len(files) - 8} more" if len(files) > 8 else "")


def checked_out(main: Path, branch: str) -> Path | None:
    return next((top for top, held in worktrees.checkouts(main).items() if held == branch), None)


def move(main: Path, branch: str, commit: str) -> None:
    if where := checked_out(main, branch):
        raise OrcuiError(f"{branch} is checked out in {where}, so it cannot move. Run `git switch --detach` there.")
    repo.git(main, "update-ref", f"refs/heads/{branch}", commit)


def _joined(paths: Paths, ours: str, theirs: str, message: str) -> tuple[str, list[str]]:
    """A commit that holds both, or else `ours` and the paths in conflict."""
    if repo.contains(paths.root, ours, theirs):
        return ours, []
    if repo.contains(paths.root, theirs, ours):
        return theirs, []
    with worktrees.scratch(paths, "merge", ours) as top:
        conflicts = repo.merge(top, theirs, message)
        return repo.git(top, "rev-parse", "HEAD"), conflicts


def keep_up(paths: Paths, branch: str) -> tuple[str, tuple[Notice, ...]]:
    return _take_in(paths, branch, at_rest=True), ()


def _take_in(paths: Paths, branch: str, *, at_rest: bool) -> str:
    """Take in the user's new commits if they merge cleanly, and return the tip.

    The user's branch is the one that the team's came from: a visit to another must not mix the two. Only a team with
    no task under way and no unmerged work starts afresh from wherever the user is now.
    """
    main = worktrees.repository(paths)
    tip, followed, current = repo.tip_of(main, branch), _followed(paths, branch), _users_branch(main)
    if tip and checked_out(main, branch):
        return tip
    name, theirs = followed.branch, followed.branch and repo.tip_of(main, followed.branch)
    afresh = at_rest and current and tip and (tip == followed.commit or (theirs and repo.contains(main, theirs, tip)))
    if tip is None or afresh:
        name = current
        theirs = new = repo.git(main, "rev-parse", "HEAD")
    else:
        if not theirs:
            name, theirs = current, current and repo.tip_of(main, current)
        if not theirs or repo.ask(main, "merge-base", tip, theirs) is None:
            return tip
        new, conflicts = _joined(paths, tip, theirs, f"Merge {name} into {branch}")
        if conflicts:
            return tip
    if new != tip:
        repo.git(main, "update-ref", f"refs/heads/{branch}", new)
    _follow(paths, branch, name, theirs)
    return new


def merge_into_users(paths: Paths, branch: str) -> str:
    """The merge is made elsewhere, so that the user's checkout only ever moves forward, whole or not at all."""
    main = worktrees.repository(paths)
    tip, users = repo.tip_of(main, branch), _users_branch(main)
    if tip is None:
        raise RefusedError(f"There is no branch {branch}: only workers with worktree = true put their work on one.")
    for name, operation in _OPERATIONS.items():
        if (git_dir(main) / name).exists():
            raise RefusedError(f"A {operation} is under way in {main}. Finish or abort it, then merge again.")
    if users is None:
        raise RefusedError(f"{main} is not on a branch of yours. Switch to the one that should get the work.")
    head = repo.git(main, "rev-parse", "HEAD")
    if repo.contains(main, head, tip):
        return f"{users} already has everything on {branch}."
    merged, conflicts = _joined(paths, head, tip, f"Merge {branch} into {users}")
    if conflicts:
        raise RefusedError(
            f"{branch} conflicts with your commits on {users} in {_listed(conflicts)}. Nothing was changed.\n"
            f"Run `git merge {branch}` and resolve them; the team's branch then follows yours again."
        )
    incoming = repo.changed(main, head, merged)
    if overlap := sorted(set(incoming) & set(repo.modified(main))):
        raise RefusedError(
            f"{branch} changes {_listed(overlap)}, where you have uncommitted changes. Nothing was changed.\n"
            "Commit or stash them, then merge again."
        )
    repo.git(main, "merge", "--ff-only", "--no-squash", "--no-overwrite-ignore", merged)
    if not checked_out(main, branch):
        move(main, branch, merged)
    _follow(paths, branch, users, merged)
    return f"Merged {branch} into {users}: {counted(len(incoming), 'file')} changed."
