"""A worktree's change, inspected before any of it is stored in the user's repository."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from orcui.git import repo, snapshots, submodules
from orcui.host.paths import Paths
from orcui.model.receipt import Doubt

# From a checkout, a base, a tree and git's environment, to the refusals and the doubts.
Inspect = Callable[[Path, str, str, repo.Env], tuple[tuple[Doubt, ...], tuple[Doubt, ...]]]


@dataclass(frozen=True)
class Draft:
    tree: str  # stored, and without what is refused or cannot land
    refusals: tuple[Doubt, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    nested: tuple[str, ...] = ()  # submodules and other repositories, with changes that cannot land
    nested_files: tuple[str, ...] = ()

    @property
    def refused(self) -> list[str]:
        return sorted({each.path for each in self.refusals})


def refuse_all(top: Path, base: str, tree: str, env: repo.Env) -> tuple[tuple[Doubt, ...], tuple[Doubt, ...]]:
    """Stands in for Inspect where nothing more may be committed."""
    return tuple(Doubt("unread", path, "not inspected") for path in repo.changed(top, base, tree, env)), ()


def too_large(top: Path, files: list[str]) -> tuple[Doubt, ...]:
    """Inspect would say the same, but only of a file that has been stored."""
    limit = f"over the {repo.LARGEST_FILE_MB} MB allowed outside Git LFS"
    sizes = {path: (top / path).lstat().st_size / 2**20 for path in files}
    return tuple(Doubt("large file", path, f"a file of {size:.0f} MB, {limit}") for path, size in sizes.items())


def of_files(paths: Paths, top: Path, base: str, inspect: Inspect) -> Draft:
    large = snapshots.large_files(top, base)
    with snapshots.quarantine(paths, top) as env:
        tree = snapshots.snapshot(paths, top, base, env, unread=large)
        nested = _nested(top, base, tree, env)
        refusals, doubts = inspect(top, base, tree, env)
        refusals = (*too_large(top, large), *(each for each in refusals if each.path not in nested))
        tree = snapshots.reverted(top, tree, base, [*nested, *(each.path for each in refusals)], env)
        snapshots.release(top, tree, base, env)
    return Draft(tree, refusals, doubts, tuple(nested), tuple(file for files in nested.values() for file in files))


def of_commit(top: Path, base: str, commit: str, inspect: Inspect) -> Draft:
    refusals, doubts = inspect(top, base, commit, None)
    tree = snapshots.reverted(top, repo.tree_of(top, commit), base, (each.path for each in refusals))
    return Draft(tree, refusals, doubts)


def _nested(top: Path, base: str, tree: str, env: repo.Env) -> dict[str, list[str]]:
    """The repositories inside whose change nobody else could fetch, each with the files that hold it."""
    known = submodules.listed(top)
    moved = {each.path for each in repo.edits(top, base, tree, env) if each.new.startswith("160000")}
    empty = (path[:-1] for path in repo.untracked(top) if path.endswith("/") and not repo.resolve(top / path, "HEAD"))
    found = {path: [path] for path in sorted({*moved, *empty} - set(known))}
    for path in known:
        committed, edited = submodules.unpublished(top, path) if path in moved else None, submodules.edited(top, path)
        if committed is not None or edited:
            found[path] = [*(committed or ()), *edited]
    return found
