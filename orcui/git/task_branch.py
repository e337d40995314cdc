"""The task that a worker's worktree holds: taking it up, and putting it away.

A note in the worktree's git folder says whose the files are, since HEAD is the worker's to move. It is written last
and removed first, so files that a crash left half changed are never taken for a task's work.
Callers that write hold `worktrees.lock(paths.root)`.
"""

import shutil
import time
from itertools import count
from pathlib import Path

import msgspec

from orcui.git import (
    conflicts,
    drafts,
    generated_files,
    refs,
    repo,
    saved_files,
    submodules,
    task_history,
    task_record,
    worktrees,
)
from orcui.git.drafts import Draft, Inspect
from orcui.git.task_files import TaskFiles
from orcui.git.task_record import TaskRecord
from orcui.host.files import read_json
from orcui.host.paths import Paths, git_dir, write_private
from orcui.model.errors import OrcuiError
from orcui.model.work import Work

_NOTE = "orcui-task"


class Held(msgspec.Struct, frozen=True):
    task: str
    branch: str
    team_branch: str


def held(top: Path) -> Held | None:
    return read_json(git_dir(top) / _NOTE, Held) if (top / ".git").exists() else None


def holding(paths: Paths, folder: str, task: str) -> tuple[Path, Held] | None:
    top = worktrees.own_top(paths, folder)
    work = held(top) if top else None
    return (top, work) if top and work and work.task == task else None


def all_held(paths: Paths) -> dict[Path, Held]:
    return {top: work for top in worktrees.own(paths) if (work := held(top))}


def clear_locks(top: Path, *branches: str) -> None:
    """Wait for a git that is still at work here, and remove the lock of one that was killed."""
    own = git_dir(top)
    for lock in (
        own / "index.lock",
        own / "HEAD.lock",
        *(repo.common_dir(top) / f"refs/heads/{b}.lock" for b in branches),
    ):
        refs.outwait(lock)


def is_busy(paths: Paths, folder: str) -> bool:
    top = worktrees.own_top(paths, folder)
    return top is not None and held(top) is not None


def holder(paths: Paths, work: Work) -> Path | None:
    """The worktree that has the task, which need not be its worker's any more."""
    return next((top for top, each in all_held(paths).items() if each.branch == work.branch), None)


def record_of(paths: Paths, branch: str, team_branch: str, base: str | None) -> TaskRecord:
    """Release 1 kept none, and a caller that knows no base needs one only to inspect what it saves."""
    if base is None and (record := task_record.read(paths, branch)):
        return record
    ends = [tip for name in (team_branch, branch) if (tip := repo.tip_of(paths.root, name))]
    fork = len(ends) == 2 and not base and repo.ask(paths.root, "merge-base", *ends)
    return task_record.starting_at(paths, branch, base or fork or (ends or [repo.head_or_nothing(paths.root)])[0])


def files_in(paths: Paths, top: Path, inspect: Inspect, base: str | None = None) -> TaskFiles:
    """Of the task that a worktree holds."""
    work = held(top)
    assert work
    clear_locks(top, work.branch)
    return TaskFiles(paths, top, work.task, record_of(paths, work.branch, work.team_branch, base), inspect)


def new_branch(paths: Paths, task: str, team_tip: str, *, repeated: bool) -> TaskRecord:
    """A name that nothing else has had. The record comes before the branch, so that a repeat knows its own."""
    taken = repo.git(paths.root, "for-each-ref", "--format=%(refname:lstrip=2)/", "refs/heads/orcui-task").split()
    for number in count(1):
        branch = f"orcui-task/{task}" + f"-{number}" * (number > 1)
        record = task_record.read(paths, branch)
        if record is None:
            if not any(name.startswith(f"{branch}/") for name in taken):
                return task_record.starting_at(paths, branch, team_tip)
        elif repo.tip_of(paths.root, branch) in (None, record.base) and not task_record.files(paths, branch).exists():
            if (repeated or record.base == team_tip) and not (record.made or record.former_bases):
                return record
    raise AssertionError


