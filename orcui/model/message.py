"""Text on its way to an agent's pane."""

import re
from typing import Literal

from msgspec import Struct

_MARKER = re.compile(r"\[orcui\s+(m\d+)\]")
# What a message is for, and so when it lapses: see rules/delivery.py.
Purpose = Literal["talk", "news", "task", "push", "strike", "brief", "wake"]


class Message(Struct):
    id: str
    to: str  # an agent's name
    sender: str  # "human", "rule" or an agent's name
    body: str
    purpose: Purpose = "talk"
    task: str | None = None
    by_human: bool = False  # the human asked for it, so no pause holds it
    interrupt: bool = False  # stop the agent's turn first
    created_at: float = 0
    # held: waits for the guard; sending: an effect is typing it; queued: the CLI has it, the model not yet
    status: Literal["held", "sending", "queued"] = "held"
    why: str = ""
    tries: int = 0
    next_at: float = 0
    sent_at: float = 0
    submitted: bool = False  # Enter may have been pressed on it

    @property
    def text(self) -> str:
        """The marker also disarms a leading `!`, `/` or `exit`."""
        return f"{marker(self.id)} {self.body}"


def marker(id: str) -> str:
    return f"[orcui {id}]"


def message_ids(text: str) -> list[str]:
    """The ids of orcui's messages in a prompt. A CLI may join several into one."""
    return _MARKER.findall(text)
