"""Applying the difference between two commits to a third, with no checkout and no index."""

from pathlib import Path

from orcui.git import repo, trailer
from orcui.model.errors import OrcuiError

# A fixed author and time, so that asking again stores no new objects.
_STAND_IN = repo.as_orcui(DATE="@1 +0000")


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


def adds_nothing(top: Path, base: str, commit: str, onto: str) -> bool:
    return apply(top, base, commit, onto) == (repo.tree_of(top, onto), ())


def authorship(top: Path, commit: str) -> tuple[dict[str, str], str]:
    """The environment that gives another commit this one's author and date, and its message."""
    shown = repo.git(top, "rev-list", "-1", "--no-commit-header", "--date=raw", "--format=%an%n%ae%n@%ad%n%B", commit)
    name, email, date, message = (shown + "\n").split("\n", 3)
    return {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}, message.strip() + "\n"


def recommit(top: Path, commit: str, tree: str, parent: str, message: str | None = None) -> str:
    """A commit of `tree` with the author of another, and by default its message."""
    author, own = authorship(top, commit)
    return repo.commit_tree(top, tree, [parent], message or own, author)


def for_task(top: Path, task: str, base: str, candidate: str) -> str:
    """The candidate as a child of its base that names its task, which it usually is already."""
    message, line = authorship(top, candidate)[1], trailer.naming(task)
    named = line in message.splitlines()
    if named and repo.git(top, "rev-parse", f"{candidate}^@") == base:
        return candidate
    return recommit(top, candidate, f"{candidate}^{{tree}}", base, message if named else f"{message}\n{line}\n")
