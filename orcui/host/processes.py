"""Finding, watching and ending processes."""

import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

from orcui.model.observation import Process
from orcui.model.text import is_shell

TOKEN = "ORCUI_AGENT"  # in the environment of an agent, and so of all that it starts
_GONE = (psutil.NoSuchProcess, psutil.AccessDenied)


class Details(NamedTuple):
    started: float  # wall time
    argv: list[str]
    cwd: str
    env: dict[str, str]


def _steady_start(process: psutil.Process) -> float:
    """On Linux, counted from the boot: its wall time is worked out from the boot time, which moves with the clock."""
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def start_time(process: psutil.Process) -> float:
    """In wall time. Linux gives the boot time in whole seconds, which dates every process up to a second early."""
    if sys.platform == "linux":
        return _steady_start(process) + time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return process.create_time()


def _identify(pid: int) -> Process | None:
    with suppress(*_GONE):
        found = psutil.Process(pid)
        if found.status() != psutil.STATUS_ZOMBIE:
            return Process(pid, round(_steady_start(found), 2))
    return None


class Processes:
    def __init__(self) -> None:
        self._children: dict[int, list[int]] = {}
        self._listed = float("-inf")

    def alive(self, process: Process) -> bool:
        now = _identify(process.pid)
        return now is not None and abs(now.started - process.started) < 1.5

    def details(self, pid: int) -> Details | None:
        with suppress(*_GONE):
            found = psutil.Process(pid)
            return Details(start_time(found), found.cmdline(), found.cwd(), found.environ())
        return None

    def tree(self, root: int, *, fresh: bool = False) -> Iterator[tuple[Process, list[str]]]:
        """A process and its descendants with their command lines, nearest first."""
        queue = [root]
        for pid in queue:
            if process := _identify(pid):
                with suppress(*_GONE):
                    yield process, psutil.Process(pid).cmdline()
            queue += self._family(fresh and pid == root).get(pid, ())

    def _family(self, fresh: bool) -> dict[int, list[int]]:
        # One pass over all processes serves every pane of a tick.
        if fresh or time.monotonic() - self._listed > 0.5:
            children = defaultdict(list)
            for pid in psutil.pids():
                with suppress(*_GONE):
                    children[psutil.Process(pid).ppid()].append(pid)
            self._children, self._listed = children, time.monotonic()
        return self._children

    def in_front(self, process: Process, command: str) -> bool:
        """Whether it has the terminal, given the program that tmux sees there. A script's child counts."""
        with suppress(ProcessLookupError, IndexError, *_GONE):
            if psutil.Process(process.pid).status() == psutil.STATUS_STOPPED:
                return False
            return not is_shell(command) or is_shell(psutil.Process(os.getpgid(process.pid)).cmdline()[0])
        return False

    def bearing(self, token: str, variable: str = TOKEN) -> list[Process]:
        """Those that an agent started, however far they have strayed from it."""
        ours = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
        found = []
        for pid in set(psutil.pids()) - ours:
            with suppress(*_GONE):
                if psutil.Process(pid).environ().get(variable) == token and (process := _identify(pid)):
                    found.append(process)
        return found

    def end(self, processes: Iterable[Process], *, force: bool) -> None:
        for process in processes:
            if process.pid != os.getpid() and self.alive(process):
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(process.pid, signal.SIGKILL if force else signal.SIGTERM)
