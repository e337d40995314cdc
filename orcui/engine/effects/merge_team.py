"""Bringing the team's branch into the user's."""

from orcui.engine.context import Context
from orcui.git import team_merge, worktrees
from orcui.model.effect import MergeTeam


def merge_team(effect: MergeTeam, ctx: Context) -> str:
    with worktrees.lock(ctx.host.paths.root):
        return team_merge.merge(ctx.host.paths, effect.team_branch)
