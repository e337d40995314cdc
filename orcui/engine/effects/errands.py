"""Effects that are one call to the host."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.host import checklist, notify, roster
from orcui.model.effect import Notify, SaveRoster, Tick
from orcui.model.secrets import Secrets
from orcui.model.state import State


def tick_item(effect: Tick, ctx: Context) -> None:
    checklist.tick(Path(effect.path), effect.key)


def save(effect: SaveRoster, ctx: Context) -> None:
    roster.save_roster(ctx.host.paths, effect.name, effect.table)


def tell(effect: Notify, ctx: Context) -> None:
    if not ctx.repeated:  # once at most
        known = State()
        known.config.settings, known.meta.root = ctx.settings, str(ctx.host.paths.root)
        notify.notify(ctx.settings.notify, effect.title, Secrets(known).mask_screen(effect.body), ctx.host.paths.root)
