"""A project's recent past, for the timeline, the inbox and whoever comes back. It is read only while it is shown."""

from dataclasses import dataclass, field
from typing import NamedTuple

from textual.message import Message

from orcui.client.hours import unrecorded
from orcui.client.inbox import NOTE_EVENTS
from orcui.client.timeline import Lanes, extend, lanes_of
from orcui.model.errors import OrcuiError
from orcui.model.event import Event
from orcui.ui.pollers import Poller, Post
from orcui.ui.source import DataSource
from orcui.ui.symbols import MARKS

REST_S = 3.0
NOTES_KEPT = 200


class Reach(NamedTuple):
    span: int = 0  # of the timeline, in seconds; 0 while it is hidden
    away_since: float | None = None
    notes: bool = False


@dataclass(frozen=True, eq=False)
class History:
    reach: Reach = field(default_factory=Reach)
    until: float = 0
    lanes: Lanes = field(default_factory=dict)
    marks: list[Event] = field(default_factory=list)  # oldest first
    notes: list[Event] = field(default_factory=list)
    error: str = ""


class Recalled(Message):
    def __init__(self, source: DataSource, history: History) -> None:
        super().__init__()
        self.source, self.history = source, history


class HistoryPoller(Poller):
    """After its first reading it asks only for what is new."""

    def __init__(self, post: Post, source: DataSource) -> None:
        super().__init__(post)
        self._source = source
        self.wanted = Reach()
        self._forget(self.wanted)

    def _forget(self, reach: Reach) -> None:
        self._reach = reach
        self._lanes: Lanes = {}
        self._marks: list[Event] = []
        self._notes: list[Event] = []
        self._recorded, self._seq = 0.0, 0  # how far the ledger and the log have been read

    def follow(self, reach: Reach) -> None:
        if reach != self.wanted:
            self.wanted = reach
            self.wake()

    def poll(self) -> tuple[Message | None, float]:
        reach, snapshot = self.wanted, self._source.snapshot
        if reach != self._reach or snapshot.last_seq < self._seq:
            self._forget(reach)
        if not any(reach):
            return Recalled(self._source, History()), 3600
        start, error = snapshot.time - reach.span, ""
        try:
            if snapshot.last_seq > self._seq:
                self._read_events(min(start, reach.away_since or start), snapshot.last_seq)
            if reach.span:
                self._read_lanes(start)
        except OrcuiError as fault:
            error = str(fault)
        lanes = {name: list(lane) for name, lane in self._lanes.items()}
        for name, latest in lanes_of(unrecorded(snapshot.state, start) if reach.span else ()).items():
            extend(lanes.setdefault(name, []), latest)
        return Recalled(self._source, History(reach, snapshot.time, lanes, self._marks, self._notes, error)), REST_S

    def _read_events(self, start: float, last_seq: int) -> None:
        """One that is newer than `last_seq` is left for the next reading."""
        events, reach, after = self._source.reader.events, self._reach, self._seq
        marks = events(after=after, since=start, kinds=tuple(MARKS), limit=-1) if reach.span or reach.away_since else []
        notes = events(after=after, kinds=NOTE_EVENTS, limit=NOTES_KEPT) if reach.notes or reach.away_since else []
        self._marks = [each for each in (*self._marks, *marks) if each.time >= start and each.seq <= last_seq]
        self._notes = [each for each in (*self._notes, *notes) if each.seq <= last_seq][-NOTES_KEPT:]
        self._seq = last_seq

    def _read_lanes(self, start: float) -> None:
        for name, later in self._source.reader.lanes(max(start, self._recorded)).items():
            extend(self._lanes.setdefault(name, []), later)
            self._recorded = max(self._recorded, later[-1].end)
        for name, lane in list(self._lanes.items()):
            while lane and lane[0].end < start:
                del lane[0]
            if not lane:
                del self._lanes[name]
