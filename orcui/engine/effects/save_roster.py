"""Writing an agent's table to the roster."""

from orcui.config import roster
from orcui.engine.context import Context
from orcui.model.effect import SaveRoster


def save_roster(effect: SaveRoster, ctx: Context) -> None:
    roster.save_roster(ctx.host.paths, effect.name, effect.table)
