"""Keeping the machine from idle sleep while work is open."""

import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

RETRY_S = 600
# Each holds for as long as its `cat` runs, and `cat` ends with our end of its pipe, however we die.
_TOOLS = (
    ("caffeinate", "-i", "cat"),
    ("systemd-inhibit", "--what=idle", "--who=orcui", "--why=Agents are working", "cat"),
)


def inhibitor() -> tuple[str, ...] | None:
    return next((argv for argv in _TOOLS if shutil.which(argv[0])), None)


class KeepAwake:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._child: subprocess.Popen[bytes] | None = None
        self._retry_at = float("-inf")

    def hold(self, on: bool) -> None:
        """Never waits and never raises, so it can be called at every tick."""
        child = self._child
        if child is None:
            if on and self._clock() >= self._retry_at:
                self._start()
        elif child.stdin:
            ended = child.poll() is not None
            if ended and (child.returncode or not child.stdin.closed):
                self._retry_at = self._clock() + RETRY_S
            if ended or not on:
                child.stdin.close()
            if ended:
                self._child = None

    def _start(self) -> None:
        if argv := inhibitor():
            with suppress(OSError):
                null = subprocess.DEVNULL
                # In its own session it has no terminal on which to ask for a password.
                self._child = subprocess.Popen(
                    argv, stdin=subprocess.PIPE, stdout=null, stderr=null, cwd="/", start_new_session=True
                )
        if self._child is None:
            self._retry_at = self._clock() + RETRY_S
