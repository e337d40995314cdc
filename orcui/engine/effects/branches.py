"""Moving a task's work between a worker's folder, the task's branch, the team's and the user's."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.host import git, snapshots, task_branch, team_branch, worktrees
from orcui.host.paths import Paths
from orcui.host.task_branch import Held
from orcui.model.effect import (
    DropWorktree,
    Integrate,
    Integration,
    Land,
    ListUncommitted,
    MergeTeam,
    Prepare,
    Shelve,
    Survey,
)
from orcui.model.errors import OrcuiError


def _own_top(paths: Paths, folder: str) -> Path | None:
    """The worker's worktree that a folder is in, whether or not it exists. Never the user's checkout."""
    path = Path(folder).resolve()
    return next((top for top in (path, *path.parents) if worktrees.is_own(paths, top)), None)


def _holding(paths: Paths, folder: str, task: str) -> tuple[Path, Held] | None:
    top = _own_top(paths, folder)
    work = task_branch.held(top) if top else None
    return (top, work) if top and work and work.task == task else None


def prepare(effect: Prepare, ctx: Context) -> str | None:
    paths = ctx.host.paths
    if effect.branch is None:
        top = git.top_of(Path(effect.folder))
        return snapshots.snapshot(paths, top, git.head_or_nothing(top)) if top else None
    top = _own_top(paths, effect.folder)
    if top is None:
        raise OrcuiError(f"{effect.folder} is not a worktree that orcui made. Restart its agent to give it one.")
    worktrees.ensure_worktree(paths, top.name, effect.team_branch, ctx.settings.setup, ctx.cancel)
    work = Held(effect.task, effect.branch, effect.team_branch)
    with worktrees.lock(paths.root):
        task_branch.clear_locks(top, effect.branch, effect.team_branch)
        holdings = task_branch.all_held(paths)
        at_rest = all(each.team_branch != effect.team_branch for each in holdings.values())
        tip = team_branch.keep_up(paths, effect.team_branch, at_rest=at_rest)
        if holdings.get(top) != work:
            # A Shelve that failed, or has yet to run, must not cost this task its work or give it another's.
            for other, each in holdings.items():
                if other == top or each.branch == effect.branch:
                    task_branch.put_away(paths, other, each)
            task_branch.take_up(paths, top, work, tip)
        Path(effect.folder).mkdir(parents=True, exist_ok=True)
        return task_branch.base_of(top, effect.team_branch)


def list_uncommitted(effect: ListUncommitted, ctx: Context) -> tuple[str, ...]:
    top = git.top_of(Path(effect.folder))
    if top is None:
        return ()
    tree = snapshots.snapshot(ctx.host.paths, top, effect.base)
    return snapshots.uncommitted(top, effect.base, tree)


def integrate(effect: Integrate, ctx: Context) -> Integration:
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        holding = _holding(paths, effect.folder, effect.task)
        if holding is None:
            raise OrcuiError(
                f"{effect.folder} no longer holds {effect.task}. Assign it again to resume {effect.branch}."
            )
        top, work = holding
        task_branch.clear_locks(top, effect.branch, effect.team_branch)
        tip = team_branch.keep_up(paths, effect.team_branch, at_rest=False)
        base = task_branch.base_of(top, effect.team_branch)
        tree = snapshots.snapshot(paths, top, base)
        # A conflict over a deleted or binary file has no markers, and after a crash the worker may not know of it.
        conflicts = (git.unmerged(top) if ctx.repeated else []) or task_branch.marked_files(top, base, tree)
        if not conflicts:
            task_branch.commit_work(top, effect.branch, tree, effect.message)
            base, conflicts = tip, task_branch.merge_team(paths, top, work, tip)
        commit = git.git(top, "rev-parse", "HEAD")
        return Integration(base, commit, git.tree_of(top, commit), tuple(dict.fromkeys(conflicts)))


def land(effect: Land, ctx: Context) -> bool:
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        if holding := _holding(paths, effect.folder, effect.task):
            task_branch.clear_locks(holding[0], effect.team_branch)
        tip = git.tip_of(paths.root, effect.team_branch)
        if tip is None or not git.contains(paths.root, tip, effect.commit):
            if tip and not git.contains(paths.root, effect.commit, tip):
                return False
            team_branch.move(paths.root, effect.team_branch, effect.commit)
        if holding:
            task_branch.free(paths, holding[0], effect.commit)
        return True


def shelve(effect: Shelve, ctx: Context) -> str | None:
    """None if the task never got a branch."""
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        top = _own_top(paths, effect.folder)
        if holding := _holding(paths, effect.folder, effect.task):
            task_branch.put_away(paths, *holding, effect.message)
        elif ctx.repeated and top and (top / ".git").exists() and task_branch.held(top) is None:
            task_branch.clear_locks(top)
            task_branch.free(paths, top, git.tip_of(top, effect.team_branch) or "HEAD")
        return git.tip_of(paths.root, effect.branch)


def drop_worktree(effect: DropWorktree, ctx: Context) -> str:
    """Whatever the folder holds is saved on a branch first. Returns that branch, or "" if there was nothing."""
    paths = ctx.host.paths
    top = _own_top(paths, effect.folder)
    if top is None:
        return ""
    with worktrees.lock(top), worktrees.lock(paths.root):
        if not (top / ".git").exists():
            worktrees.remove(paths, top)
            return ""
        # No branch of this repository can save what is in another.
        if any(path.name == ".git" for path in top.glob("*/**/.git")):
            return str(top)
        task_branch.clear_locks(top)
        return task_branch.discard(paths, top) or ""


def merge_team(effect: MergeTeam, ctx: Context) -> str:
    with worktrees.lock(ctx.host.paths.root):
        return team_branch.merge_into_users(ctx.host.paths, effect.team_branch)


def survey(effect: Survey, ctx: Context) -> str:
    return snapshots.mark(ctx.host.paths, Path(effect.folder))
