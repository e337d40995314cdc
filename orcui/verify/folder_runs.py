"""Running a check in the folder where the work was done, and on other commits with that folder's dependencies."""

import dataclasses
import os
import re
from pathlib import Path
from threading import Event

from orcui.checks.running import Trial, run_check
from orcui.git import generated_files, repo, snapshots, worktrees
from orcui.host.paths import Paths
from orcui.model.checks import CheckRun
from orcui.model.settings import Settings
from orcui.model.work import TaskCheck
from orcui.verify import checkout
from orcui.verify.runs import Runs

# These hold the new code, compiled, and a build through a link would write the old code over it.
_BUILT = {"build", "dist", "target", "out", "obj", "lib", "coverage", "reports", "test-results", ".next", ".gradle"}
_INSTALLS = re.compile(r"\b(?:pip3?|npm|pnpm|yarn|poetry|uv|bundle) +(?:install|ci|i|sync)\b")
_LARGEST_COPY = 50_000_000


class FolderRuns(Runs):
    def __init__(
        self, paths: Paths, settings: Settings, check: TaskCheck, cancel: Event, folder: Path, held: str
    ) -> None:
        """`held` is the commit or snapshot whose files the folder has."""
        top = repo.top_of(folder) or folder
        super().__init__(paths, settings, check, cancel, top, "/".join(folder.relative_to(top).parts))
        self.objects = snapshots.objects(paths, top)
        self._held = self.tree_of(held)

    def of(self, commit: str, *, anew: bool = False) -> Trial:
        # A tree does not show an edit inside a submodule.
        unseen = self.tree_of(commit) == self._held and (self.top / ".gitmodules").exists()
        return super().of(commit, anew=anew or unseen)

    def _place(self) -> object:
        return str(self.top)

    def _run(self, commit: str) -> Trial:
        return self._in_folder() if self.tree_of(commit) == self._held else self._in_copy(commit)

    def _in_folder(self) -> Trial:
        """Learning which files the check generates, which are no part of the next snapshot."""
        top = self.top
        before = {path: snapshots.stamp(top / path) for path in repo.modified(top)}
        strays = generated_files.known(self.paths, top).strays
        trial = run_check(self.check, top / self.inside, self.imports.env(top))
        written = {path for path in repo.modified(top) if before.get(path) != snapshots.stamp(top / path)}
        reports = {path for path in written if top / path in trial.reports or generated_files.is_report(path)}
        new = (path for path in repo.untracked(top) if path not in before or path in strays)
        generated_files.learn(self.paths, top, (p for p in new if not generated_files.may_be_authored(p)), reports)
        return trial

    def _in_copy(self, commit: str) -> Trial:
        if _INSTALLS.search(self.check.command) and not worktrees.is_own(self.paths, self.top):
            return self._not_run("It would install that code in your own environment.")
        with checkout.borrow_plain(self.paths, self.top, commit, self.cancel, self.objects) as copy:
            if package := self._link_ignored(copy):
                return self._not_run(f"{package} leads to the code in {self.top}.")
            here = re.compile(rf"{re.escape(str(self.top))}(?![\w.-])")
            linked = [self.top / name for name in ignored_in(self.top) if (copy / name).is_symlink()]
            command = here.sub(lambda _: str(copy), self.check.command)
            moved = dataclasses.replace(
                self.check, command=command, linked=[each for each in linked if not each.is_symlink()]
            )
            (copy / self.inside).mkdir(parents=True, exist_ok=True)
            # Were the new code loaded here, each new failure would pass for an old one.
            imports = self.imports.and_modules(self.top, repo.changed(self.top, commit, self._held, self.objects))
            return run_check(moved, copy / self.inside, imports.env(copy) | {"UV_NO_SYNC": "1"})

    def _not_run(self, why: str) -> Trial:
        return Trial(CheckRun(self.check.command, "unrunnable", excerpt=f"The check was not run. {why}"))

    def _link_ignored(self, copy: Path) -> Path | None:
        """Returns a package that would bring the folder's own code with it, if there is one."""
        for name in ignored_in(self.top):
            source, target = self.top / name, copy / name
            if source.name in _BUILT or os.path.lexists(target) or not target.parent.is_dir():
                continue
            if source.name == "node_modules":
                for package in (*source.glob("*"), *source.glob("@*/*")):
                    home = package.resolve()
                    if home.is_relative_to(self.top) and "node_modules" not in home.parts:
                        return package
            if source.is_dir() or source.lstat().st_size > _LARGEST_COPY:
                target.symlink_to(source)
            elif source.is_file():
                worktrees.copy_file(source, target)
        return None


def ignored_in(top: Path) -> list[str]:
    """Caches aside."""
    return [name for name in repo.ignored(top) if not generated_files.is_cache(name)]
