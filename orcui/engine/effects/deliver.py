"""Typing one message, whole and once. Enter is pressed only on a box that is seen to hold our own text."""

import re
from collections.abc import Sequence

from orcui.engine.context import Context, Steps
from orcui.engine.effects.keyboard import Keyboard
from orcui.model.bounds import CAPTURE_LINES
from orcui.model.effect import Deliver, Delivery
from orcui.model.errors import OrcuiError
from orcui.model.message import marker, message_ids
from orcui.model.observation import Reading
from orcui.model.text import plain, squeezed

LANDING_S = 3
TAKING_S = 2
INTERRUPT_S = 10
MORE_ENTERS = 2
_LOOKS_AT_REST = 8
_OPENING_CHARS = 12  # enough for a message's id
_ENDING_CHARS = 100
_PIECES_A_SECOND = 20  # far fewer than a CLI takes in
_TRANSCRIPT_TAIL_BYTES = 5_000_000


def deliver(effect: Deliver, ctx: Context) -> Steps[Delivery]:
    progress = _Progress()
    try:
        return (yield from _deliver(effect, ctx, progress))
    except OrcuiError as error:
        return Delivery(False, str(error), submitted=progress.submitted or ctx.repeated)


class _Progress:
    submitted = False


def _refusal(reading: Reading) -> str:
    if reading.draft:
        return "a draft is in its input box"
    return "a dialog is up" if reading.at_dialog else f"it takes no text: {reading.why}"


def _deliver(effect: Deliver, ctx: Context, progress: _Progress) -> Steps[Delivery]:
    keys, target = Keyboard(effect.target, ctx), effect.target
    adapter, again = keys.adapter, effect.submitted or ctx.repeated
    if adapter.takes_posts(target.spec):
        if effect.interrupt and not again and keys.seen.reading.state == "busy" and adapter.interrupt_keys:
            keys.press(*adapter.interrupt_keys)
        return Delivery(adapter.post(target.spec, ctx.host.paths.home(target.id), effect.message, effect.text))

    if again:
        yield TAKING_S  # an Enter that was pressed a moment ago has yet to show
        keys.look()
    if not (yield from _clear_own(keys, (effect.text, effect.previous))):
        return Delivery(False, _refusal(keys.seen.reading), submitted=again)
    if again and not keys.seen.reading.accepts_text and (keys.at_dialog or keys.seen.reading.state != "busy"):
        # With no input box to be read, our id on the screen may be an unsent draft.
        return Delivery(False, _refusal(keys.seen.reading), submitted=True)
    if again and _is_there(keys, effect):
        return Delivery(True, had=keys.seen.reading.state != "busy", submitted=True)
    if effect.interrupt and keys.seen.reading.state == "busy" and adapter.interrupt_keys:
        keys.press(*adapter.interrupt_keys)
        if not (yield from keys.until(lambda seen: seen.reading.state != "busy", INTERRUPT_S)):
            return Delivery(False, "it would not be interrupted")
        yield from _clear_own(keys, (effect.previous,))  # an early interrupt puts the prompt back
    reading = keys.seen.reading
    if not reading.accepts_text or keys.at_dialog or (reading.state == "busy" and not adapter.traits.queues):
        return Delivery(False, _refusal(reading))
    progress.submitted = True  # once it is in the box, the human's Enter can send it too
    if why := (yield from type_in(keys, effect.text, adapter.pastes(effect.text))):
        landed = keys.at_dialog or marker(effect.message) in plain(keys.seen.screen.screen)
        return Delivery(False, why, submitted=landed)

    if not (yield from submit(keys, effect.text)):
        return Delivery(False, "it has not taken the message from its input box", submitted=True)
    unprovable = reading.state != "busy" and not keys.seen.session.transcript
    if unprovable and adapter.shows_draft and not _shows_turn(keys, effect, reading):
        # An empty box proves nothing: the human may have cleared it, or it may not be drawn.
        if not (yield from keys.until(lambda _: _shows_turn(keys, effect, reading), LANDING_S)):
            return Delivery(False, "its screen does not show that it took the message", submitted=True)
    return Delivery(True, had=unprovable and not keys.at_dialog, submitted=True)


