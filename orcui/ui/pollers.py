"""The threads that call readers, so that a slow one holds up neither the UI nor the others.

They are daemons, because a call that hangs must not hold up the exit.
"""

import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from textual.message import Message

from orcui.model.errors import OrcuiError
from orcui.model.event import Event
from orcui.model.state import Snapshot
from orcui.ui.source import DataSource
from orcui.ui.spans import Line, screen_lines
from orcui.ui.task_search import EarlierTasks

EVENTS_KEPT = 500
SNAPSHOT_S = 1.0
OUTPUT_S = 0.5
OUTPUT_BYTES_PER_S = 6_000  # a large, fast screen is read less often, to bound what the terminal is sent

Result = TypeVar("Result")
Post = Callable[[Message], object]


class Polled(Message):
    left_out: int | None = None

    def __init__(self, source: DataSource, snapshot: Snapshot | None, events: list[Event], error: str) -> None:
        super().__init__()
        self.source, self.snapshot, self.events, self.error = source, snapshot, events, error


class Captured(Message):
    def __init__(self, wanted: "Wanted", lines: list[Line], error: str) -> None:
        super().__init__()
        self.wanted, self.lines, self.error = wanted, lines, error


class CallDone(Message):
    def __init__(self, then: Callable[[], object]) -> None:
        super().__init__()
        self.then = then


Wanted = tuple[DataSource, str, int]  # a pane, and how much of its scrollback


def in_background(
    post: Callable[[CallDone], object], call: Callable[[], Result], then: Callable[[Result | OrcuiError], object]
) -> None:
    """`then` runs on the UI thread."""

    def run() -> None:
        result: Result | OrcuiError
        try:
            result = call()
        except Exception as error:
            result = _explained(error)
        post(CallDone(lambda: then(result)))

    # In the caller's context, by which a screen that has closed meanwhile still finds its app.
    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()


def _explained(error: Exception) -> OrcuiError:
    return error if isinstance(error, OrcuiError) else OrcuiError(f"{type(error).__name__}: {error}")


class Poller(threading.Thread):
    """It polls again only once the UI has taken its last message, so nothing piles up behind a stalled terminal."""

    def __init__(self, post: Post) -> None:
        super().__init__(daemon=True)
        self._post = post
        self._woken = threading.Event()
        self._ended = False
        self.taken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    def end(self) -> None:
        self._ended = True
        self._woken.set()
        self.taken.set()

    def run(self) -> None:
        while not self._ended:
            self._woken.clear()
            self.taken.clear()
            message, rest_s = self.poll()
            if message and not self._ended and self._post(message):
                self.taken.wait()
            self._woken.wait(rest_s)

    def poll(self) -> tuple[Message | None, float]:
        raise NotImplementedError


class SnapshotPoller(Poller):
    def __init__(self, post: Post, source: DataSource) -> None:
        super().__init__(post)
        self._source = source
        self._events: list[Event] = []
        self._seq = 0
        self._earlier = EarlierTasks(source.reader)

    def poll(self) -> tuple[Message, float]:
        reader = self._source.reader
        try:
            snapshot, left_out = self._earlier.add_matches(reader.snapshot(), self._source.task_filter)
            if snapshot.last_seq < self._seq:  # the store was replaced
                self._events, self._seq = [], 0
            if snapshot.last_seq > self._seq:
                after = self._events[-1].seq if self._events else 0
                self._events = [*self._events, *reader.events(after=after, limit=EVENTS_KEPT)][-EVENTS_KEPT:]
                self._seq = snapshot.last_seq
        except Exception as error:
            return Polled(self._source, None, self._events, str(_explained(error))), SNAPSHOT_S
        polled = Polled(self._source, snapshot, self._events, "")
        polled.left_out = left_out
        return polled, SNAPSHOT_S


class OutputPoller(Poller):
    def __init__(self, post: Post) -> None:
        super().__init__(post)
        self.wanted: Wanted | None = None
        self._last: tuple[Wanted, str, str] | None = None

    def follow(self, wanted: Wanted | None) -> None:
        if wanted != self.wanted:
            self.wanted, self._last = wanted, None
            self.wake()

    def poll(self) -> tuple[Message | None, float]:
        wanted = self.wanted
        # Scrollback is read once, so that it holds still while the human reads it.
        if wanted is None or (wanted[2] and self._last and self._last[0] == wanted):
            return None, OUTPUT_S
        source, pane, history = wanted
        try:
            screen, fault = source.reader.output(pane, history), ""
        except Exception as error:
            screen, fault = "", str(_explained(error))
        if (wanted, screen, fault) == self._last:
            return None, OUTPUT_S
        self._last = wanted, screen, fault
        return Captured(wanted, screen_lines(screen), fault), max(OUTPUT_S, len(screen.encode()) / OUTPUT_BYTES_PER_S)
