"""Looking for the change of a task that was closed without landing."""

from orcui.engine.context import Context
from orcui.git import closed_task, worktrees
from orcui.model.work import FindTask, Sought


def find_task(effect: FindTask, ctx: Context) -> Sought:
    with worktrees.lock(ctx.host.paths.root):
        return closed_task.find(ctx.host.paths, effect.work, effect.title)
