"""The two things besides messages that orcui types: the human's answer to a dialog, and the command to compact."""

from orcui.engine.context import Context, Steps
from orcui.engine.effects.deliver import submit, type_in
from orcui.engine.effects.keyboard import Keyboard
from orcui.host.tmux import TmuxError
from orcui.model.effect import PressChoice, RunCompaction
from orcui.model.errors import OrcuiError, RefusedError

_KEY_PAUSE_S = 0.15
_CLOSING_S = 3
_DIALOG_DEAF_S = 0.3  # Claude Code ignores an answer to a dialog that has only just opened


def press_choice(effect: PressChoice, ctx: Context) -> Steps[bool]:
    """Returns whether the dialog was seen to go."""
    if ctx.repeated:
        raise RefusedError(f"orcui stopped while answering {effect.target.name}. Look again with `orcui status`.")
    yield _DIALOG_DEAF_S
    keys = Keyboard(effect.target, ctx)
    gone = f"{effect.target.name} no longer shows that dialog."
    choice = next((each for each in keys.seen.reading.choices if each.label == effect.label), None)
    if choice is None or keys.seen.reading.question != effect.question:
        raise RefusedError(f"{gone} No key was sent.")
    keys.press(choice.keys[0])
    for key in choice.keys[1:]:
        yield _KEY_PAUSE_S
        if keys.look().reading.question != effect.question:
            raise RefusedError(f"{gone} The answer was not completed.")
        keys.press(key)
    try:
        return (yield from keys.until(lambda seen: seen.reading.question != effect.question, _CLOSING_S))
    except TmuxError:
        return False
    except OrcuiError:  # the choice was to quit
        return True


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
