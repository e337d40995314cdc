"""Putting the team's latest work under a task's."""

from orcui.engine.context import Context
from orcui.engine.effects import open_task
from orcui.git import task_branch, team_branch, worktrees
from orcui.model.errors import OrcuiError
from orcui.model.work import Updated, UpdateTask
from orcui.verify.candidate import inspector


def update_task(effect: UpdateTask, ctx: Context) -> Updated:
    paths, work = ctx.host.paths, effect.work
    if task_branch.holding(paths, work.folder, work.task) is None:
        if task_branch.is_busy(paths, work.folder):
            raise OrcuiError(f"{work.folder} holds another task, so {work.task} cannot be brought up to date there.")
        open_task.in_worktree(work, ctx)
    with worktrees.lock(paths.root):
        top = worktrees.own_top(paths, work.folder)
        assert top
        files = task_branch.files_in(paths, top, inspector(ctx.settings), work.base)
        # A record that has moved on already is that of a repeat, which only has to finish.
        tip = team_branch.keep_up(paths, work.team_branch)[0] if files.record.base == work.base else files.record.base
        return Updated(tip, files.update(tip))
