"""Asking a separate, read-only reviewer for advice."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from orcui.adapters.base import Launch
from orcui.engine.context import Context
from orcui.engine.observe import conversation
from orcui.engine.observe.pane import base_environment
from orcui.host.paths import private, write_private
from orcui.host.run import run, words
from orcui.model.durations import format_duration
from orcui.model.effect import Advice, Review, Target
from orcui.model.errors import OrcuiError
from orcui.model.text import clip, gist, plain

SHOWN_CALLS = 8


def review(effect: Review, ctx: Context) -> Advice:
    host, target, settings = ctx.host, effect.target, ctx.settings.ladder
    kind = settings.reviewer_kind or target.spec.kind
    adapter, own = host.adapter(kind), kind == target.spec.kind
    others = (spec for spec in ctx.settings.agents.values() if spec.kind == kind)
    with tempfile.TemporaryDirectory(prefix="review-", dir=private(host.paths.state)) as scratch:
        launch = Launch(words(settings.reviewer)) if settings.reviewer else None
        launch = launch or adapter.reviewer(target.spec if own else next(others, None), Path(scratch))
        if launch is None:
            raise OrcuiError(f"a {kind} agent has no reviewer of its own; set reviewer or reviewer_kind in [ladder]")
        for path, text in launch.files.items():
            write_private(path, text)
        env = (base_environment(host, target) if own else {}) | launch.env
        folder = Path(target.folder or host.paths.root)
        prompt = effect.prompt + _tool_calls(target, ctx)
        done = run(launch.argv, timeout_s=settings.timeout, cwd=folder, env=env, stdin=prompt, cancel=ctx.cancel)
    if done.cut:
        raise OrcuiError(
            f"no answer within {format_duration(settings.timeout)}"
            if done.cut == "timeout"
            else "it printed without end"
        )
    if done.status and (settings.reviewer or not done.out.strip()):
        raise OrcuiError(f"{launch.argv[0]} exited with status {done.status}: {gist(done.err or done.out)}")
    advice = Advice(done.out.strip()) if settings.reviewer else adapter.read_review(done.out)
    if not advice.text:
        raise OrcuiError("its answer was empty")
    return replace(advice, seconds=done.seconds)


def _tool_calls(target: Target, ctx: Context) -> str:
    """The error that a worker is stuck on is in a tool's result, which its screen may not show."""
    calls = conversation.tool_calls(ctx.host.adapter(target.spec.kind), target.transcript)[-SHOWN_CALLS:]
    mask = ctx.secrets(target.spec).mask
    shown = "\n\n".join(f"{clip(mask(call), 600)}\n{clip(mask(plain(result)), 2000)}" for call, result in calls)
    return f"\n\n<latest_tool_calls>\n{shown}\n</latest_tool_calls>" if shown else ""
