"""Telling a turn that waits for a long command from one that hangs."""

from orcui.engine.context import Context
from orcui.model.effect import FindCommand

_SEEN_LATE_S = 3  # a turn begins this much before orcui knows of it
_PASSING_S = 1  # a status line or a hook is gone by then


def find_command(effect: FindCommand, ctx: Context) -> bool:
    processes, own, now = ctx.host.processes, effect.target.process, ctx.host.time()
    if own is None or (itself := processes.details(own.pid)) is None:
        return False
    # Its CLI's own servers start with it.
    since = max(effect.since_time - _SEEN_LATE_S, min(itself.started + _SEEN_LATE_S, effect.since_time - _PASSING_S))
    found = (processes.details(each.pid) for each, _ in processes.tree(own.pid, fresh=True) if each.pid != own.pid)
    return any(since <= details.started <= now - _PASSING_S for details in found if details)
