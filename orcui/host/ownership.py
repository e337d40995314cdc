"""Which state folder is a project's, so that the board follows a repository that moves, and a copy gets its own.

The repository names its state folder, in a file inside `.git`, and the state folder describes its repository. A copy
has the same file, but does not fit the description. Nothing here writes, or runs a program.
"""

import json
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orcui.model.digest import checksum

OWNER_FILE = "owner.json"


class Owner(NamedTuple):
    root: str
    marker: str  # the file in the git folder
    device: int  # with the inode, of the git folder
    inode: int


def short_name(root: Path) -> str:
    """Safe in a path and in tmux."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", root.name).strip("-")[:30] or "project"


def _digest(path: Path) -> str:
    return checksum(os.fsencode(path), 10)


def name_by_path(root: Path) -> str:
    return f"{short_name(root)}-{_digest(root)}"


def describe(root: Path, top: Path, git: Path) -> Owner | None:
    """A repository may hold several projects, each with a marker of its own."""
    try:
        found = git.stat()
    except OSError:
        return None
    return Owner(str(root), str(git / f"orcui-board-{_digest(root.relative_to(top))}"), found.st_dev, found.st_ino)


def owner_of(state: Path) -> Owner | None:
    try:
        return Owner(**json.loads((state / OWNER_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _text(file: Path | str) -> str:
    try:
        return os.fsdecode(Path(file).read_bytes()).strip()
    except OSError:
        return ""


def state_name(projects: Path, root: Path, top: Path, me: Owner | None) -> str:
    marked = _text(me.marker) if me else ""
    owner = owner_of(projects / marked) if re.fullmatch(r"[\w-]+", marked) else None
    if me and owner and _is_same(owner, me, marked):
        return marked
    first = name_by_path(root)
    if me and not os.path.exists(projects / first) and (older := _left_by_release_1(projects, root, top, me)):
        return older
    names = (f"{first}-{n}" if n > 1 else first for n in count(1))
    return next(name for name in names if not _has_moved_on(owner_of(projects / name), root, top, me))


def _is_same(owner: Owner, me: Owner, name: str) -> bool:
    if owner.root == me.root:
        return True
    # A move keeps the inode, unless it is to another disk. Then what tells it from a copy is that the original is gone.
    return owner.inode == me.inode if owner.device == me.device else _text(owner.marker) != name


def _has_moved_on(owner: Owner | None, root: Path, top: Path, me: Owner | None) -> bool:
    """Whether the board that was made for this path went with its repository. A new clone in its place inherits it."""
    if owner is None or owner.root != str(root):
        return owner is not None
    if me and (me.device, me.inode) == (owner.device, owner.inode):
        return False
    # It may have been renamed, and not used since.
    with suppress(OSError):
        for marker in top.parent.glob(f"*/.git/{Path(owner.marker).name}"):
            if marker.parent.stat().st_ino == owner.inode:
                return True
    return False


def worktree_links(git: Path) -> dict[Path, Path]:
    """The `.git` file of each linked worktree, and the folder that it should name."""
    return {Path(_text(file)): file.parent for file in git.glob("worktrees/*/gitdir")}


def _left_by_release_1(projects: Path, root: Path, top: Path, me: Owner) -> str | None:
    """It wrote no marker, but its workers' worktrees are in the state folder, and say where the repository was."""
    for link in worktree_links(Path(me.marker).parent):
        state, was = link.parent.parent.parent, Path(_text(link).removeprefix("gitdir: "))
        if was.is_absolute() and not os.path.exists(was) and owner_of(projects / state.name) is None:
            old_root = was.parent.parent.parent / root.relative_to(top)
            if state.name == name_by_path(old_root) and os.path.isdir(projects / state.name):
                return state.name
    return None
