"""Putting verified tasks on the team's branch."""

from orcui.engine.context import Context
from orcui.model.work import Landing, LandTasks
from orcui.verify import landing


def land_tasks(effect: LandTasks, ctx: Context) -> Landing:
    return landing.land(ctx.host.paths, ctx.settings, effect.team_branch, effect.arrivals, ctx.cancel)
