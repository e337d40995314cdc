"""Which login pays when ANTHROPIC_API_KEY is set.

A session asks once whether to use the key, and keeps the answer. Print mode ignores that answer, and uses the key.
"""

from collections.abc import Mapping
from typing import Literal

from orcui.adapters.settings_files import dig, folder_of, table_in

KEY = "ANTHROPIC_API_KEY"
_KEPT_CHARS = 20  # of the key's end, by which the CLI remembers it

KeyAnswer = Literal["approved", "rejected", "unasked"]


def key_answer(env: Mapping[str, str]) -> KeyAnswer | None:
    """None if no key is set."""
    if not (key := env.get(KEY, "").strip()):
        return None
    kept = table_in(folder_of(env, "CLAUDE_CONFIG_DIR") / ".claude.json")
    answers: tuple[KeyAnswer, ...] = ("approved", "rejected")
    for answer in answers:
        if isinstance(keys := dig(kept, "customApiKeyResponses", answer), list) and key[-_KEPT_CHARS:] in keys:
            return answer
    return "unasked"


def same_login(env: Mapping[str, str]) -> dict[str, str]:
    """What to add to that environment, so that print mode pays as a session would."""
    return {KEY: ""} if key_answer(env) == "rejected" else {}
