"""Seeing whether what kept a team's branch from following the user's has been mended."""

from orcui.engine.context import Context
from orcui.git import team_branch, worktrees
from orcui.model.work import FollowUser, Notice


def follow_user(effect: FollowUser, ctx: Context) -> tuple[Notice, ...]:
    with worktrees.lock(ctx.host.paths.root):
        return team_branch.keep_up(ctx.host.paths, effect.team_branch)[1]
