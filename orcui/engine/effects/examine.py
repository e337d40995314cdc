"""Check and Prove."""

from orcui.checks import live
from orcui.engine.context import Context
from orcui.model.work import Examine, Examined
from orcui.verify import examine as steps


def examine(effect: Examine, ctx: Context) -> Examined:
    with live.for_tasks([effect.work.task]):
        return steps.examine(ctx.host.paths, ctx.settings, effect.work, effect.check, effect.receipt, ctx.cancel)
