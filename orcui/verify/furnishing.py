"""What a clean checkout holds beside its commit: the `.worktreeinclude` files, and what `setup` made.

All else that a run left is removed, but for the folders of tools that know by themselves what is out of date.
"""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

import msgspec

from orcui.git import generated_files, worktrees
from orcui.git.copies import Copy, delete
from orcui.git.snapshots import stamp
from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private
from orcui.host.sandbox import SandboxError
from orcui.model.digest import digest
from orcui.model.errors import OrcuiError
from orcui.model.settings import Settings
from orcui.verify.file_kinds import kind_of

_ENVIRONMENTS = ("node_modules", ".venv", "venv", ".tox", ".nox")
_BUILD_CACHES = (".gradle", ".build", "_build", "deps")
_BUILD_CACHE_MARKS = ("CACHEDIR.TAG", ".rustc_info.json", "CMakeCache.txt", "build.ninja")


class SetupError(OrcuiError):
    """It may be the commit's fault, as with a manifest that does not parse."""

    @property
    def cause(self) -> str:
        """Without the remedy."""
        return str(self).partition("\nMend ")[0]


class Furnished(msgspec.Struct):
    given: str  # a digest of the `setup` line, the included files and the manifests
    read: dict[str, str]  # the other tracked files that `setup` read, and their neighbours of the same type
    made: dict[str, str]  # a digest of each path that it left


def included(paths: Paths, top: Path) -> list[tuple[str, object]]:
    """The `.worktreeinclude` files, each with a stamp."""
    return [(name, stamp(top / name)) for name in worktrees.included(paths)]


def furnish(paths: Paths, copy: Copy, record: Path, settings: Settings, cancel: Event, *, anew: bool = False) -> bool:
    """Whether it had to start again from the tracked files, which `setup` may then have edited."""
    tracked, old, setup = copy.tracked(), read_json(record, Furnished), settings.setup
    manifests = [(path, blob) for path, blob in tracked.items() if kind_of(path) == "manifest"]
    given = digest((setup, included(paths, copy.source), manifests))
    if old and old.given == given and not anew and old.read == _alike(tracked, old.read):
        _sweep(copy, set(old.made), environments=True)
        if all(_state(copy.top / name) == state for name, state in old.made.items()):
            return False
    record.unlink(missing_ok=True)
    _sweep(copy, set(), environments=bool(old and old.given == given and not setup))
    files = list(tracked) if setup else []
    for name in files:
        _mark_unread(copy.top / name)
    try:
        worktrees.furnish(paths, copy.top, settings, cancel)
    except SandboxError:
        raise
    except OrcuiError as error:
        raise SetupError(str(error)) from None
    read = {name: tracked[name] for name in files if kind_of(name) != "manifest" and _was_read(copy.top / name)}
    copy.refresh()
    kept = (name for name in copy.others() if not _is_litter(name) and not _is_build_cache(copy.top / name))
    made = {name: _state(copy.top / name) for name in kept}
    write_private(record, msgspec.json.encode(Furnished(given, _alike(tracked, read), made)))
    return True


def _alike(tracked: dict[str, str], read: dict[str, str]) -> dict[str, str]:
    """A build that read one `.po` file below a folder would read a new one too."""

    def sort_of(path: str) -> tuple[str, str]:
        return path.partition("/")[0] if "/" in path else "", posixpath.splitext(path)[1] or path

    sorts = set(map(sort_of, read))
    return {path: blob for path, blob in tracked.items() if sort_of(path) in sorts}


def _mark_unread(file: Path) -> None:
    """A file system notes the next read of a file that was last read before it was written."""
    with suppress(OSError):
        os.utime(file, ns=(0, file.lstat().st_mtime_ns), follow_symlinks=False)


def _was_read(file: Path) -> bool:
    try:
        return file.lstat().st_atime_ns > 0 and not file.name.startswith(".git")
    except OSError:
        return False


def _is_litter(name: str) -> bool:
    lasting = name.endswith((".egg-info", *_ENVIRONMENTS))
    return not lasting and (generated_files.is_cache(name) or generated_files.is_cache(f"{name}/"))


def _is_build_cache(path: Path) -> bool:
    marked = path.name in _BUILD_CACHES or any(os.path.exists(path / mark) for mark in _BUILD_CACHE_MARKS)
    return marked and path.name not in _ENVIRONMENTS and not _is_litter(path.name)


def _sweep(copy: Copy, made: set[str], *, environments: bool) -> None:
    for name in copy.others():
        path = copy.top / name
        kept = name in made or _is_build_cache(path) or (environments and path.name in _ENVIRONMENTS)
        if not kept:
            delete(path)


def _state(path: Path) -> str:
    """Changes when a run adds, edits or removes anything at that path but a cache."""

    def stamps() -> Iterator[object]:
        if path.is_symlink() or not path.is_dir():
            yield stamp(path)
            return
        for parent, folders, files in os.walk(path):
            own = parent.endswith("node_modules")  # where tools keep .cache, .vite and the like
            folders[:] = sorted(name for name in folders if name != "__pycache__" and not (own and name[0] == "."))
            yield [(name, stamp(Path(parent, name))) for name in sorted(files) if not (own and name[0] == ".")]

    return digest(list(stamps()))
