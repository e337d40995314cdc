"""Reading and moving several refs at once."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orcui.git import repo

_LOCK_LIFE_S = 20


def under(folder: Path, *prefixes: str) -> dict[str, str]:
    lines = repo.git(folder, "for-each-ref", "--format=%(refname) %(objectname)", *prefixes).split("\n")
    return dict(line.partition(" ")[::2] for line in lines if line)


def move(folder: Path, moves: Mapping[str, str | None], expected: Mapping[str, str] | None = None) -> None:
    """All or none. None deletes a ref. `expected` says where some of them must still be."""
    if not moves:
        return
    orders = "".join(
        (f"update {ref} {commit}" if commit else f"delete {ref}")
        + (f" {expected[ref]}\n" if expected and ref in expected else "\n")
        for ref, commit in moves.items()
    )
    if repo.attempt(folder, "update-ref", "--stdin", stdin=orders).status:
        shared = Path(repo.git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir"))
        for ref in moves:
            outwait(shared / f"{ref}.lock")
        repo.git(folder, "update-ref", "--stdin", stdin=orders)


def outwait(lock: Path) -> None:
    """Wait for a git that is still at work, and remove the lock of one that was killed."""
    with suppress(FileNotFoundError, NotADirectoryError):
        while 0 <= time.time() - lock.stat().st_mtime < _LOCK_LIFE_S:
            time.sleep(0.1)
        lock.unlink()
