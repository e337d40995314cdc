"""Running one check on any tree, in a clean checkout, and at most once for each tree."""

import dataclasses
import posixpath
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.checks import runners
from orcui.checks.running import Check, Trial, run_check
from orcui.git import repo, worktrees
from orcui.host.paths import Paths
from orcui.model.checks import CheckRun
from orcui.model.digest import digest
from orcui.model.settings import Settings
from orcui.model.work import TaskCheck
from orcui.verify import cache, checkout, import_path
from orcui.verify.furnishing import SetupError, included


class Runs:
    """What the places where a check may run have in common."""

    clean = False

    def __init__(self, paths: Paths, settings: Settings, check: TaskCheck, cancel: Event, top: Path, inside: str):
        self.paths, self.settings, self.cancel, self.top = paths, settings, cancel, top
        self.inside = inside  # the folder in which the check runs, from the top
        self.check = Check(check.command or "", check.env, settings.checks, paths, cancel)
        self.objects: repo.Env = None
        self.count = 0  # of the whole check
        self.made: set[str] = set()  # the trees whose result is not from an earlier time

    @cached_property
    def imports(self) -> import_path.ImportPath:
        return import_path.find(self.check.containment, self.check.command, self.check.env)

    def tree_of(self, commit: str) -> str:
        return repo.tree_of(self.top, commit, self.objects)

    def known(self, commit: str) -> Trial | None:
        return self._entry(self.tree_of(commit)).load()

    def of(self, commit: str, *, anew: bool = False) -> Trial:
        tree = self.tree_of(commit)
        return self._whole(tree, lambda: self._run(commit), anew=anew)

    def _run(self, commit: str) -> Trial:
        raise NotImplementedError

    def _place(self) -> object:
        """All that a result depends on beside the check and the tree."""
        raise NotImplementedError

    def _entry(self, tree: str, files: Sequence[str] = ()) -> cache.CachedTrial:
        check, limits = self.check, self.settings.checks
        facts: tuple[object, ...] = (
            check.command,
            sorted(check.env.items()),
            self.inside,
            limits.junit,
            limits.timeout,
            self._place(),
        )
        facts += (limits.writable,) * limits.sandbox
        return cache.CachedTrial(self.paths, digest((facts, sorted(set(self.imports.roots.values())), tree, files)))

    def _whole(self, tree: str, run: Callable[[], Trial], *, anew: bool = False) -> Trial:
        entry = self._entry(tree)
        with entry.alone(self.cancel):
            trial = None if anew else entry.load()
            if trial is None:
                trial = run()
                trial = dataclasses.replace(trial, run=replace(trial.run, tree=tree, command=self.check.command))
                entry.save(trial)
                self.count += 1
                self.made.add(tree)
            return trial


class CleanRuns(Runs):
    clean = True

    def __init__(self, paths: Paths, settings: Settings, check: TaskCheck, cancel: Event) -> None:
        top = worktrees.repository(paths)
        super().__init__(paths, settings, check, cancel, top, folder_in(top, paths, check))
        self._furnished = digest((settings.setup, included(paths, top)))

    def variant(self, commit: str, tree: str, *, believed: bool, again: bool = True) -> Trial:
        """Of a tree that was made from `commit`. Only a red result that is to be `believed` runs `setup` again."""
        return self._whole(tree, lambda: self._run(commit, tree, believed=believed, again=again))

    def selected(
        self, commit: str, tree: str, files: Sequence[str], *, believed: bool, again: bool = True
    ) -> Trial | None:
        """Of the tests in those files alone. None where the check cannot be narrowed to them."""
        entry = self._entry(tree, files)
        if trial := entry.load():
            return trial
        with checkout.take(self.paths, self.settings, self.cancel) as place:
            place.copy.fill(commit, tree)
            local = [posixpath.relpath(file, self.inside or ".") for file in files]
            command = runners.selecting(self.check.command, place.copy.top / self.inside, local)
            if command is None:
                return None
            trial = self._run_in(place, dataclasses.replace(self.check, command=command), commit, tree, believed, again)
        entry.save(trial)
        return trial

    def _place(self) -> object:
        return self._furnished

    def _run(self, commit: str, tree: str | None = None, *, believed: bool = True, again: bool = True) -> Trial:
        with checkout.take(self.paths, self.settings, self.cancel) as place:
            return self._run_in(place, self.check, commit, tree, believed, again)

    def _run_in(
        self, place: checkout.Checkout, check: Check, commit: str, tree: str | None, believed: bool, again: bool
    ) -> Trial:
        folder, env = place.copy.top / self.inside, self.imports.env(place.copy.top)
        stale = False

        def set_up_again() -> None:
            nonlocal stale
            if stale:
                stale = False
                place.hold(commit, tree, anew=True)
            folder.mkdir(parents=True, exist_ok=True)

        def attempt() -> Trial:
            folder.mkdir(parents=True, exist_ok=True)
            return run_check(check, folder, env, again=again, keep_going=bool(tree), before_again=set_up_again)

        try:
            stale = not place.hold(commit, tree) and believed and bool(self.settings.setup)
            trial = attempt()
            if stale and trial.run.outcome == "unrunnable":
                set_up_again()
                trial = attempt()
        except SetupError as error:
            return Trial(CheckRun(check.command, "unrunnable", excerpt=error.cause))
        return trial


def folder_in(top: Path, paths: Paths, check: TaskCheck) -> str:
    """Where the check runs, from the top of any checkout."""
    inside = posixpath.relpath((paths.root / check.dir).resolve(), top)
    return "" if inside == "." else inside
