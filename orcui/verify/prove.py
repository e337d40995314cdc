"""Prove: three runs, each made only where it can tell something about a candidate whose check is not red."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from orcui.checks import runners
from orcui.checks.running import Trial
from orcui.model.receipt import Doubt, Receipt
from orcui.model.text import gist, last_words
from orcui.verify import test_names
from orcui.verify.edits import fit_to_show
from orcui.verify.file_kinds import is_suite
from orcui.verify.runs import CleanRuns
from orcui.verify.test_edits import weakened
from orcui.verify.test_names import file_of, leaf, stem
from orcui.verify.variants import SplitChange

SLOW_S = 300
_MOST_PROOFS = 50
_OLD_TESTS = "the base's tests on the new code"
_NEW_TESTS = "the new tests on the base's code"
_EMPTIED = "the check with the changed source emptied"


def prove(runs: CleanRuns, receipt: Receipt, trial: Trial, progress: Callable[[str], None]) -> Receipt:
    base, commit, counted = receipt.base or "", receipt.commit or "", runs.count
    before = runs.known(base)
    if before is None:
        if set(_split(runs, base, commit, trial).docs) >= set(receipt.files):
            return receipt
        progress("Checking the base")
        before = runs.of(base)
    receipt = _Proof(runs, base, commit, trial, before, progress).added_to(receipt)
    return replace(receipt, runs=receipt.runs + runs.count - counted, base_passed=before.run.passed)


def _split(runs: CleanRuns, base: str, commit: str, *trials: Trial) -> SplitChange:
    names = (name for trial in trials for name in test_names.ran(trial))
    tested = {posixpath.normpath(posixpath.join(runs.inside, file_of(name))) for name in names}
    return SplitChange(runs, base, commit, tested, red=any(trial.run.red for trial in trials))


def mends(trial: Trial, before: Trial) -> bool:
    """Whether something that was red on the base is red no longer."""
    if not trial.run.red:
        return before.run.red
    failures = before.run.failures
    return bool(set(failures) - test_names.same_failures(failures, trial, before) - set(trial.flaky))


class _Proof:
    def __init__(
        self, runs: CleanRuns, base: str, commit: str, trial: Trial, before: Trial, progress: Callable[[str], None]
    ) -> None:
        self.runs, self.base, self.commit, self.progress = runs, base, commit, progress
        self.trial, self.before = trial, before
        self.split = _split(runs, base, commit, trial, before)
        self.most_runs = runs.count + (1 if trial.run.seconds > SLOW_S else 2)
        self.flaky = {*trial.flaky, *before.flaky}
        self.notes: list[str] = []
        self.gone, self.new = test_names.differences(before, trial, self.split.edits)
        # A project's first tests change no demand, and a check that had nothing to run was not red by a failure.
        self.first_tests = not (self.split.base_has_tests or before.run.total) and bool(trial.run.total)
        self.mends = mends(trial, before) and not self.first_tests

    def added_to(self, receipt: Receipt) -> Receipt:
        old_tests, doubts = self._run_old_tests()
        doubts += self._no_longer_run(old_tests)
        by_old = self._mended_under(old_tests) if old_tests and self.split.source else set()
        by_new = self._fail_on_old_code(old_tests)
        proofs = sorted((by_old | by_new) - self.flaky)
        untested = not proofs and self._green_when_emptied()
        return replace(
            receipt,
            doubts=(*receipt.doubts, *fit_to_show(doubts)),
            proven_by=tuple(proofs[:_MOST_PROOFS]),
            untested=untested,
            turned_green=self.mends and not self._has_new_test(set(proofs) - by_old),
            notes=(*receipt.notes, *self.notes),
        )

    def _has_new_test(self, proofs: set[str]) -> bool:
        return any(stem(name) in self.new for name in proofs)

    def _run(self, what: str, tree: str, files: Sequence[str], *, believed: bool = False) -> Trial | None:
        """Of those files if they can be selected, else of the whole check. None if it tells nothing."""
        trial = self.runs.known(tree)
        if trial is None:
            self.progress(f"Running {what}")
            trial = self.runs.selected(self.commit, tree, files, believed=believed) if files else None
            if trial is None or (trial.run.red and not trial.run.failures and trial.run.outcome != "timeout"):
                trial = self._whole(what, tree, believed=believed)
        if trial and trial.run.outcome in ("timeout", "unrunnable"):
            self.notes.append(f"The run of {what} {'timed out' if trial.run.outcome == 'timeout' else 'erred'}.")
            return None
        self.flaky.update(trial.flaky if trial else ())
        return trial

    def _whole(self, what: str, tree: str, *, believed: bool = False, again: bool = True) -> Trial | None:
        if self.runs.count >= self.most_runs and not self.runs.known(tree):
            self.notes.append(f"The run of {what} was skipped: Prove had used its full runs.")
            return None
        return self.runs.variant(self.commit, tree, believed=believed, again=again)

    def _run_old_tests(self) -> tuple[Trial | None, list[Doubt]]:
        """What the base's tests make of the new code, if that is known."""
        split = self.split
        files = [path for path in split.suites if path in split.base_files]
        whole = bool(split.support or split.sections)
        if self.mends and split.suites:
            failed = {self._path(name) for name in self.before.run.failures}
            files, whole = sorted({*files, *failed}), whole or not failed or not failed <= split.base_files
        if self.first_tests or not (files or whole):
            return self.trial, []
        trial = self._run(_OLD_TESTS, split.old_tests_on_new_code(), [] if whole else files, believed=True)
        if trial is None:
            runs = self.runs
            return None, [
                *weakened(runs.top, self.base, self.commit, runs.check.command, runs.settings, None, runs.inside)
            ]
        failures = trial.run.failures
        only_here = set(failures) - test_names.same_failures(failures, self.trial, trial) - self.flaky
        if only_here:
            unloaded = only_here & set(trial.unloaded)
            return trial, [
                *self._doubts("changed test", unloaded, "as the base has it does not load on the new code"),
                *self._doubts("changed test", only_here - unloaded, "fails with the base's tests and settings"),
            ]
        if trial.run.red and not trial.run.complete and not (failures and self.trial.run.red):
            said = last_words(trial.run.excerpt, 2, 130)
            return trial, [Doubt("edited check", self._suspect(), f"the check fails as the base defined it: {said}")]
        return trial, []

    def _no_longer_run(self, old_tests: Trial | None) -> list[Doubt]:
        reported = set(map(stem, old_tests.run.failures)) if old_tests and old_tests is not self.trial else set()
        had, has = self.before.run.total or 0, self.trial.run.total or 0
        if not self.before.passed and had > has and not reported:
            return [Doubt("removed test", self._suspect(), f"the check runs {has} tests, and the base's ran {had}")]
        return [*self._doubts("removed test", self.gone - reported, "ran on the base, and no longer does")]

    def _mended_under(self, old_tests: Trial) -> set[str]:
        failed = set(self.before.run.failures) if self.mends else set()
        named = {name for name in old_tests.passed if file_of(name) in failed}
        return _passing(self.trial, _passing(old_tests, named | (failed - set(self.before.unloaded))))

    def _fail_on_old_code(self, old_tests: Trial | None) -> set[str]:
        split = self.split
        files = split.kept([*split.suites, *filter(is_suite, split.support)])
        check, folder = self.runs.check, self.runs.top / self.runs.inside
        named = self.trial.passed or runners.is_known(check.command, folder, check.asking(check.env))
        if not (split.source and named and (files or split.kept(split.support))):
            return set()
        trial = self._run(_NEW_TESTS, split.new_tests_on_old_code(), files)
        if trial is None:
            return set()
        # A file that does not load shows nothing of the tests that it had, or that failed to load the other way too.
        unloaded = set(trial.unloaded) - set(old_tests.unloaded if old_tests else ())
        known = bool(self.before.passed) or not self.before.run.red or self.first_tests
        new = {name for name in self.trial.passed if known and stem(name) in self.new and self._is_in(name, unloaded)}
        return _passing(self.trial, set(trial.run.failures) - set(trial.unloaded)) | (new - test_names.ran(trial))

    def _is_in(self, name: str, files: set[str]) -> bool:
        """A Go test is named by its package, and not by its file."""
        texts = (edit.new.text for edit in self.split.edits if edit.new.path in map(self._path, files))
        return file_of(name) in files or any(f"func {leaf(name)}(" in text for text in texts)

    def _green_when_emptied(self) -> bool:
        split = self.split
        if not split.kept(split.source) or self.trial.run.outcome == "no tests":
            return False
        tree, files = split.emptied(), split.kept(split.suites)
        if tree == self.trial.run.tree:
            return False
        self.progress(f"Running {_EMPTIED}")
        few = self.runs.selected(self.commit, tree, files, believed=False, again=False) if files else None
        if few and set(few.run.failures) - set(self.trial.run.failures):
            return False
        trial = self._whole(_EMPTIED, tree, again=False)
        if trial and trial.run.outcome in ("timeout", "unrunnable"):
            self.notes.append(f"The run of {_EMPTIED} did not finish.")
        # With their file, Rust's inline tests are emptied too, and nothing fails.
        same = trial and trial.run.does_as_well_as(self.trial.run)
        if same:
            self.notes.append(f"The check does as well with {_some(split.kept(split.source))} emptied.")
        return bool(same)

    def _path(self, name: str) -> str:
        """The file of a test, where its name tells it, as a path or as a Python module."""
        path = posixpath.normpath(posixpath.join(self.runs.inside, file_of(name)))
        module = posixpath.join(self.runs.inside, file_of(name).rpartition(".")[0].replace(".", "/") + ".py")
        return module if module in self.split.base_files and path not in self.split.base_files else path

    def _file_with(self, name: str) -> str:
        if (path := self._path(name)) in self.split.base_files:
            return path
        written = re.compile(rf"(?<!\w){re.escape(leaf(name))}(?!\w)")
        return next((edit.old.path for edit in self.split.edits if written.search(edit.old.text)), self._suspect())

    def _suspect(self) -> str:
        split = self.split
        return next(iter([*split.support, *split.sections, *split.suites, *split.source, *split.manifests]), "")

    def _doubts(self, kind: str, names: Iterable[str], text: str) -> Iterator[Doubt]:
        by_file: dict[str, list[str]] = {}
        for name in sorted(names):
            by_file.setdefault(self._file_with(name), []).append(name.partition("::")[2] or name)
        for path, tests in by_file.items():
            yield Doubt(kind, path, f"{_some([gist(test, 60) for test in tests])} {text}")


def _passing(trial: Trial, names: set[str]) -> set[str]:
    """Of tests that the run has. Some runners name only the failures, and count the rest."""
    run = trial.run
    only_counted = not trial.passed and run.passed and run.complete and run.skipped == 0
    return names - set(run.failures) if only_counted else names & trial.passed


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} (and {len(names) - 1} more)"
