"""Putting verified tasks on the team's branch."""

from orcui.checks import live
from orcui.engine.context import Context
from orcui.model.work import Landing, LandTasks
from orcui.verify import landing


def land_tasks(effect: LandTasks, ctx: Context) -> Landing:
    with live.for_tasks(arrival.work.task for arrival in effect.arrivals):
        return landing.land(ctx.host.paths, ctx.settings, effect.team_branch, effect.arrivals, ctx.cancel)
