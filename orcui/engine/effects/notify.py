"""Notifying the human."""

from orcui.engine.context import Context
from orcui.host import notify as notifier
from orcui.model.effect import Notify


def notify(effect: Notify, ctx: Context) -> None:
    if not ctx.repeated:  # once at most
        notifier.notify(ctx.settings.notify, effect.title, ctx.secrets().mask_screen(effect.body), ctx.host.paths.root)
