"""The review's keys as Textual's bindings. They share the room's names, so the user's key file applies to both."""

from textual.binding import Binding, BindingsMap, BindingType
from textual.keys import format_key

from orcui.ui.actions import ACTIONS, NO_KEY, Keymap, binding_action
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
    return {name: [format_key(key) for key, each in bound if each.id == name and key != NO_KEY] for name in _KEYS}


def key_table() -> str:
    """For docs/review.md."""
    lines = ["| Keys | Action | What it does | In `watch` |", "|---|---|---|---|"]
    for name, key in REVIEW_KEYS.items():
        keys = " ".join(f"`{each}`" for each in _KEYS[name])
        lines.append(f"| {keys} | `{name}` | {key.help} | {'no' if key.acts else 'yes'} |")
    return "\n".join(lines)
