"""Saving an unfinished task's edits on its branch."""

from orcui.engine.context import Context
from orcui.git import repo, task_branch, worktrees
from orcui.model.work import SaveTask
from orcui.verify.candidate import inspector


def save_task(effect: SaveTask, ctx: Context) -> str | None:
    paths, work, inspect = ctx.host.paths, effect.work, inspector(ctx.settings)
    with worktrees.lock(paths.root):
        top = worktrees.own_top(paths, work.folder)
        if holding := task_branch.holding(paths, work.folder, work.task):
            task_branch.put_away(paths, holding[0], inspect, work.base)
        elif ctx.repeated and top and (top / ".git").exists() and task_branch.held(top) is None:
            # Everything was saved before the note went, and only the cleaning is left.
            task_branch.clear_locks(top)
            task_branch.free(paths, top, work.base or "HEAD")
        return repo.tip_of(paths.root, work.branch) if work.branch else None
