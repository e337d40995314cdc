"""One engine for each project: its lock, and the doorbell by which clients find and wake it."""

import fcntl
import os
import select
import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orcui.host.paths import Paths, private
from orcui.model.errors import OrcuiError
from orcui.model.state import Pulse

LATE_S = 1.1
WAKING_S = 0.5
SUSPENDED = "The engine is suspended, as by ctrl+z. Run `fg` in its terminal, or end it with `orcui down`."
_LOCK = "engine.lock"
# A hook runs before the screen and the files show what it is about. So it leads to ticks this far apart, for this long.
TURN_STEP_S, TURN_SHOWS_S = 0.4, 2
_TURN = "t"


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


def turn_hook(doorbell: Path) -> str:
    """A shell command that tells the engine that a turn begins or ends. It never waits, prints or fails."""
    pipe = shlex.quote(str(doorbell))
    return f"[ ! -p {pipe} ] || (printf {_TURN} 1<>{pipe}) 2>/dev/null || :"


def is_suspended(pulse: Pulse) -> bool:
    """Whether an engine that holds the pipe is stopped, as by ctrl+z. Only one whose tick is late is looked at."""
    return time.time() - pulse.time >= LATE_S and _is_stopped(pulse.pid)


def _job(pid: int) -> dict[int, str]:
    """The status of the engine and of each child that a terminal stops along with it."""
    import psutil

    found = dict[int, str]()
    with suppress(psutil.Error):
        for each in (*psutil.Process(pid).children(recursive=True), psutil.Process(pid)):
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(each.pid) == os.getpgid(pid):
                    found[each.pid] = each.status()
    return found


def _is_stopped(pid: int) -> bool:
    """An engine that was starting a program waits for that stopped child, and does not show as stopped itself."""
    import psutil

    with suppress(psutil.Error):
        status = psutil.Process(pid).status()
        return status == "stopped" or (status == "disk-sleep" and "stopped" in _job(pid).values())
    return False


def wake(paths: Paths, pulse: Pulse) -> None:
    """For `down`: let a suspended engine go on. One that stops again, for want of its terminal, is killed."""
    import psutil

    with suppress(psutil.Error):
        engine = psutil.Process(pulse.pid)
        if os.path.realpath(paths.state / _LOCK) not in (os.path.realpath(file.path) for file in engine.open_files()):
            raise OrcuiError(f"The engine does not answer, and process {pulse.pid} is not it.")
        for pid in _job(engine.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)
        time.sleep(WAKING_S)
        if _is_stopped(engine.pid):
            engine.kill()


class Doorbell:
    def __init__(self, pipe: int) -> None:
        self._pipe, self._alert_until = pipe, 0.0

    def wait(self, timeout_s: float) -> None:
        now = time.monotonic()
        deadline = now + (min(timeout_s, TURN_STEP_S) if now < self._alert_until else timeout_s)
        while select.select([self._pipe], [], [], max(0, deadline - time.monotonic()))[0]:
            rings, now = os.read(self._pipe, 65536), time.monotonic()
            if _TURN.encode() in rings:
                deadline, self._alert_until = min(deadline, now + TURN_STEP_S), now + TURN_SHOWS_S
            if rings.strip(_TURN.encode()) or now >= deadline:
                return


@contextmanager
def sole_engine(paths: Paths, patience_s: float) -> Iterator[Doorbell]:
    private(paths.doorbell.parent)
    with open(os.open(paths.state / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)) as lock:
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
