"""Asking a separate, read-only reviewer whether a candidate may land."""

from orcui.engine.context import Context
from orcui.engine.observe.pane import base_environment
from orcui.model.work import AskVerdict, Opinion
from orcui.review.reviewer import choose
from orcui.review.verdict import opinion_on


def ask_verdict(effect: AskVerdict, ctx: Context) -> Opinion:
    spec, settings = effect.target.spec, ctx.settings
    who = choose(settings, spec, base_environment(ctx.host, effect.target), verdict=True, again=effect.again)
    secrets = ctx.secrets(spec)
    return opinion_on(ctx.host.paths, settings, who, effect.work, effect.receipt, effect.prompt, secrets, ctx.cancel)
