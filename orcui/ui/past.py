"""What the timeline, the inbox and "While you were away" are drawn from, across all of the room's projects."""

from collections.abc import Callable

from orcui.ui.absence import Absence
from orcui.ui.history import History, HistoryPoller, Reach, Recalled
from orcui.ui.panes.timeline import SPANS, span_for
from orcui.ui.pollers import Post
from orcui.ui.source import DataSource


class Past:
    def __init__(self, sources: list[DataSource], post: Post, changed: Callable[[], None], *, acting: bool) -> None:
        self.histories = {source: History() for source in sources}
        self.absence = Absence(sources, post, changed, remembered=acting)
        self._pollers = {source: HistoryPoller(post, source) for source in sources}
        self._chosen: int | None = None

    def start(self) -> None:
        for poller in self._pollers.values():
            poller.start()

    def end(self) -> None:
        for poller in self._pollers.values():
            poller.end()

    @property
    def span(self) -> int:
        """Until the human chooses, it holds their absence, or else all that has been supervised."""
        since, sources = self.absence.since, self.histories
        lengths = (source.now - since if since else source.state.pulse.clock for source in sources)
        return self._chosen or span_for(max(lengths, default=0))

    def zoom(self, step: int) -> None:
        spans = list(SPANS)
        self._chosen = spans[max(0, min(len(spans) - 1, spans.index(self.span) + step))]

    def follow(self, *, timeline: bool = False, away: bool = False, notes: bool = False) -> None:
        """Those that are in sight."""
        reach = Reach(self.span * timeline, self.absence.since if away else None, notes)
        for source, poller in self._pollers.items():
            poller.follow(reach if source.loaded else Reach())

    @property
    def is_read(self) -> bool:
        return all(self.histories[source].reach == poller.wanted for source, poller in self._pollers.items())

    def take(self, message: Recalled) -> None:
        self.histories[message.source] = message.history
        self._pollers[message.source].taken.set()
