"""Typing the human's answer to a dialog."""

from orcui.engine.context import Context, Steps
from orcui.engine.effects.keyboard import Keyboard
from orcui.host.tmux import TmuxError
from orcui.model.effect import PressChoice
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
