"""Effects that are one call to the host."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.host import checklist, notify, roster
from orcui.model.effect import Notify, SaveRoster, Tick


def tick_item(effect: Tick, ctx: Context) -> None:
    checklist.tick(Path(effect.path), effect.key)


def save(effect: SaveRoster, ctx: Context) -> None:
    roster.save_roster(ctx.host.paths, effect.name, effect.table)


def tell(effect: Notify, ctx: Context) -> None:
    if not ctx.repeated:  # once at most
        notify.notify(ctx.settings.notify, effect.title, ctx.secrets().mask_screen(effect.body), ctx.host.paths.root)
