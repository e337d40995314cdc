"""The review's keys as Textual's bindings. They share the room's names, so the user's key file applies to both."""

from textual.binding import Binding, BindingsMap, BindingType

from orcui.ui.actions import ACTIONS, Keymap, binding_action, keys_in, table_of
from orcui.ui.header import VIEWS
from orcui.ui.review.keys import REVIEW_KEYS

TO_THE_ROOM = (*(name for name in VIEWS if name != "review"), "attention")
_KEYS = {name: ACTIONS[name].keys.split() for name in TO_THE_ROOM}
_KEYS |= {name: (key.keys or ACTIONS[name].keys).split() for name, key in REVIEW_KEYS.items()}
BINDINGS: list[BindingType] = [
    Binding(",".join(keys), binding_action(name), priority=True, id=name) for name, keys in _KEYS.items()
]


def shown_keys(keymap: Keymap) -> dict[str, list[str]]:
    bound = BindingsMap(BINDINGS)
    bound.apply_keymap(keymap.changes)
    return {name: keys_in(bound, name) for name in _KEYS}


def key_table() -> str:
    """For docs/review.md."""
    return table_of((_KEYS[name], name, key.help, key.acts) for name, key in REVIEW_KEYS.items())
