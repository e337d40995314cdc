"""Bringing the team's branch into the user's."""

from orcui.client.landed import landed_facts
from orcui.engine.context import Context
from orcui.model.effect import MergeTeam
from orcui.verify import merging


def merge_team(effect: MergeTeam, ctx: Context) -> str:
    with landed_facts(ctx.host.paths) as facts:
        return merging.merge(ctx.host.paths, ctx.settings, effect, facts, ctx.cancel)
