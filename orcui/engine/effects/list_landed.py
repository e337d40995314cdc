"""Finding the tasks for `orcui pr`."""

from orcui.engine.context import Context
from orcui.git import team_branch, worktrees
from orcui.model.errors import RefusedError
from orcui.model.pull import ListLanded


def list_landed(effect: ListLanded, ctx: Context) -> tuple[str, ...]:
    from orcui.forge import connect

    paths = ctx.host.paths
    connect(paths.root, ctx.settings.forge)
    with worktrees.lock(paths.root):
        record = team_branch.refresh(paths, effect.team_branch)[0]
    entries = {each.task: each for each in record.entries}
    if lost := [task for task in effect.tasks if task not in entries]:
        raise RefusedError(f"{', '.join(lost)} left {effect.team_branch} long ago, so there is nothing to push.")
    if effect.tasks:
        return tuple(task for task in entries if task in effect.tasks)
    return tuple(task for task, each in entries.items() if each.delivered is None and not each.merged)
