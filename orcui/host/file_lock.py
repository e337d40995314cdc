"""Taking turns between threads and processes alike. A lock ends with its holder, even after a SIGKILL."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from threading import Event

from orcui.host.paths import private
from orcui.host.run import CancelledError

_POLL_S = 0.03


@contextmanager
def first_free(files: Sequence[Path], cancel: Event) -> Iterator[Path]:
    """Wait until one of the files can be locked, and hold it."""
    for file in cycle(files):
        with open(os.open(private(file.parent) / file.name, os.O_RDWR | os.O_CREAT, 0o600)) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if file == files[-1] and cancel.wait(_POLL_S):
                    raise CancelledError from None
                continue
            yield file
            return
