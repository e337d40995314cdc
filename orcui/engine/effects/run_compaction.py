"""Typing the command to compact."""

from orcui.engine.context import Context, Steps
from orcui.engine.effects.deliver import submit, type_in
from orcui.engine.effects.keyboard import Keyboard
from orcui.model.effect import RunCompaction
from orcui.model.errors import OrcuiError

_KEY_PAUSE_S = 0.15


def run_compaction(effect: RunCompaction, ctx: Context) -> Steps[None]:
    keys = Keyboard(effect.target, ctx)
    command, reading = keys.adapter.compact_command or "", keys.seen.reading
    if ctx.repeated and not keys.holds(command):
        if not keys.seen.session.transcript:
            return
        # If it was sent, the transcript will show it. One that never was must not pass for one that failed.
        raise OrcuiError("orcui stopped meanwhile")
    if not ctx.repeated:
        if reading.state != "idle" or not reading.accepts_text:
            raise OrcuiError(f"it is {reading.state}, or holds a draft")
        if why := (yield from type_in(keys, command, [command])):
            raise OrcuiError(why)
    yield _KEY_PAUSE_S  # for its list of commands to open
    if not keys.look() or not keys.holds(command) or not (yield from submit(keys, command)):
        raise OrcuiError(f"it did not take {command}")
