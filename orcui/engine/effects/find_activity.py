"""Telling whether a message set a worker to work, or only to answer."""

import re
from pathlib import Path

from orcui.engine.context import Context
from orcui.engine.observe import conversation
from orcui.git import snapshots
from orcui.model.effect import FindActivity

_OWN_COMMAND = re.compile(r"\w+: \S*orcui'? (send|status|inbox|note|task (list|show))\b")


def find_activity(effect: FindActivity, ctx: Context) -> bool:
    target = effect.target
    calls = conversation.tool_calls(ctx.host.adapter(target.spec.kind), target.transcript, effect.offset)
    if any(not _OWN_COMMAND.match(call) for call, _ in calls):
        return True
    return (
        bool(effect.mark and target.folder) and snapshots.mark(ctx.host.paths, Path(target.folder or "")) != effect.mark
    )
