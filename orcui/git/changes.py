"""Applying the difference between two commits to a third, with no checkout and no index."""

from pathlib import Path

from orcui.git import repo
from orcui.model.errors import OrcuiError

# A fixed author and time, so that asking again stores no new objects.
_STAND_IN = {
    f"GIT_{who}_{key}": value
    for who in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "orcui"), ("EMAIL", "orcui@localhost"), ("DATE", "@1 +0000"))
}


def apply(top: Path, base: str, commit: str, onto: str) -> tuple[str, tuple[str, ...]]:
    """The tree of `onto` with the change from `base` to `commit`, and the paths in conflict.

    Each of the three may be a commit or a tree. Where there are conflicts, the tree holds git's markers.
    """
    old, theirs, ours = repo.git(top, "rev-parse", *(f"{each}^{{tree}}" for each in (base, commit, onto))).split()
    if ours in (old, theirs):
        return theirs, ()
    if theirs == old:
        return ours, ()
    # Git 2.39 cannot be told the base of a merge, so both sides are given it as their only ancestor.
    root = repo.git(top, "commit-tree", old, env=_STAND_IN)
    sides = [repo.git(top, "commit-tree", tree, "-p", root, env=_STAND_IN) for tree in (ours, theirs)]
    done = repo.attempt(top, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
    if done.status not in (0, 1) or not done.out:
        if "usage:" in done.err or "unknown rev --write-tree" in done.err:
            raise OrcuiError("Workers with worktree = true need git 2.38 or later. Upgrade git, then try again.")
        raise repo.failure(top, "merge-tree", done)
    tree, *conflicts = done.out.split("\0")[:-1]
    if done.status and not conflicts:  # as when a folder was split, and a new file could go to either part
        conflicts = repo.changed(top, old, theirs)
    return tree, tuple(conflicts)
