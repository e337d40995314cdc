"""Taking a rejected task off the team's branch."""

from orcui.checks import live
from orcui.client.landed import landed_facts
from orcui.engine.context import Context
from orcui.model.work import Removal, RemoveTask
from orcui.verify import removal


def remove_task(effect: RemoveTask, ctx: Context) -> Removal:
    with landed_facts(ctx.host.paths) as facts, live.for_tasks([effect.task]):
        return removal.remove(ctx.host.paths, ctx.settings, effect, facts, ctx.cancel)
