"""The record of what happened, and of what it cost."""

import shlex
from typing import Literal, TypedDict

from msgspec import Struct

# What backs an event: the pane at the time, the agent's words, the rule with its numbers, orcui's words, the rest.
EvidenceKey = Literal["screen", "reply", "rule", "sent", "result"]
# What a worker's time goes to. The last two are never recorded: they are what is left of the period.
Use = Literal[
    "working",
    "checking",
    "waiting",
    "limited",
    "idle",
    "idle_with_work",
    "stalled",
    "paused",
    "restarting",
    "other",
    "asleep",
    "stopped",
]


# What a state shows of that by itself.
USE_OF_STATE: dict[str, Use] = {
    "busy": "working",
    "compacting": "working",
    "waiting": "waiting",
    "failed": "waiting",
    "starting": "restarting",
    "resetting": "restarting",
    "exited": "restarting",
}
Upkeep = Literal["idle", "compaction", "reset"] | None


class Event(Struct):
    time: float
    kind: str
    actor: str
    text: str
    agent: str | None = None
    task: str | None = None
    ref: str | None = None  # shared by the events of one story, such as a strike and its delivery
    evidence: dict[EvidenceKey, str] = {}
    seq: int = 0


class EventFilter(TypedDict, total=False):
    after: int  # a seq
    limit: int  # of the newest; -1 is none
    since: float
    agent: str | None
    task: str | None
    ref: str | None
    kinds: tuple[str, ...]


class Tally(Struct, frozen=True):
    """An amount for the report.

    `what` is `time:STATE` in seconds, or for a worker `time:STATE:USE`, with `:parked` after it while it has nothing
    to do but a parked task; `tokens:FIELD` for a field of Tokens;
    `cost` in dollars; or the seconds that `questions` waited, or that a failover `saved`.
    `agent` is a name, `reviewer`, or `orcui` for `time:asleep` and `questions`.
    """

    time: float
    agent: str
    what: str
    amount: float
    task: str | None = None
    generation: int = 0
    upkeep: Upkeep = None  # why it was spent, when not on a task


class Attention(Struct, frozen=True):
    """Something that only the human can settle."""

    key: str
    kind: str
    text: str
    remedy: tuple[str, ...]  # the arguments of an orcui command; a word in capitals is for the human to fill in
    agent: str | None = None
    task: str | None = None
    team: str | None = None
    time: float = 0
    announced: bool = False  # it is not while the human is in that agent's pane
    program: str = "orcui"  # or the other that takes the remedy, such as git
    detail: str = ""  # a question whole, with its lines
    note: str | None = None  # the id of the note that asked it

    @property
    def command(self) -> str:
        return shlex.join((self.program, *self.remedy))
