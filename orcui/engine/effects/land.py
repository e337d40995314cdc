"""Moving the team's branch to verified work."""

from orcui.engine.context import Context
from orcui.git import repo, task_branch, team_branch, worktrees
from orcui.model.effect import (
    Land,
)


def land(effect: Land, ctx: Context) -> bool:
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        if holding := task_branch.holding(paths, effect.folder, effect.task):
            task_branch.clear_locks(holding[0], effect.team_branch)
        tip = repo.tip_of(paths.root, effect.team_branch)
        if tip is None or not repo.contains(paths.root, tip, effect.commit):
            if tip and not repo.contains(paths.root, effect.commit, tip):
                return False
            team_branch.move(paths.root, effect.team_branch, effect.commit)
        if holding:
            task_branch.free(paths, holding[0], effect.commit)
        return True
