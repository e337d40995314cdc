"""The files of a task that a worktree holds: saving them on its branch, and putting another base under them.

Callers hold `worktrees.lock(paths.root)`.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from orcui.git import (
    changes,
    conflicts,
    drafts,
    repo,
    saved_files,
    snapshots,
    submodules,
    task_history,
    task_record,
    trailer,
)
from orcui.git.drafts import Draft, Inspect
from orcui.git.task_record import TaskRecord
from orcui.git.worktrees import repository
from orcui.host.paths import Paths, git_dir

_RESET = "orcui-reset"  # there while the index does not show the conflicts that have no markers


@dataclass(frozen=True)
class TaskFiles:
    paths: Paths
    top: Path
    task: str
    record: TaskRecord
    inspect: Inspect

    def save(self) -> Draft:
        """Commit the task's whole change, as it stands on its base."""
        self._finish_update()
        self._return_from_a_visit()
        if fork := self._other_start():
            # Measured from the base, these files would undo what they never had.
            self._begin_update(fork, self.record.base)
            self._finish_update()
        return self._commit()

    def update(self, tip: str) -> tuple[str, ...]:
        """Put the task's change on `tip`, and return the conflicts."""
        draft, record = self.save(), self.record
        if tip == record.base:
            return conflicts.standing(self.top, record, draft.tree)
        record.conflicts = conflicts.standing(self.top, record, draft.tree)
        task_record.keep(self.top, record.branch, tip)
        self._begin_update(record.base, tip)
        self._finish_update()
        return record.conflicts

    def _commit(self) -> Draft:
        top, record, reset = self.top, self.record, git_dir(self.top) / _RESET
        draft = drafts.of_files(self.paths, top, record.base, self.inspect)
        if not reset.exists():
            record.unsettled = conflicts.still_unsettled(top, record, draft.tree)
            task_record.write(self.paths, record)
            reset.touch()
        task_history.commit(self.paths, top, record, self.task, draft.tree, self.inspect)
        conflicts.show(top, record)
        reset.unlink()
        return draft

    def _return_from_a_visit(self) -> None:
        """A worker that only looks at another commit has not given up what it committed on the task's branch."""
        top, branch = self.top, self.record.branch
        if repo.branch_of(top) == branch or not repo.tip_of(top, branch) or len(task_history.heads(top)) != 1:
            return
        known = (f"refs/heads/{branch}", self.record.base, repo.head_or_nothing(repository(self.paths)))
        own = repo.git(top, "rev-list", "--invert-grep", f"--grep=^{trailer.KEY}", "HEAD", "--not", *known, "--")
        if not own and not drafts.of_files(self.paths, top, "HEAD", drafts.refuse_all).refusals:
            repo.git(top, "checkout", "--quiet", "--force", "--ignore-other-worktrees", branch, "--")

    def _other_start(self) -> str | None:
        """Where the files start from, if the worker has left the base behind, as by `git merge --abort`."""
        top, base, heads = self.top, self.record.base, task_history.heads(self.top)
        fork = repo.ask(top, "merge-base", base, *heads) if heads else None
        if fork in (None, base):
            return None
        moves = repo.attempt(top, "reflog", "--format=%H %gs", "HEAD", "--").out.splitlines()
        amended = any(" commit (amend)" in after and before.startswith(base) for after, before in pairwise(moves))
        return None if amended else fork

    def _begin_update(self, old: str, new: str) -> None:
        """Once this is on record, the files get there from any state, so a repeat applies nothing twice."""
        top, record = self.top, self.record
        large = snapshots.large_files(top, old)
        before = snapshots.snapshot(self.paths, top, old, unread=large)
        merged, found = changes.apply(top, old, before, new)
        in_the_way = {*large, *saved_files.ignored(top)}.intersection(repo.changed(top, before, merged))
        saved_files.set_aside(top, in_the_way, task_record.folder(self.paths, record.branch) / "replaced")
        for path in set(found).difference(conflicts.marked(top, new, merged)):
            record.unsettled[path] = conflicts.unsettled(top, path, (old, before, new), merged)
        record.conflicts = tuple(sorted({*record.conflicts, *found}))
        if new != record.base:
            record.former_bases.append(record.base)
        record.base, record.updating = new, (before, merged)
        task_record.write(self.paths, record)

    def _finish_update(self) -> None:
        if self.record.updating is None:
            return
        before, merged = self.record.updating
        (git_dir(self.top) / _RESET).touch()
        repo.git(self.top, "read-tree", "--reset", before)
        repo.git(self.top, "read-tree", "--reset", "-u", merged)
        if any(each.new.startswith("160000") for each in repo.edits(self.top, before, merged)):
            submodules.check_out(repository(self.paths), self.top)
        self._commit()
        self.record.updating = None
        task_record.write(self.paths, self.record)
