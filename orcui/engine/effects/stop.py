"""Ending one generation of an agent: its process, what that started, and nothing else."""

from contextlib import suppress

from orcui.engine.context import Context, Steps
from orcui.engine.effects.keyboard import Keyboard
from orcui.model.effect import Stop, Target
from orcui.model.errors import OrcuiError
from orcui.model.observation import Process

_PAUSE_S = 0.05
_AFTER_KILL_S = 5


def _its_processes(target: Target, ctx: Context) -> set[Process]:
    processes = ctx.host.processes
    found = set(processes.bearing(target.token))
    if target.process and processes.alive(target.process):
        found.update(process for process, _ in processes.tree(target.process.pid, fresh=True))
    # A tmux server that it started hands its environment to every pane, the user's own among them.
    shared = ctx.host.adapter(target.spec.kind).shared_server
    for process in found - {target.process}:
        argv = (details.argv if (details := processes.details(process.pid)) else None) or [""]
        if argv[0].rpartition("/")[2].partition(":")[0] == "tmux" or shared in argv:
            found.difference_update(each for each, _ in processes.tree(process.pid, fresh=True))
    return found


def _end_turn(target: Target, ctx: Context) -> Steps[None]:
    """A shared server would go on with the turn after the agent's own process had gone."""
    with suppress(OrcuiError):
        keys = Keyboard(target, ctx)
        if keys.seen.reading.state == "busy":
            keys.press(*keys.adapter.interrupt_keys)
            yield from keys.until(lambda seen: seen.reading.state != "busy", ctx.settings.timing.stop)


def stop(effect: Stop, ctx: Context) -> Steps[None]:
    target, processes = effect.target, ctx.host.processes
    if target.adopted and ctx.host.adapter(target.spec.kind).shared_server:
        yield from _end_turn(target, ctx)
    left: set[Process] = set()
    for force, patience in ((False, ctx.settings.timing.stop), (True, _AFTER_KILL_S)):
        left |= _its_processes(target, ctx)
        processes.end(left, force=force)
        while (left := set(filter(processes.alive, left))) and patience > 0:
            yield _PAUSE_S
            patience -= _PAUSE_S
    if left:
        raise OrcuiError(f"process {min(each.pid for each in left)} outlived SIGKILL")
    if effect.close and (pane := ctx.host.tmux.find(target.tag)):
        ctx.host.tmux.close(pane)
