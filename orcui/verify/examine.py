"""Check and Prove for one candidate, in the place where it can be checked."""

import re
from collections.abc import Callable
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.checks.running import Check, Trial, run_check
from orcui.git import generated_files, repo, snapshots, worktrees
from orcui.host.paths import CONFIG_NAME, Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.text import gist
from orcui.model.work import Examined, Notice, TaskCheck, Work
from orcui.verify.check import checked, reaches_no_test
from orcui.verify.file_kinds import kind_of
from orcui.verify.folder_runs import FolderRuns, ignored_in
from orcui.verify.prove import mends, prove
from orcui.verify.runs import CleanRuns, Runs, folder_in
from orcui.verify.test_edits import weakened

_TOPIC = "setup"
_REMEDY = f"Set `setup` in {CONFIG_NAME} to install what it needs, or list such files in .worktreeinclude."
_IN_FOLDER = "The check reaches no test in a clean checkout, so it ran in the worker's folder, without Prove."
_NO_FOLDER = "The check reaches no test in a clean checkout, on the base either."


def examine(
    paths: Paths,
    settings: Settings,
    work: Work,
    check: TaskCheck,
    receipt: Receipt,
    cancel: Event,
    progress: Callable[[str], None] | None = None,
) -> Examined:
    tell = progress or (lambda _: None)
    if receipt.base and not receipt.files:
        return Examined(receipt)
    if not check.command:
        return Examined(_read_for_doubts(paths, settings, work, check, receipt))
    tell(f"Running {check.command}")
    if work.branch is None:
        return Examined(_in_folder(paths, settings, work, check, receipt, cancel)[0])

    runs = CleanRuns(paths, settings, check, cancel)
    found, trial, before = checked(runs, receipt)
    if before and reaches_no_test(trial) and reaches_no_test(before):
        top = worktrees.own_top(paths, work.folder) if work.task else None
        if top is None or not top.is_dir():
            return Examined(found.with_note(f"{_NO_FOLDER} If it lacks something there: {_REMEDY}"))
        if _misses_own_file(runs.top, top, trial, before):
            return Examined(replace(found, red_base=False))
        tell(f"Running {check.command} in {work.folder}")
        other, trial = _in_folder(paths, settings, work, check, replace(receipt, runs=found.runs), cancel)
        setup_fails = before.run.excerpt.startswith(f"setup `{settings.setup}`")
        if reaches_no_test(trial) and (other.red_base or trial.run.outcome == "unrunnable"):
            return Examined(found if setup_fails else other)
        remedy = f"There, {gist(before.run.excerpt, 400)}" if setup_fails else _REMEDY
        return Examined(other.with_note(_IN_FOLDER), (Notice(_TOPIC, f"{_IN_FOLDER} {remedy}"),))

    if not found.red and found.base:
        if settings.checks.prove:
            found = prove(runs, found, trial, tell)
        else:
            found = _read_for_doubts(paths, settings, work, check, _with_known_base(runs, found, trial))
    return Examined(found, (Notice(_TOPIC),))


def _in_folder(
    paths: Paths, settings: Settings, work: Work, check: TaskCheck, receipt: Receipt, cancel: Event
) -> tuple[Receipt, Trial]:
    folder = Path(work.folder).resolve()
    if not folder.is_dir():
        remedy = "A reload makes it again." if work.branch else "Put the folder back."
        raise OrcuiError(f"{folder} is gone, so {work.task} cannot be checked. {remedy}")
    if receipt.commit is None or repo.top_of(folder) is None:
        trial = run_check(Check(check.command or "", check.env, settings.checks, paths, cancel), folder)
        return replace(receipt, run=trial.run, runs=receipt.runs + 1), trial
    runs = FolderRuns(paths, settings, check, cancel, folder, receipt.commit)
    found, trial, _ = checked(runs, receipt)
    if not found.red:
        kinds = {kind_of(path, settings.checks.tests) for path in found.files}
        if found.base and settings.checks.prove and trial.run.passed and "source" in kinds and "test" not in kinds:
            # Only the base can tell whether source alone has turned a red check green.
            counted, before = runs.count, runs.of(found.base)
            found = replace(found, runs=found.runs + runs.count - counted)
            if before.run.red and not before.run.failures:  # the copy may lack what the folder has
                return _read_for_doubts(paths, settings, work, check, found), trial
        found = _read_for_doubts(paths, settings, work, check, _with_known_base(runs, found, trial))
    return found, trial


def _with_known_base(runs: Runs, receipt: Receipt, trial: Trial) -> Receipt:
    """Without Prove, a base is not run for a green candidate, but what is known of it still counts."""
    before = runs.known(receipt.base) if receipt.base else None
    return replace(receipt, turned_green=mends(trial, before), base_passed=before.run.passed) if before else receipt


def _read_for_doubts(paths: Paths, settings: Settings, work: Work, check: TaskCheck, receipt: Receipt) -> Receipt:
    """In place of the run of the base's tests on the new code."""
    top = repo.top_of(paths.root if work.branch else Path(work.folder))
    if not (top and receipt.base and receipt.commit):
        return receipt
    objects = None if work.branch else snapshots.objects(paths, top)
    inside = folder_in(top, paths, check)
    doubts = weakened(top, receipt.base, receipt.commit, check.command, settings, objects, inside)
    return replace(receipt, doubts=tuple(dict.fromkeys((*receipt.doubts, *doubts))))


def _misses_own_file(users: Path, workers: Path, trial: Trial, before: Trial) -> bool:
    """Whether the failure names an ignored file that only the worker has. No `setup` would bring that."""
    for path in (Path(name) for name in ignored_in(workers) if not generated_files.is_dependency(name)):
        named = re.compile(rf"\b{re.escape(path.stem)}\b").search
        # What the base asks for too, at the top of the project, is something installed there.
        installed = named(before.run.excerpt) and len(path.parts) == 1
        if named(trial.run.excerpt) and not installed and not (users / path).exists():
            return True
    return False
