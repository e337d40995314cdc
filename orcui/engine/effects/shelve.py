"""Saving an unfinished task's edits on its branch."""

from orcui.engine.context import Context
from orcui.git import repo, task_branch, worktrees
from orcui.model.effect import (
    Shelve,
)


def shelve(effect: Shelve, ctx: Context) -> str | None:
    """None if the task never got a branch."""
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        top = worktrees.own_top(paths, effect.folder)
        if holding := task_branch.holding(paths, effect.folder, effect.task):
            task_branch.put_away(paths, *holding, effect.message)
        elif ctx.repeated and top and (top / ".git").exists() and task_branch.held(top) is None:
            task_branch.clear_locks(top)
            task_branch.free(paths, top, repo.tip_of(top, effect.team_branch) or "HEAD")
        return repo.tip_of(paths.root, effect.branch)
