"""What a loop runs, and the prompt that each run gets."""

import re
from collections.abc import Sequence

from msgspec import Struct

from orcui.model.text import clip

THINK_WORD = "ultrathink"
_TASK = re.compile(r"^(\[orcui m\d+\] )?\[TASK\]", re.MULTILINE)
# In a recap these would pass for a new message, and raise the effort again.
_SPENT = re.compile(rf"\[orcui m\d+\] ?|\b{THINK_WORD}\b", re.IGNORECASE)
_RECAP_CHARS = 40_000
_REPLY_CHARS = 2_000


class LoopSetup(Struct, frozen=True):
    argv: list[str]
    deep_argv: list[str]  # with the strongest reasoning
    role: str  # empty if the command line carries it
    pause_s: float

    def command(self, messages: Sequence[str]) -> list[str]:
        return self.deep_argv if any(THINK_WORD in text.lower() for text in messages) else self.argv


class Recap:
    """A run remembers nothing, so each is told what was said since the latest task arrived."""

    def __init__(self) -> None:
        self._exchanges: list[str] = []

    def prompt(self, role: str, messages: Sequence[str]) -> str:
        if any(_TASK.search(text) for text in messages):
            self._exchanges.clear()
        recap = ["Earlier runs, for context:", *self._exchanges, "New since then:"] if self._exchanges else []
        return "\n\n".join(part for part in (role, *recap, *messages) if part) + "\n"

    def add(self, messages: Sequence[str], reply: str) -> None:
        told = "\n\n".join(messages)
        exchange = f"You were told:\n{told}\n\nYou replied:\n{clip(reply, _REPLY_CHARS) or '(nothing)'}"
        self._exchanges.append(_SPENT.sub("", exchange))
        # The first holds the task.
        while len(self._exchanges) > 2 and sum(map(len, self._exchanges[1:])) > _RECAP_CHARS:
            del self._exchanges[1]
