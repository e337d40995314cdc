"""A checkout's files as a git tree, made without touching its index or refs."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from orcui.git import generated_files, repo, submodules, worktrees
from orcui.host.paths import Paths, private, write_private
from orcui.model.digest import checksum, digest

_MOST_FILES = 50_000
_STAND_IN = "orcui keeps no copy of a file this large\n"


def objects(paths: Paths, top: Path) -> dict[str, str]:
    """The environment in which git reads and writes the snapshots of work in place, outside the user's repository."""
    if worktrees.is_own(paths, top):
        return {}
    return _store(top, paths.state.resolve() / "objects" / checksum(os.fsencode(top)))


def _store(top: Path, folder: Path) -> dict[str, str]:
    """Git puts new objects in that folder, and still reads the repository's."""
    link, theirs = folder / "info" / "alternates", os.fsencode(repo.common_dir(top) / "objects")
    if not link.exists() or link.read_bytes() != theirs:
        private(folder / "pack")
        write_private(link, theirs)
    return {"GIT_OBJECT_DIRECTORY": str(folder)}


@contextmanager
def quarantine(paths: Paths, top: Path) -> Iterator[dict[str, str]]:
    """The environment in which what git writes is thrown away, unless it is passed to `release`."""
    folder = private(paths.state.resolve() / "scratch") / f"{top.name}.objects"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield _store(top, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _needed(top: Path, tree: str, since: str, env: dict[str, str]) -> dict[str, Path]:
    """The objects that a tree adds, each with its place if it was written under `env`."""
    ids = repo.git(top, "rev-list", "--objects", "--no-object-names", tree, f"^{since}^{{tree}}", env=env).split()
    return {each: Path(env["GIT_OBJECT_DIRECTORY"], each[:2], each[2:]) for each in ids}


def release(top: Path, tree: str, base: str, env: dict[str, str]) -> None:
    """Bring a tree out of quarantine, into the repository."""
    folder = repo.common_dir(top) / "objects"
    # Children first, since git takes a tree that it has for whole.
    for name, file in reversed(_needed(top, tree, base, env).items()):
        if file.exists():
            (folder / name[:2]).mkdir(exist_ok=True)
            draft = shutil.copy(file, folder / name[:2] / f"tmp_obj_{os.urandom(4).hex()}")
            os.replace(draft, folder / name[:2] / name[2:])


def large_files(top: Path, tracked_in: str, env: repo.Env = None) -> list[str]:
    """The files that are new since a commit and too large to store."""
    staged = repo.names(top, "diff-index", "--cached", "--name-only", "--diff-filter=A", tracked_in, "--", env=env)
    new = (path for path in (*staged, *repo.untracked(top)) if not generated_files.is_generated(top, path))
    large = [path for path in new if repo.is_large(top / path)]
    filters = repo.names(top, "check-attr", "filter", "--", *large)[2::3] if large else []
    return [path for path, name in zip(large, filters, strict=True) if name != "lfs"]


def snapshot(paths: Paths, top: Path, base: str, env: repo.Env = None, unread: Iterable[str] = ()) -> str:
    """Everything that is not ignored. Generated and `unread` files are as in `base`, even if they were committed."""
    unread = set(unread)
    with repo.spare_index(top) as index:
        env = {**(env or {}), **index}
        new = set(repo.untracked(top))
        skipped = unread | {folder for path in new if (folder := generated_files.installed_in(top, path))}
        skipped |= {path for path in new if generated_files.is_mount_point(top, path)}
        known = generated_files.known(paths, top)
        wanted = ".\0" + "".join(f":(exclude,literal){path}\0" for path in skipped)
        options = ("--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul")
        added = repo.attempt(top, "add", *options, env=env, stdin=wanted)
        # Status 1 is a file that git cannot store, such as a nested repository with no commit.
        if added.status not in (0, 1):
            raise repo.failure(top, "add", added)
        tree = repo.git(top, "write-tree", env=env)

    def left_out(path: str, status: str) -> bool:
        if path in unread or (status != "D" and (generated_files.is_cache(path) or path in known.reports)):
            return True
        stray = (path in new or f"{path}/" in new) and (path in known.strays or generated_files.is_usual_report(path))
        return status == "A" and (stray or generated_files.is_generated(top, path))

    edits = repo.edits(top, base, tree, env)
    return edited(top, tree, {each.path: each.old for each in edits if left_out(each.path, each.status)}, env)


def edited(top: Path, tree: str, entries: dict[str, str], env: repo.Env = None) -> str:
    """The tree with other entries, each a mode and an id, at some paths. A mode of zero removes the path."""
    if not entries:
        return tree
    with tempfile.TemporaryDirectory(prefix="orcui-index-") as folder:
        env = {**(env or {}), "GIT_INDEX_FILE": f"{folder}/index"}
        repo.git(top, "-c", "index.sparse=false", "read-tree", tree, env=env)
        # Removals first, where a file takes the place of a folder.
        lines = "".join(sorted(f"{entry}\t{path}\0" for path, entry in entries.items()))
        repo.git(top, "update-index", "-z", "--index-info", env=env, stdin=lines)
        return repo.git(top, "write-tree", env=env)


def reverted(top: Path, tree: str, base: str, files: Iterable[str], env: repo.Env = None) -> str:
    """The tree with those files as they are in `base`."""
    files = set(files)
    edits = repo.edits(top, base, tree, env) if files else []
    return edited(top, tree, {each.path: each.old for each in edits if each.path in files}, env)


def in_place(paths: Paths, top: Path, base: str | None = None) -> str:
    """A snapshot of the user's own checkout, which git can read only under `objects`. With no base, it will be one."""
    env, head = objects(paths, top), repo.head_or_nothing(top)
    large = large_files(top, head)
    tree = snapshot(paths, top, base or head, env, unread=large)
    # A large file is there or not, and what it holds is nobody's change.
    missing = large and set(large) - set(repo.names(top, "ls-tree", "-r", "--name-only", tree, env=env))
    blob = missing and repo.git(top, "hash-object", "-w", "--stdin", env=env, stdin=_STAND_IN)
    entries = dict.fromkeys(missing, f"100644 {blob}")
    # No tree holds an edit inside a submodule, yet it must not pass for no change.
    for path in submodules.listed(top):
        if files := submodules.edited(top, path):
            facts = ascii([(file, stamp(top / file)) for file in files])
            entries[path] = "160000 " + repo.git(top, "hash-object", "--stdin", stdin=facts)
    tree = edited(top, tree, entries, env)
    # What is only staged, git may prune from the user's repository.
    if env and (borrowed := [name for name, file in _needed(top, tree, head, env).items() if not file.exists()]):
        pack = f"{env['GIT_OBJECT_DIRECTORY']}/pack/pack"
        repo.git(top, "pack-objects", "--quiet", pack, env=env, stdin="\n".join(borrowed) + "\n")
    return tree


def uncommitted(top: Path, base: str, tree: str, env: repo.Env = None) -> tuple[str, ...]:
    """The paths in a snapshot that differ both from `base` and from HEAD."""
    head = repo.head_or_nothing(top)
    return tuple(sorted(set(repo.changed(top, base, tree, env)) & set(repo.changed(top, head, tree, env))))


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
        names = {*repo.modified(top), *submodules.edited(top)} - known.reports - known.strays
        files = [top / name for name in sorted(names) if not generated_files.is_cache(name)]
    else:
        files = walk(folder)
    facts = (top and repo.resolve(top, "HEAD^{tree}"), [(file, stamp(file)) for file in files[:_MOST_FILES]])
    return digest(facts, 16)
