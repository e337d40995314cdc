"""Check: the candidate's run, set beside its base's where that is needed to know the old failures."""

from threading import Event

from msgspec.structs import replace

from orcui.checks.running import Trial
from orcui.host.paths import Paths
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.work import TaskCheck
from orcui.verify import test_names
from orcui.verify.runs import CleanRuns, Runs


def reaches_no_test(trial: Trial) -> bool:
    return trial.run.red and trial.run.outcome != "timeout" and not trial.run.total


def check_commit(
    paths: Paths, settings: Settings, check: TaskCheck, base: str | None, commit: str, cancel: Event
) -> Receipt:
    """Check alone, in a clean checkout."""
    receipt = Receipt(commit, base)
    return checked(CleanRuns(paths, settings, check, cancel), receipt)[0] if check.command else receipt


def checked(runs: Runs, receipt: Receipt) -> tuple[Receipt, Trial, Trial | None]:
    """With the candidate's run, and the base's if the candidate's is red."""
    commit, base = receipt.commit or "HEAD", receipt.base
    trial = runs.of(commit)
    # A check that cannot start is the task's doing only if the base's can, now.
    before = runs.of(base, anew=trial.run.outcome == "unrunnable") if base and trial.run.red else None
    # What holds work back is not taken from memory: the human may have mended the machine since.
    if _compared(receipt, trial, before).red and trial.run.tree not in runs.made:
        trial = runs.of(commit, anew=True)
    receipt = replace(receipt, clean_checkout=runs.clean, runs=receipt.runs + runs.count)
    return _compared(receipt, trial, before), trial, before


def _compared(receipt: Receipt, trial: Trial, before: Trial | None) -> Receipt:
    run = trial.run
    if run.outcome == "unrunnable" and before and before.run.outcome != "unrunnable":
        run = replace(run, outcome="failed")
    receipt = replace(receipt, run=run, old_failures=(), red_base=False, base_passed=before and before.run.passed)
    if before is None or not trial.run.red or not before.run.red:
        return receipt
    if run.complete and before.run.complete:
        old = test_names.same_failures(run.failures, before, trial) | (set(run.failures) & set(before.flaky))
        return replace(receipt, old_failures=tuple(sorted(old)))
    # Whatever else is unknown, it is the task's own doing if it got further than the base, less far, or broke a test.
    own = before.run.complete or reaches_no_test(before) != reaches_no_test(trial) or before.passed & set(run.failures)
    return replace(receipt, red_base=not own and "unrunnable" not in (trial.run.outcome, before.run.outcome))
