"""The Land step: stacking tasks on the team's branch, checking the top, and moving the branch there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from threading import Event

from msgspec.structs import replace

from orcui.git import changes, repo, task_branch, team_branch, worktrees
from orcui.git.ledger import Clash, LandedTask, Ledger
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.work import Arrival, Landing, Notice, TaskCheck
from orcui.verify.check import check_commit


def land(paths: Paths, settings: Settings, branch: str, arrivals: Sequence[Arrival], cancel: Event) -> Landing:
    queue = _Queue(paths, settings, branch, cancel)
    for group in _groups(arrivals):
        if not queue.land(group):
            for arrival in group:
                queue.land([arrival])
    return Landing(queue.landed, queue.failed, queue.conflicts, queue.notices)


def _checked_in_folder(arrival: Arrival) -> bool:
    """Then its check cannot run anywhere else, so it lands only as the very files that were checked."""
    return bool(arrival.check.command and arrival.receipt.run and not arrival.receipt.clean_checkout)


def _groups(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    for alone, run in groupby(arrivals, _checked_in_folder):
        group = list(run)
        yield from ([each] for each in group) if alone else [group]


@dataclass
class _Queue:
    paths: Paths
    settings: Settings
    branch: str
    cancel: Event
    landed: dict[str, Receipt] = field(default_factory=dict)
    failed: dict[str, Receipt] = field(default_factory=dict)
    conflicts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    def land(self, group: list[Arrival]) -> bool:
        """Returns False if a check failed on the top, and it is not known whose fault that is."""
        paths, top = self.paths, worktrees.repository(self.paths)
        with worktrees.lock(paths.root):
            below = self._refresh()
            group = [arrival for arrival in group if not self._finish(arrival, below)]
            if group:
                team_branch.require_movable(paths, self.branch)
            stack, conflicts = self._stack(group, below.tip)
        receipts = self._check(stack, below.tip)
        if red := {task: receipt for task, receipt in receipts.items() if receipt.red and not receipt.accepted}:
            if len(group) == 1:
                self.failed |= red
            return len(group) == 1
        with worktrees.lock(paths.root):
            record = team_branch.stored(paths, top, self.branch)
            if record.tip != below.tip:  # a dispatch or a merge has rebuilt it, so these are tried again
                return True
            self.conflicts |= conflicts
            if stack:
                team_branch.require_movable(paths, self.branch)
                entries = (replace(entry, receipt=receipts[entry.task]) for _, entry in stack)
                record = team_branch.extended(top, record, entries)
                checked = any(arrival.check.command for arrival, _ in stack)
                record = team_branch.store(
                    paths, top, self.branch, replace(record, unchecked=record.unchecked and not checked)
                )
                for arrival, _ in stack:
                    self._finish(arrival, record)
        return True

    def _refresh(self) -> Ledger:
        record, notice = team_branch.refresh(self.paths, self.branch)
        self.notices = (notice,)
        return record

    def _finish(self, arrival: Arrival, record: Ledger) -> bool:
        """If the record has the task, report it and free its folder."""
        work, sought = arrival.work, (arrival.work.task, arrival.receipt.commit)
        entry = next((each for each in record.entries if (each.task, each.candidate) == sought), None)
        if entry is None:
            return False
        self.landed[work.task] = entry.receipt or arrival.receipt
        if holding := task_branch.holding(self.paths, work.folder, work.task):
            task_branch.clear_locks(holding[0])
            task_branch.free(self.paths, holding[0], record.tip)
        return True

    def _stack(
        self, group: list[Arrival], tip: str
    ) -> tuple[list[tuple[Arrival, LandedTask]], dict[str, tuple[str, ...]]]:
        top = worktrees.repository(self.paths)
        stack, conflicts = [], dict[str, tuple[str, ...]]()
        for arrival in group:
            task, base, candidate = arrival.work.task, arrival.receipt.base or arrival.work.base, arrival.receipt.commit
            if not (base and candidate):
                raise OrcuiError(f"{task} has no commit to land.")
            entry = team_branch.place(
                top, LandedTask(task, base, changes.for_task(top, task, base, candidate), candidate), tip
            )
            if isinstance(entry, Clash):
                conflicts[task] = entry.files
            elif _checked_in_folder(arrival) and repo.changed(top, entry.placed, candidate):
                conflicts[task] = ()
            else:
                stack.append((arrival, entry))
                tip = entry.placed
        return stack, conflicts

    def _check(self, stack: list[tuple[Arrival, LandedTask]], tip: str) -> dict[str, Receipt]:
        """Each task's receipt for the top of the stack."""
        receipts = {}
        made: list[tuple[TaskCheck, Receipt]] = []
        for arrival, entry in stack:
            commit, check = stack[-1][1].placed, arrival.check
            receipt = replace(arrival.receipt, commit=commit)
            if check.command and not _checked_in_folder(arrival):
                shown = next((replace(each, runs=0) for other, each in made if other == check), None)
                if shown is None:
                    shown = check_commit(self.paths, self.settings, check, tip, commit, self.cancel)
                    made.append((check, shown))
                receipt = self._with_run(receipt, shown)
            receipts[entry.task] = receipt
        return receipts

    def _with_run(self, receipt: Receipt, shown: Receipt) -> Receipt:
        # A test that proved the change has to pass with it, even if it fails on the tip too.
        due = shown.old_failures if self.settings.checks.require_green else receipt.owed + receipt.proven_by
        return replace(
            receipt,
            run=shown.run,
            clean_checkout=shown.clean_checkout,
            old_failures=shown.old_failures,
            owed=tuple(name for name in shown.old_failures if name in due),
            red_base=shown.red_base,
            base_passed=shown.base_passed or receipt.base_passed,
            untested=receipt.untested or shown.untested,
            runs=receipt.runs + shown.runs,
        )