def _shows_turn(keys: Keyboard, effect: Deliver, before: Reading) -> bool:
    reading = keys.seen.reading
    echoed = reading.accepts_text and marker(effect.message) in plain(keys.seen.screen.screen)
    return echoed or (reading.state != before.state and reading.state in ("busy", "waiting", "limited", "error"))


def _clear_own(keys: Keyboard, texts: Sequence[str]) -> Steps[bool]:
    """Whether the box is empty."""
    if not keys.seen.reading.draft:
        return True
    own = next((text for text in texts if keys.holds(text) or keys.holds_dialog_back(text)), None)
    return own is not None and (yield from keys.clear(own))


def _is_there(keys: Keyboard, effect: Deliver) -> bool:
    """Whether an earlier try sent it."""
    ours, pane = marker(effect.message), keys.seen.pane.id
    if path := keys.seen.session.transcript:
        try:
            with open(path, "rb") as file:
                file.seek(max(0, file.seek(0, 2) - _TRANSCRIPT_TAIL_BYTES))
                if ours.encode() in file.read():
                    return True
        except FileNotFoundError:
            pass
    history = keys.host.tmux.capture([pane], CAPTURE_LINES, effect.target.tag).get(pane)
    shown = plain(history.screen) if history else ""
    return ours in shown or (not message_ids(shown) and _shows_ending(shown, effect))


def _shows_ending(shown: str, effect: Deliver) -> bool:
    """A message that is taller than the pane has pushed its own id off the screen."""
    ours, previous, screen = (re.sub(r"\W", "", text) for text in (effect.text, effect.previous, shown))
    ending = ours[-_ENDING_CHARS:]
    return ending in screen and (previous == ours or not previous.endswith(ending))


def type_in(keys: Keyboard, text: str, pieces: Sequence[str]) -> Steps[str]:
    """Returns why it is not in the box, or nothing."""
    keys.paste(pieces[:1])
    if not keys.adapter.shows_draft:
        yield 0.2
        return "a dialog is up" if keys.look() and keys.at_dialog else ""
    if not (yield from keys.until(lambda _: keys.holds(text) or keys.at_dialog, LANDING_S)) or keys.at_dialog:
        return _refusal(keys.seen.reading) if keys.seen.reading.draft or keys.at_dialog else "it is not taking input"
    if not pieces[1:]:
        return ""
    begun = keys.seen.reading.draft
    keys.paste(pieces[1:])
    ours, shown = squeezed(text), list[str]()

    def whole(_: object) -> bool:
        shown.append(squeezed(keys.seen.reading.draft))
        ending = ours[-max(20, len(shown[-1]) // 2) :]  # lines often end alike, so a few characters prove little
        at_rest = shown[-_LOOKS_AT_REST:] == [shown[-1]] * _LOOKS_AT_REST  # a small box may never show the end
        return keys.holds(text) and (shown[-1].endswith(ending) or (at_rest and keys.seen.reading.draft != begun))

    if (yield from keys.until(whole, LANDING_S + len(pieces) / _PIECES_A_SECOND)):
        return ""
    return "a dialog is up" if keys.at_dialog else "its input box does not show the message as it was typed"


def submit(keys: Keyboard, text: str) -> Steps[bool]:
    """A second Enter could approve a dialog, so it needs proof that the CLI is live and still shows the text."""
    keys.press("Enter")
    if not keys.adapter.shows_draft:
        return True

    def taken(_: object) -> bool:
        draft = keys.seen.reading.draft  # which the human may have added to
        return not keys.adapter.owns(draft, text) and text[:_OPENING_CHARS] not in draft

    for _ in range(MORE_ENTERS):
        if (yield from keys.until(taken, TAKING_S)):
            return True
        if not keys.holds(text):
            return False
        before = keys.seen.screen
        keys.paste([" "])
        alive = yield from keys.until(lambda seen, before=before: seen.screen != before, 2 * LANDING_S)  # type: ignore[misc]
        yield 0.3
        if taken(keys.look()) or not alive or not keys.holds(text):
            return taken(None)
        keys.press("Enter")
    return (yield from keys.until(taken, TAKING_S))
