"""Cutting off a turn with no message, which would begin another."""

from orcui.engine.context import Context, Steps
from orcui.engine.effects.deliver import INTERRUPT_S
from orcui.engine.effects.keyboard import Keyboard
from orcui.model.effect import Interrupt


def interrupt(effect: Interrupt, ctx: Context) -> Steps[None]:
    if ctx.repeated:  # its cause may have lapsed, and the rule asks again if it has not
        return
    keys = Keyboard(effect.target, ctx)
    reading = keys.seen.reading
    if reading.state == "busy" and not (reading.draft or keys.at_dialog) and keys.adapter.interrupt_keys:
        keys.press(*keys.adapter.interrupt_keys)
        yield from keys.until(lambda seen: seen.reading.state != "busy", INTERRUPT_S)
