"""How far the compacting of an agent's conversation has come, and how often it has been done."""

from msgspec import Struct


class Compaction(Struct):
    wanted_by: str | None = None  # who asked for it, unless its CLI began it
    began_at: float | None = None
    sent_at: float | None = None  # when the command to compact was typed
    count: int = 0  # in this conversation
    turns_since: int = 0

    def want(self, actor: str) -> None:
        self.wanted_by = self.wanted_by or actor

    def begin(self, clock: float) -> None:
        self.began_at = clock

    def send(self, clock: float) -> None:
        self.sent_at = clock

    def call_off(self) -> None:
        self.wanted_by = self.began_at = self.sent_at = None

    def end(self, *, done: bool) -> None:
        self.call_off()
        self.count, self.turns_since = self.count + done, 0

    def count_turn(self) -> None:
        self.turns_since += 1

    def begin_afresh(self) -> None:
        self.count = self.turns_since = 0
