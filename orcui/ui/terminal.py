"""Leaving a terminal that has died or stalled.

Textual writes through a bounded queue that one thread drains. If that thread fails or blocks, the app blocks behind it.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO, cast

from textual.drivers.linux_driver import LinuxDriver

GRACE_S = 2  # for a terminal that still works to be put back as it was


class _Forgiving:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.fileno = file.fileno

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class ForgivingDriver(LinuxDriver):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._file = cast(Any, _Forgiving(cast(TextIO, self._file)))


def _abandon() -> None:
    """Send all output nowhere, and interrupt a write that is stuck so that it is tried again there."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    for thread in threading.enumerate():
        if thread.name == "textual-output" and thread.ident:
            signal.pthread_kill(thread.ident, signal.SIGHUP)


@contextmanager
def on_hangup(leave: Callable[[], None]) -> Iterator[None]:
    """Call `leave` at SIGHUP or SIGTERM. After one, more are ignored, so that the caller can finish handing over."""
    deadline = threading.Timer(GRACE_S, _abandon)
    deadline.daemon = True
    caught: list[int] = []

    def handle(number: int, frame: object) -> None:
        caught.append(number)
        if len(caught) == 1:
            leave()
            if number == signal.SIGHUP:
                _abandon()
            else:
                deadline.start()

    before = {number: signal.signal(number, handle) for number in (signal.SIGHUP, signal.SIGTERM)}
    try:
        yield
    finally:
        deadline.cancel()
        if not caught:
            for number, handler in before.items():
                signal.signal(number, handler)
