"""Committing a worktree's files on its task's branch, which keeps the worker's own commits."""

import re
import shutil
from pathlib import Path

from orcui.git import repo, task_record, trailer, worktrees
from orcui.git.drafts import Inspect
from orcui.git.task_record import TaskRecord
from orcui.host.paths import Paths, git_dir

SAVE_TRAILER = "Orcui-Save"
_NOT_THE_WORKERS = re.compile(rf"^{SAVE_TRAILER}: |\A(t\d+ \(unfinished\): |Save the unfinished work on )", re.M)


def heads(top: Path) -> list[str]:
    """HEAD, and what is being merged into it."""
    return [commit for name in ("HEAD", "MERGE_HEAD") if (commit := repo.resolve(top, name))]


def end_operations(top: Path) -> None:
    for name in ("rebase-merge", "rebase-apply", "sequencer"):
        shutil.rmtree(git_dir(top) / name, ignore_errors=True)


def _not_new(paths: Paths, record: TaskRecord) -> list[str]:
    """Arguments that leave out the user's commits, the bases' and those that have been looked at."""
    known = (repo.head_or_nothing(worktrees.repository(paths)), record.base, *record.former_bases, record.inspected)
    return ["--ignore-missing", *(f"^{commit}" for commit in known if commit)]


def last_message(paths: Paths, record: TaskRecord, task: str, head: str) -> str:
    """The worker's own, among commits that are new since the last save, else the one from before."""
    options = ("-z", "--format=%B", "--first-parent", "--no-merges", *_not_new(paths, record))
    for message in repo.git(paths.root, "log", *options, head, "--").split("\0"):
        others = trailer.tasks_in(message) - {task}
        if message.strip() and not others and not _NOT_THE_WORKERS.search(message):
            return message.strip()
    return record.message


def safe_parents(top: Path, base: str, parents: list[str], known: list[str], inspect: Inspect) -> list[str]:
    """Without those that have a refused file anywhere in their history."""

    def safe(parent: str) -> bool:
        commits = repo.git(top, "rev-list", *known, f"^{base}", parent, "--").split()
        return not any(inspect(top, base, commit, None)[0] for commit in commits)

    return list(filter(safe, dict.fromkeys(parents)))


def commit_on(top: Path, tree: str, parents: list[str], message: str) -> str:
    """The parent itself, if it already says it all."""
    if len(parents) > 1:
        needed = repo.git(top, "merge-base", "--independent", *parents).split()
        parents = [each for each in dict.fromkeys(parents) if each in needed]
    if len(parents) == 1 and repo.tree_of(top, parents[0]) == tree:
        return parents[0]
    return repo.commit_tree(top, tree, parents, message)


def commit(paths: Paths, top: Path, record: TaskRecord, task: str, tree: str, inspect: Inspect) -> str:
    """Put `tree` on the task's branch and stand on it. No other branch moves, wherever the worker has switched to."""
    now, tip = heads(top), repo.tip_of(top, record.branch)
    if now:
        record.message = last_message(paths, record, task, now[0])
    parents = safe_parents(top, record.base, [*now, *filter(None, [tip])], _not_new(paths, record), inspect)
    if not parents and record.inspected and repo.knows(top, record.inspected):
        parents = [record.inspected]
    message = f"Save the work on {task}\n\n{SAVE_TRAILER}: {task}"
    record.inspected = made = commit_on(top, tree, [*parents, record.base], message)
    task_record.write(paths, record)
    repo.git(top, "update-ref", f"refs/heads/{record.branch}", made)
    repo.git(top, "symbolic-ref", "HEAD", f"refs/heads/{record.branch}")
    repo.git(top, "reset", "--quiet", "--mixed", made, "--")
    end_operations(top)
    return made
