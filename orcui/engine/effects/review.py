"""Asking a separate, read-only reviewer for advice."""

from pathlib import Path

from orcui.engine.context import Context, Steps
from orcui.engine.observe import conversation
from orcui.engine.observe.pane import base_environment
from orcui.model.effect import Advice, Review, Target
from orcui.model.text import clip, plain
from orcui.review.reviewer import ask, choose

SHOWN_CALLS = 8


def review(effect: Review, ctx: Context) -> Steps[Advice]:
    while effect.after_time and (left := effect.after_time - ctx.host.time()) > 0:
        yield min(left, 5)
    paths, target = ctx.host.paths, effect.target
    who = choose(ctx.settings, target.spec, base_environment(ctx.host, target), verdict=False, again=effect.again)
    prompt = effect.prompt + _tool_calls(target, ctx)
    return ask(paths, ctx.settings, who, Path(target.folder or paths.root), prompt, ctx.cancel)


def _tool_calls(target: Target, ctx: Context) -> str:
    """The error that a worker is stuck on is in a tool's result, which its screen may not show."""
    calls = conversation.tool_calls(ctx.host.adapter(target.spec.kind), target.transcript)[-SHOWN_CALLS:]
    mask = ctx.secrets(target.spec).mask
    shown = "\n\n".join(f"{clip(mask(call), 600)}\n{clip(mask(plain(result)), 2000)}" for call, result in calls)
    return f"\n\n<latest_tool_calls>\n{shown}\n</latest_tool_calls>" if shown else ""
