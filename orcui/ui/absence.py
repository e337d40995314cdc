"""Whether the human has been away, and since when."""

from collections.abc import Callable

from orcui.client.visits import last_visit, record_visit
from orcui.ui.pollers import Post, in_background
from orcui.ui.source import DataSource

AWAY_S = 3600
TOLD_FOR_S = 600  # once they are back
RECORD_EVERY_S = 60


class Absence:
    """With `remembered`, it lasts from one room to the next. A watch writes nothing, and so knows only its own keys."""

    def __init__(self, sources: list[DataSource], post: Post, changed: Callable[[], None], *, remembered: bool) -> None:
        self._sources, self._post, self._changed, self._remembered = sources, post, changed, remembered
        self.since: float | None = None
        self._seen: float | None = None  # the last key, or the opening of the room
        self._back: float | None = None
        self._recorded = 0.0

    @property
    def now(self) -> float:
        return max((source.now for source in self._sources), default=0)

    @property
    def _root(self) -> str:
        return self._sources[0].state.meta.root

    def notice(self) -> None:
        """After each snapshot."""
        if not (now := self.now):
            return
        if self._seen is None:
            self._seen = now
            if self._remembered:
                in_background(self._post, lambda: self._swap_visit(now), self._reopened)
        elif now - self._seen >= AWAY_S and (self.since is None or self._back is not None):
            self.since, self._back = self._seen, None
        elif self._back is not None and now - self._back >= TOLD_FOR_S:
            self.dismiss()

    def touch(self) -> None:
        """At each key or click."""
        self.notice()
        if self._seen is None:
            return
        self._seen = now = self.now
        if self.since is not None and self._back is None:
            self._back = now
        if self._remembered and now - self._recorded >= RECORD_EVERY_S:
            self._recorded = now
            in_background(self._post, lambda: record_visit(self._root, now), lambda _: None)

    def dismiss(self) -> None:
        self.since = self._back = None

    def _swap_visit(self, now: float) -> float | None:
        before = last_visit(self._root)
        record_visit(self._root, now)
        return before

    def _reopened(self, before: object) -> None:
        if isinstance(before, float) and self.now - before >= AWAY_S:
            self.since, self._back = before, self.now
            self._changed()
