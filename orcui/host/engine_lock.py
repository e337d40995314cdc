"""One engine for each project: its lock, and the doorbell by which clients find and wake it."""

import fcntl
import os
import select
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from orcui.host.paths import Paths, private
from orcui.model.errors import OrcuiError
from orcui.model.state import Pulse

LATE_S = 1.1


class EngineRunningError(OrcuiError):
    pass


def ring(paths: Paths, *, quietly: bool = False) -> bool:
    """Whether an engine is there. Only a live one holds the pipe open, so the answer is never stale."""
    try:
        pipe = os.open(paths.doorbell, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return False
    with suppress(OSError):
        if not quietly:
            os.write(pipe, b".")
    os.close(pipe)
    return True


def is_suspended(pulse: Pulse) -> bool:
    """Whether an engine that holds the pipe is stopped, as by ctrl+z. Only one whose tick is late is looked at."""
    if time.time() - pulse.time < LATE_S:
        return False
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pulse.pid).status() == psutil.STATUS_STOPPED
    return False


class Doorbell:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe

    def wait(self, timeout_s: float) -> None:
        if select.select([self._pipe], [], [], max(0, timeout_s))[0]:
            os.read(self._pipe, 65536)


@contextmanager
def sole_engine(paths: Paths, patience_s: float) -> Iterator[Doorbell]:
    private(paths.doorbell.parent)
    with open(os.open(paths.state / "engine.lock", os.O_RDWR | os.O_CREAT, 0o600)) as lock:
        deadline = time.monotonic() + patience_s
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() >= deadline:
                raise EngineRunningError(
                    f"Another orcui already supervises {paths.root}. See it with `orcui`, or end it with `orcui down`."
                )
            time.sleep(0.05)
        with suppress(FileExistsError):
            os.mkfifo(paths.doorbell, 0o600)
        pipe = os.open(paths.doorbell, os.O_RDWR | os.O_NONBLOCK)
        try:
            yield Doorbell(pipe)
        finally:
            os.close(pipe)
