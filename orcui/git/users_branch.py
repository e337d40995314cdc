"""Which of the user's checkouts and branches the teams work for: those where supervision was started."""

import shutil
import time
from itertools import islice, pairwise
from pathlib import Path

import msgspec

from orcui.git import repo, worktrees
from orcui.host.files import read_json
from orcui.host.paths import Paths, git_dir, main_checkout, write_private

OWN_PREFIXES = ("orcui", "orcui-task", "orcui-saved", "orcui-pr")
_MOST_DROPPED = 20


class Origin(msgspec.Struct, frozen=True):
    linked: str | None = None  # the linked worktree, or None for the main checkout, which may be moved
    branch: str | None = None
    time: float = 0


def origin(paths: Paths) -> Origin:
    return read_json(paths.state / "origin.json", Origin) or Origin()


def note_start(paths: Paths, folder: Path) -> None:
    """Record where `run` was given or the room was opened."""
    project, here = main_checkout(paths.root), main_checkout(folder.resolve())
    if project is None:
        return
    linked = here[0] if here and here[0] != here[1] == project[1] else None
    if linked and worktrees.is_own(paths, linked):
        linked = None
    # Git need not be installed for work in place.
    head = repo.attempt(linked or project[1], "symbolic-ref", "-q", "HEAD").out.strip() if shutil.which("git") else ""
    noted = Origin(str(linked) if linked else None, _if_users(head.removeprefix("refs/heads/")), time.time())
    write_private(paths.state / "origin.json", msgspec.json.encode(noted))


def _if_users(branch: str | None) -> str | None:
    return branch if branch and not branch.startswith(tuple(f"{prefix}/" for prefix in OWN_PREFIXES)) else None


def current(checkout: Path | None) -> str | None:
    """None while they only look around: at an old commit, or at work that may never have been verified."""
    return _if_users(repo.branch_of(checkout)) if checkout else None


def checkout(paths: Paths, main: Path) -> Path | None:
    """Where the user works. None if that was a worktree which is gone, and its branch is checked out nowhere."""
    start = origin(paths)
    if start.linked is None:
        return main
    known = {top: branch for top, branch in worktrees.checkouts(main).items() if _is_sound(top)}
    if Path(start.linked) in known:
        return Path(start.linked)
    if not (start.branch and repo.tip_of(main, start.branch)):
        return main
    return next((top for top, held in known.items() if held == start.branch and not worktrees.is_own(paths, top)), None)


def dropped_since(top: Path, branch: str, logged: int | None) -> tuple[int, list[str]]:
    """The length of the branch's reflog, and the tips that it has had and lost since that was `logged`."""
    visited = repo.attempt(top, "rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--").out.split()
    new = visited[: max(0, len(visited) - logged)] if logged is not None else []
    lost = (old for later, old in pairwise(new) if not repo.contains(top, later, old))
    return len(visited), list(islice(lost, _MOST_DROPPED))


def _is_sound(top: Path) -> bool:
    return (top / ".git").exists() and git_dir(top).is_dir()
