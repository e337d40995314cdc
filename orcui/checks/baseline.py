"""The check as it stood before a task began, to tell old failures from new."""

import dataclasses
import os
import re
from pathlib import Path

from msgspec.structs import replace

from orcui.checks import cache
from orcui.checks.running import Check, run_check
from orcui.git import generated_files, repo, worktrees
from orcui.host.paths import Paths
from orcui.model.checks import CheckRun
from orcui.model.errors import OrcuiError

# These hold the new code, compiled, and a build through a link would write the old code over it.
_BUILT = {"build", "dist", "target", "out", "obj", "lib", "coverage", "reports", "test-results", ".next", ".gradle"}
_INSTALLS = re.compile(r"\b(?:pip3?|npm|pnpm|yarn|poetry|uv|bundle) +(?:install|ci|i|sync)\b")
_LARGEST_COPY = 50_000_000


def baseline(
    paths: Paths, check: Check, top: Path, inside: Path, base: str, tree: str, setup: str | None
) -> CheckRun | None:
    """None if it cannot be had. `tree` is the task's work, which must not be what gets tested."""
    try:
        old = repo.tree_of(top, base)
        if known := cache.load(check, inside, old):
            return known
        own = worktrees.is_own(paths, top)
        if not own and _INSTALLS.search(check.command):
            return None  # it would install the old code in the user's own environment
        commit = base if base != old else repo.commit_tree(top, old, [], "The files before the task")
        with worktrees.scratch(paths, "baseline", commit) as copy:
            if known := cache.load(check, inside, old):
                return known
            env = {}
            if own:
                worktrees.furnish(paths, copy, setup, check.cancel)
            else:
                _borrow_ignored(top, copy)
                env = {"PYTHONPATH": _import_path(check, top, copy, repo.changed(top, old, tree)), "UV_NO_SYNC": "1"}
            moved = dataclasses.replace(check, command=re.sub(_named(top), lambda _: str(copy), check.command))
            run = replace(run_check(moved, copy / inside, env).run, command=check.command, tree=old)
            cache.save(check, inside, run)
    except (OrcuiError, OSError):
        return None
    return run if run.outcome in ("passed", "failed") else None


def _named(top: Path) -> str:
    return rf"{re.escape(str(top))}(?![\w.-])"


def _borrow_ignored(top: Path, copy: Path) -> None:
    for name in repo.names(top, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"):
        source, target = top / name, copy / name
        if (
            generated_files.is_cache(name)
            or source.name in _BUILT
            or os.path.lexists(target)
            or not target.parent.is_dir()
        ):
            continue
        if source.name == "node_modules":
            for package in (*source.glob("*"), *source.glob("@*/*")):
                home = package.resolve()
                if home.is_relative_to(top) and "node_modules" not in home.parts:
                    raise OrcuiError(f"{package} leads to the new code.")
        if source.is_dir() or source.lstat().st_size > _LARGEST_COPY:
            target.symlink_to(source)
        elif source.is_file():
            worktrees.copy_file(source, target)


def _import_path(check: Check, top: Path, copy: Path, changed: list[str]) -> str:
    """Where the old copies of the changed modules are, to come before an editable install of the new ones."""
    given = check.env.get("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
    roots = re.sub(_named(top), lambda _: str(copy), given).split(os.pathsep)
    for name in changed:
        folders = [copy / parent for parent in Path(name).parents]
        packages = [folder for folder in folders[:-1] if (folder / "__init__.py").exists()]
        if name.endswith(".py") or packages:
            roots += [str(folder) for folder in folders if folder.name == "src"]
            roots.append(str(packages[-1].parent if packages else folders[0]))
            roots += [str(folder) for folder in folders if (folder / "pyproject.toml").exists()]
    return os.pathsep.join(dict.fromkeys(filter(None, roots)))
