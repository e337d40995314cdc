"""Files that a worker wrote and no commit holds. They wait in the state folder, and come back with their task."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from orcui.git import generated_files, repo
from orcui.host.files import read_json, replace_with_copy
from orcui.host.paths import git_dir, private, write_private

_SETUP_NOTE = "orcui-setup"
# Only where git ignores them. The last line is what agent CLIs keep for themselves, such as granted permissions.
_TOOL_FILE = re.compile(
    r"(^|/)(\.(cache|next|nuxt|turbo|vite|svelte-kit|parcel-cache|gradle|terraform|yarn|bundle)/"
    r"|(vendor|Pods|bower_components|site-packages)/"
    r"|\.claude/settings\.local\.json$|\.aider)"
)
_TOOL_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")


class SetupFiles(msgspec.Struct):
    """The ignored files that a worktree had before any work began."""

    files: dict[str, int]  # with the time of each
    folders: tuple[str, ...]


def _belongs_to_a_tool(top: Path, path: str) -> bool:
    if generated_files.is_generated(top, path) or _TOOL_FILE.search(path):
        return True
    return path.endswith("/") and any((top / path / mark).exists() for mark in _TOOL_MARKS)


def _files_under(top: Path, roots: Iterable[str]) -> set[str]:
    """Caches and dependencies aside."""
    found, waiting = set(), list(roots)
    while waiting:
        if _belongs_to_a_tool(top, path := waiting.pop()):
            continue
        if path.endswith("/"):
            with suppress(OSError), os.scandir(top / path) as entries:
                waiting += (path + each.name + "/" * each.is_dir(follow_symlinks=False) for each in entries)
        else:
            found.add(path)
    return found


def _as_of(top: Path, then_ns: float) -> SetupFiles:
    roots = repo.ignored(top)
    times = {path: generated_files.changed_ns(top / path) for path in _files_under(top, roots)}
    files = {path: time for path, time in times.items() if time <= then_ns and path.isprintable()}
    folders = (root for root in roots if root.endswith("/") and any(path.startswith(root) for path in files))
    return SetupFiles(files, tuple(folders))


def note_setup(top: Path, then_ns: float = float("inf")) -> SetupFiles:
    found = _as_of(top, then_ns)
    write_private(git_dir(top) / _SETUP_NOTE, msgspec.json.encode(found))
    return found


def _setup(top: Path) -> SetupFiles:
    # Release 1 kept no such note, only the time at which the worktree was ready.
    noted = read_json(git_dir(top) / _SETUP_NOTE, SetupFiles)
    return noted or note_setup(top, generated_files.changed_ns(git_dir(top) / "orcui-ready"))


def ignored(top: Path) -> list[str]:
    """The ignored files that a worker wrote, source first. Building again what `setup` built is not writing."""
    setup = _setup(top)

    def written(path: str) -> bool:
        if path in setup.files:
            return not path.startswith(setup.folders) and generated_files.changed_ns(top / path) > setup.files[path]
        return not path.startswith(setup.folders) or generated_files.may_be_authored(path)

    found = filter(written, _files_under(top, repo.ignored(top)))
    return sorted(found, key=lambda path: (not generated_files.may_be_authored(path), path))


def with_rules(top: Path, files: list[str]) -> tuple[str, ...]:
    asked = "".join(f"./{path}\0" for path in files)
    fields = (
        repo.attempt(top, "check-ignore", "-z", "--verbose", "--stdin", stdin=asked).out.split("\0") if files else []
    )
    rows = (fields[at : at + 4] for at in range(0, len(fields) - 1, 4))
    return tuple(f"{path.removeprefix('./')} (ignored by {file}:{line}: {rule})" for file, line, rule, path in rows)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        target.mkdir(parents=True, exist_ok=True)
        for each in source.iterdir():
            _copy(each, target / each.name)
    elif source.is_file() or source.is_symlink():
        replace_with_copy(source, target)


def set_aside(top: Path, files: Iterable[str], folder: Path) -> None:
    for path in files:
        _copy(top / path, private(folder) / path)


def remove(top: Path, files: Iterable[str]) -> None:
    """Of files that have been set aside. One that the worktree was given at its start stays."""
    setup = _setup(top)
    for path in files:
        file = top / path
        if path in setup.files:
            setup.files[path] = generated_files.changed_ns(file)
        elif file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        elif os.path.lexists(file):
            file.unlink()
            for parent in file.parents:
                if parent == top or any(parent.iterdir()):
                    break
                parent.rmdir()
    write_private(git_dir(top) / _SETUP_NOTE, msgspec.json.encode(setup))


def bring_back(folder: Path, top: Path) -> None:
    _copy(folder, top)
