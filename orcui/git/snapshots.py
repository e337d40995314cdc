"""A checkout's files as a git tree, made without touching its index or refs."""

import hashlib
import os
from itertools import islice
from pathlib import Path

from orcui.git import generated_files, repo, worktrees
from orcui.host.paths import Paths, private, write_private

_MOST_FILES = 50_000


def objects(paths: Paths, top: Path) -> dict[str, str]:
    """The environment in which git reads and writes the snapshots of work in place, outside the user's repository."""
    if worktrees.is_own(paths, top):
        return {}
    return _store(top, paths.state.resolve() / "objects" / hashlib.sha256(os.fsencode(top)).hexdigest()[:16])


def _store(top: Path, folder: Path) -> dict[str, str]:
    """Git puts new objects in that folder, and still reads the repository's."""
    link, theirs = folder / "info" / "alternates", os.fsencode(repo.common_dir(top) / "objects")
    if not link.exists() or link.read_bytes() != theirs:
        private(folder / "pack")
        write_private(link, theirs)
    return {"GIT_OBJECT_DIRECTORY": str(folder)}


def snapshot(paths: Paths, top: Path, base: str) -> str:
    """Everything that is not ignored. Generated files are as they are in `base`, even if a worker committed them."""
    with repo.spare_index(top) as env:
        # Status 1 is a file that git cannot store, such as a nested repository with no commit.
        added = repo.attempt(top, "add", "--all", "--ignore-errors", env=env)
        if added.status not in (0, 1):
            raise repo.failure(top, "add", added)
        known = generated_files.known(paths, top)
        strays = known.strays and known.strays - set(repo.names(top, "ls-files"))
        fields = repo.names(top, "diff-index", "--cached", "--raw", base, "--", env=env)
        undo = ""
        for entry, path in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, _, status = entry.lstrip(":").split()
            rewritten = status != "D" and (generated_files.is_cache(path) or path in known.reports)
            if rewritten or (status == "A" and (path in strays or generated_files.is_dependency(path))):
                undo += f"{mode} {blob}\t{path}\0"
        if undo:
            repo.git(top, "update-index", "-z", "--index-info", env=env, stdin=undo)
        return repo.git(top, "write-tree", env=env)


def uncommitted(top: Path, base: str, tree: str) -> tuple[str, ...]:
    """The paths in a snapshot that differ both from `base` and from HEAD."""
    return tuple(sorted(set(repo.changed(top, base, tree)) & set(repo.changed(top, repo.head_or_nothing(top), tree))))


def stamp(file: Path) -> tuple[int, int, int] | None:
    """Changes when the file is written."""
    try:
        found = file.lstat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino


def walk(folder: Path) -> list[Path]:
    """The files below a folder, caches and dependencies aside."""

    def wanted(name: str) -> bool:
        return name != ".git" and not generated_files.is_cache(f"{name}/") and not generated_files.is_dependency(name)

    found: list[Path] = []
    for parent, folders, files in islice(os.walk(folder), _MOST_FILES):
        folders[:] = sorted(filter(wanted, folders))
        found += (Path(parent, name) for name in sorted(files))
    return found


def mark(paths: Paths, folder: Path) -> str:
    """Changes when a file does. Far cheaper than a snapshot, and stores nothing."""
    if top := repo.top_of(folder):
        known = generated_files.known(paths, top)
        names = set(repo.modified(top)) - known.reports - known.strays
        files = [top / name for name in sorted(names) if not generated_files.is_cache(name)]
    else:
        files = walk(folder)
    facts = (top and repo.resolve(top, "HEAD^{tree}"), [(file, stamp(file)) for file in files[:_MOST_FILES]])
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
