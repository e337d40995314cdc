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
UNREADABLE = (psutil.Error, OSError, SystemError)  # macOS raises the last two for some processes


class Details(NamedTuple):
    started: float  # wall time
    argv: list[str]
    cwd: str
    env: dict[str, str]


def _steady_start(process: psutil.Process) -> float:
    """As the kernel has it: on Linux, counted from the boot. The public `create_time` moves when the clock is set."""
    started: float = process._proc.create_time(monotonic=True)  # type: ignore[attr-defined]
    return started


def start_time(process: psutil.Process) -> float:
    """In wall time. Linux gives the boot time in whole seconds, which dates every process up to a second early."""
    if sys.platform == "linux":
        return _steady_start(process) + time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return process.create_time()


def _identify(pid: int) -> Process | None:
    """Raises if it cannot be told whether the process is there."""
    with suppress(*_GONE):
        found = psutil.Process(pid)
        if found.status() != psutil.STATUS_ZOMBIE:
            return Process(pid, round(_steady_start(found), 2))
    return None


def _is_there(process: Process) -> bool:
    now = _identify(process.pid)
    return now is not None and abs(now.started - process.started) < 1.5


class Processes:
    def __init__(self) -> None:
        self._children: dict[int, list[int]] = {}
        self._listed = float("-inf")

    def alive(self, process: Process) -> bool:
        """One that cannot be read is not taken for dead while its pid is in use."""
        with suppress(*UNREADABLE):
            return _is_there(process)
        return psutil.pid_exists(process.pid)

    def details(self, pid: int) -> Details | None:
        with suppress(*UNREADABLE):
            found = psutil.Process(pid)
            return Details(start_time(found), found.cmdline(), found.cwd(), found.environ())
        return None

    def tree(self, root: int, *, fresh: bool = False) -> Iterator[tuple[Process, list[str]]]:
        """A process and its descendants with their command lines, nearest first."""
        queue = [root]
        for pid in queue:
            with suppress(*UNREADABLE):
                if process := _identify(pid):
                    yield process, psutil.Process(pid).cmdline()
            queue += self._family(fresh and pid == root).get(pid, ())

    def _family(self, fresh: bool) -> dict[int, list[int]]:
        # One pass over all processes serves every pane of a tick.
        if fresh or time.monotonic() - self._listed > 0.5:
            children = defaultdict(list)
            for pid in psutil.pids():
                with suppress(*UNREADABLE):
                    children[psutil.Process(pid).ppid()].append(pid)
            self._children, self._listed = children, time.monotonic()
        return self._children

    def in_front(self, process: Process, command: str) -> bool:
        """Whether it has the terminal, given the program that tmux sees there. A script's child counts."""
        with suppress(IndexError, *UNREADABLE):
            if psutil.Process(process.pid).status() == psutil.STATUS_STOPPED:
                return False
            return not is_shell(command) or is_shell(psutil.Process(os.getpgid(process.pid)).cmdline()[0])
        return False

    def bearing(self, token: str, variable: str = TOKEN) -> list[Process]:
        """Those that an agent started, however far they have strayed from it."""
        ours, found = [os.getpid()], []
        with suppress(*UNREADABLE):
            while (parent := psutil.Process(ours[-1]).ppid()) not in (0, *ours):
                ours.append(parent)
        for pid in set(psutil.pids()).difference(ours):
            with suppress(*UNREADABLE):
                if psutil.Process(pid).environ().get(variable) == token and (process := _identify(pid)):
                    found.append(process)
        return found

    def end(self, processes: Iterable[Process], *, force: bool) -> None:
        for process in processes:
            with suppress(*UNREADABLE):
                if process.pid != os.getpid() and _is_there(process):
                    os.kill(process.pid, signal.SIGKILL if force else signal.SIGTERM)