def take_up(paths: Paths, top: Path, work: Held, record: TaskRecord, inspect: Inspect) -> None:
    """Check out the task's branch, as it was left or else new, with the files that were set aside."""
    waiting = task_record.files(paths, work.branch)
    clear_locks(top, work.branch)
    if held(top) != work:
        # A save that failed, or has yet to run, must not cost this task its work or give it another's.
        for other, each in all_held(paths).items():
            if other == top or each.branch == work.branch:
                put_away(paths, other, inspect, record.base if each.branch == work.branch else None)
        for where, branch in worktrees.checkouts(top).items():
            if branch == work.branch and not worktrees.is_own(paths, where):
                raise OrcuiError(f"{branch} is checked out in {where}. Switch to another branch there.")
        start = repo.tip_of(top, work.branch) or record.base
        free(paths, top, start, inspect)
        repo.git(top, "update-ref", f"refs/heads/{work.branch}", start)
        repo.git(top, "symbolic-ref", "HEAD", f"refs/heads/{work.branch}")
        conflicts.show(top, task_record.read(paths, work.branch) or record)
        saved_files.bring_back(waiting, top)
        write_private(git_dir(top) / _NOTE, msgspec.json.encode(work))
    shutil.rmtree(waiting, ignore_errors=True)


def put_away(paths: Paths, top: Path, inspect: Inspect, base: str | None = None) -> None:
    """Save every edit of the task that a worktree holds, and free it."""
    files = files_in(paths, top, inspect, base)
    _clear(paths, top, files.save(), files.record.base)


def free(paths: Paths, top: Path, commit: str, inspect: Inspect | None = None) -> str | None:
    """Leave the worktree clean and detached at a commit. Returns the branch that edits of no task were saved on.

    Without `inspect` no edit is committed: each goes to the state folder, as refused and ignored files always do.
    """
    heads = task_history.heads(top)
    start = heads[0] if heads else repo.head_or_nothing(top)
    draft, saved = drafts.of_files(paths, top, start, inspect or drafts.refuse_all), None
    loose = heads and repo.git(top, "rev-list", *heads, "--not", "--branches", "--remotes", "--glob=refs/orcui/*", "--")
    if inspect and (loose or draft.tree != repo.tree_of(top, start)):
        base = (heads and repo.ask(top, "merge-base", commit, *heads)) or repo.git(top, "rev-parse", commit)
        parents = task_history.safe_parents(top, base, heads, ["--not", "--branches", "--not"], inspect)
        if parents != heads:
            draft = drafts.of_files(paths, top, base, inspect)
        message = f"Save edits that {top.name} made outside any task"
        saved = _rescue(top, task_history.commit_on(top, draft.tree, parents or [base], message))
    elif loose:
        task_record.keep(top, top.name, start)
    _clear(paths, top, draft, commit)
    return saved


def _rescue(top: Path, commit: str) -> str:
    branch = f"orcui-saved/{top.name}-{commit[:8]}"
    repo.git(top, "update-ref", f"refs/heads/{branch}", commit)
    return branch


def _clear(paths: Paths, top: Path, draft: Draft, commit: str) -> None:
    """Set aside what the draft's tree does not hold, then go to the commit."""
    work, files = held(top), [*draft.refused, *draft.nested_files, *saved_files.ignored(top)]
    stray = paths.state / "orphans" / f"{top.name}-{time.time_ns()}"
    saved_files.set_aside(top, files, task_record.files(paths, work.branch) if work else stray)
    (git_dir(top) / _NOTE).unlink(missing_ok=True)
    # Through the index, and not by `git clean`: just what has been saved is removed.
    repo.git(top, "read-tree", "--reset", draft.tree)
    tracked = set(repo.names(top, "ls-files")) if files else set()
    saved_files.remove(top, (path for path in files if path not in tracked))
    repo.git(top, "checkout", "--quiet", "--force", "--detach", commit, "--")
    task_history.end_operations(top)
    submodules.check_out(worktrees.repository(paths), top, force=True)
    # Such as files that only the task's own .gitignore hid.
    generated_files.learn(paths, top, repo.untracked(top))


def discard(paths: Paths, top: Path, inspect: Inspect) -> str | None:
    """Remove a worktree after saving what it holds. Returns the branch with its unmerged work."""
    work = held(top)
    if work:
        put_away(paths, top, inspect)
    saved = free(paths, top, repo.head_or_nothing(worktrees.repository(paths)), inspect)
    worktrees.remove(paths, top)
    record = work and task_record.read(paths, work.branch)
    return record.branch if record and repo.tip_of(paths.root, record.branch) != record.base else saved
