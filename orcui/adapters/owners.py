"""Telling whose conversation is whose, for CLIs that record no process id."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from orcui.host.processes import UNREADABLE, start_time


class Peer(NamedTuple):
    pid: int
    started: float
    argv: Sequence[str]
    ours: bool


def peers(pid: int, folder: Path, recognises: Callable[[Sequence[str]], bool]) -> list[Peer]:
    """Every session of a CLI in a folder, each as its innermost process. `pid` may be ours or its launcher."""
    found: dict[int, tuple[Peer, int]] = {}
    for process in psutil.process_iter():
        with suppress(*UNREADABLE):
            if recognises(argv := process.cmdline()) and folder.samefile(process.cwd()):
                parent = process.ppid()
                found[process.pid] = (
                    Peer(process.pid, start_time(process), argv, pid in (process.pid, parent)),
                    parent,
                )
    launchers = {parent for _, parent in found.values()}
    return [peer for peer, _ in found.values() if peer.pid not in launchers]


def claim(starts: Mapping[int, float], begun: Mapping[str, float], within_s: float) -> dict[int, str]:
    """The conversation that each process began as it started.

    Processes that were starting together get none: another agent's conversation is worse than no conversation.
    """
    owners: dict[int, str] = {}
    served: set[int] = set()
    doubtful: set[int] = set()
    for conversation, time in sorted(begun.items(), key=lambda item: item[1]):
        starting = [pid for pid in starts if pid not in served and 0 <= time - starts[pid] <= within_s]
        if len(starting) > 1:
            doubtful.update(starting)
        if starting:
            first = min(starting, key=starts.__getitem__)
            served.add(first)
            owners[first] = conversation
    return {pid: conversation for pid, conversation in owners.items() if pid not in doubtful}
