"""The task that a worker's worktree holds: taking it up, committing it and putting it away.

A note in the worktree's git folder says whose the files are, since HEAD is the worker's to move. It is written last
and removed first, so files that a crash left half changed are never taken for a task's work.
Callers that write hold `worktrees.lock(paths.root)`.
"""

import re
import shutil
import time
from pathlib import Path

import msgspec

from orcui.git import generated_files, repo, worktrees
from orcui.git.snapshots import snapshot
from orcui.host.files import read_json
from orcui.host.paths import Paths, git_dir, write_private

_NOTE = "orcui-task"
_LOCK_LIFE_S = 20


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
    return {top: work for top in paths.worktrees.resolve().glob("*") if (work := held(top))}


def clear_locks(top: Path, *branches: str) -> None:
    """Wait for a git that is still at work here, and remove the lock of one that was killed."""
    own = git_dir(top)
    for lock in (own / "index.lock", own / "HEAD.lock", *(own.parents[1] / f"refs/heads/{b}.lock" for b in branches)):
        try:
            while 0 <= time.time() - lock.stat().st_mtime < _LOCK_LIFE_S:
                time.sleep(0.1)
            lock.unlink()
        except (FileNotFoundError, NotADirectoryError):
            continue


def _heads(top: Path) -> list[str]:
    return [commit for name in ("HEAD", "MERGE_HEAD") if (commit := repo.resolve(top, name))]


def base_of(top: Path, team_branch: str) -> str:
    """The last of the team's commits that the files include, whatever the worker has merged, aborted or rebased."""
    team = f"refs/heads/{team_branch}"
    return repo.ask(top, "merge-base", team, *_heads(top)) or repo.git(top, "rev-parse", team)


def marked_files(top: Path, base: str, tree: str) -> list[str]:
    """The files that have gained conflict markers."""
    suspects = repo.names(top, "diff-tree", "-r", "--name-only", "--diff-filter=d", "-G^(<{7}|>{7}) ", base, tree)
    ours, theirs = re.compile(r"^<{7} ", re.M), re.compile(r"^>{7} ", re.M)

    def count(source: str, path: str) -> int:
        text = repo.attempt(top, "cat-file", "blob", f"{source}:{path}").out
        return max(len(ours.findall(text)), len(theirs.findall(text)))

    return [path for path in suspects if count(tree, path) > count(base, path)]


def _commit(top: Path, tree: str, message: str) -> str:
    """HEAD, if it already says it all."""
    parents = _heads(top)
    if len(parents) == 2 and repo.contains(top, *parents):
        parents.pop()
    if len(parents) == 1 and repo.tree_of(top, parents[0]) == tree:
        return parents[0]
    return repo.commit_tree(top, tree, parents, message)


def _rescue(top: Path, commit: str) -> str:
    """A branch that has the commit, made if there is none."""
    holders = repo.git(
        top, "for-each-ref", "--count=1", "--format=%(refname:short)", "--contains", commit, "refs/heads"
    )
    if not holders:
        holders = f"orcui-saved/{top.name}-{commit[:8]}"
        repo.git(top, "update-ref", f"refs/heads/{holders}", commit)
    return holders


def _end_operations(top: Path) -> None:
    for name in ("rebase-merge", "rebase-apply", "sequencer"):
        shutil.rmtree(git_dir(top) / name, ignore_errors=True)


def commit_work(top: Path, branch: str, tree: str, message: str) -> str:
    """Put `tree` on the task's branch and stand on it. No other branch moves, wherever the worker has switched to."""
    old, commit = repo.tip_of(top, branch), _commit(top, tree, message)
    if old and not repo.contains(top, commit, old):
        repo.git(top, "update-ref", f"refs/heads/orcui-saved/{top.name}-{old[:8]}", old)
    repo.git(top, "update-ref", f"refs/heads/{branch}", commit)
    repo.git(top, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
    repo.git(top, "reset", "--quiet", "--mixed", commit, "--")
    _end_operations(top)
    return commit


def free(paths: Paths, top: Path, commit: str) -> str | None:
    """Leave the worktree clean and detached at a commit. Returns the branch that edits of no task were saved on."""
    (git_dir(top) / _NOTE).unlink(missing_ok=True)
    tree = snapshot(paths, top, repo.head_or_nothing(top))
    saved = _rescue(top, _commit(top, tree, f"Save edits that {top.name} made outside any task"))
    # Through the index, and not by `git clean`: just what has been saved is removed.
    repo.git(top, "read-tree", "--reset", tree)
    repo.git(top, "checkout", "--quiet", "--force", "--detach", commit, "--")
    _end_operations(top)
    # Such as files that only the task's own .gitignore hid.
    generated_files.learn(paths, top, repo.untracked(top))
    return saved if saved.startswith("orcui-saved/") else None


def put_away(paths: Paths, top: Path, work: Held, message: str = "") -> None:
    """Save every edit on the task's branch, and free the worktree."""
    clear_locks(top, work.branch)
    tree = snapshot(paths, top, base_of(top, work.team_branch))
    tip, heads = repo.tip_of(top, work.branch), _heads(top)
    only_looking_back = tip and len(heads) == 1 and repo.contains(top, tip, heads[0])
    if not (only_looking_back and repo.tree_of(top, heads[0]) == tree):
        commit_work(top, work.branch, tree, message or f"Save the unfinished work on {work.task}")
    free(paths, top, f"refs/heads/{work.team_branch}")


def take_up(paths: Paths, top: Path, work: Held, team_tip: str) -> None:
    """Check out the task's branch, as it was left or else new."""
    tip = repo.tip_of(top, work.branch)
    start = tip if tip and not repo.contains(top, team_tip, tip) else team_tip
    free(paths, top, start)
    if start != tip:
        repo.git(top, "update-ref", f"refs/heads/{work.branch}", start)
    repo.git(top, "symbolic-ref", "HEAD", f"refs/heads/{work.branch}")
    write_private(git_dir(top) / _NOTE, msgspec.json.encode(work))


def merge_team(paths: Paths, top: Path, work: Held, team_tip: str) -> list[str]:
    """Merge the team's branch into the committed work. Returns the paths in conflict."""
    # All that is not committed by now is generated, and git would refuse to write over them.
    for path in set(repo.modified(top)) & set(repo.changed(top, "HEAD", team_tip)):
        if (top / path).is_file():
            (top / path).unlink()
    return repo.merge(top, team_tip, f"Merge {work.team_branch} into {work.branch}")


def discard(paths: Paths, top: Path) -> str | None:
    """Remove a worktree after saving what it holds. Returns the branch with its unmerged work."""
    work = held(top)
    if work:
        put_away(paths, top, work)
    saved = free(paths, top, "HEAD")
    worktrees.remove(paths, top)
    unmerged = work and not repo.contains(paths.root, f"refs/heads/{work.team_branch}", f"refs/heads/{work.branch}")
    return work.branch if work and unmerged else saved
