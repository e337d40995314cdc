"""Living with a terminal that sends bad bytes, stalls or dies.

Textual writes through a bounded queue that one thread drains. If that thread fails or blocks, the app blocks behind it.
"""

import codecs
import itertools
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TextIO, cast

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from orcui.model.errors import UsageError

GRACE_S = 2  # for a terminal that still works to be put back as it was
PATIENCE_S = 15  # for the app to end by itself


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

    def _sigcont_application(self, *args: object) -> None:
        """A closing terminal sends SIGCONT too. Textual would start a second input thread, which nothing ends."""
        if self._must_signal_resume:
            super()._sigcont_application(*args)

    def run_input_thread(self) -> None:
        """Textual's own fails at a byte that is not UTF-8, and spins once the terminal has gone."""
        self._parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], 0.1)[0]:
                typed = b""
                with suppress(OSError):
                    typed = os.read(self.fileno, 4096)
                if not typed:  # no SIGHUP comes if the shell does not pass it on
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
                for character in decoder.decode(typed):
                    self._parse(partial(self._parser.feed, character))
            self._parse(self._parser.tick)

    def _parse(self, messages: Callable[[], Iterable[Message]]) -> None:
        try:
            for message in messages():
                self.process_message(message)
        except Exception:  # a malformed sequence, such as a key with no code point
            self._parser = XTermParser()


def _abandon() -> None:
    """Send all output nowhere, and interrupt a write that is stuck so that it is tried again there."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    for thread in threading.enumerate():
        if thread.name == "textual-output" and thread.ident:
            signal.pthread_kill(thread.ident, signal.SIGHUP)


class _Overdue(KeyboardInterrupt):
    """Of a kind that neither Textual nor asyncio holds back."""


def run_in_terminal(run: Callable[[], object], leave: Callable[[], None]) -> None:
    """SIGHUP and SIGTERM call `leave`. Later ones are ignored, so that the caller can finish handing over."""
    if codecs.lookup(sys.stderr.encoding).name != "utf-8":
        raise UsageError(f"The control room needs UTF-8, not {sys.stderr.encoding}. Set your terminal and LANG to it.")
    over, overdue, caught = threading.Event(), threading.Event(), itertools.count()

    def insist() -> None:
        if not over.wait(GRACE_S):
            _abandon()
        while not over.wait(PATIENCE_S):
            overdue.set()
            os.kill(os.getpid(), signal.SIGTERM)

    def handle(number: int, frame: object) -> None:
        if next(caught) == 0:  # in one step, since a second signal can interrupt this handler
            leave()
            if number == signal.SIGHUP:
                _abandon()
            threading.Thread(target=insist, daemon=True).start()
        elif overdue.is_set() and not over.is_set():
            raise _Overdue

    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, handle)
    try:
        with suppress(OSError, _Overdue):  # a dead terminal may fail a last write before its SIGHUP arrives
            run()
    finally:
        over.set()
