"""Ranges of ports for workers and checks, handed out among all of one user's projects."""

import errno
import os
import socket
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

from orcui.host.file_lock import first_free
from orcui.host.paths import Paths, projects_folder, write_private
from orcui.model.errors import OrcuiError

VARIABLE = "ORCUI_PORT"  # the first of a range
COUNT = 20
# All below 32768, from where Linux picks the ports of outgoing connections.
_AGENTS = range(20000, 30000, COUNT)
_CHECKS = range(30000, 32000, COUNT)


def of_agent(paths: Paths, name: str, cancel: Event) -> dict[str, str]:
    """The same at each start. Once all are given out, that of the agent which was started longest ago is taken."""
    folder, owner = _folder(), os.fsencode(paths.state / name)
    with first_free([folder / "lock"], cancel):
        given = {int(file.suffix[1:]): file for file in folder.glob("agent.*")}
        first = next((port for port, file in given.items() if file.read_bytes() == owner), None)
        if first is None:
            unused = [port for port in _spread(_AGENTS, folder) if port not in given]
            first = _first_idle([*unused, *sorted(given, key=lambda port: given[port].stat().st_mtime_ns)], _AGENTS)
        write_private(folder / f"agent.{first}", owner)
    return {VARIABLE: str(first)}


@contextmanager
def for_one_run(cancel: Event) -> Iterator[dict[str, str]]:
    folder = _folder()
    locks = {folder / f"check.{port}": port for port in _spread(_CHECKS, folder)}
    while locks:
        with first_free(list(locks), cancel) as lock:
            if _is_idle(first := locks.pop(lock)):
                yield {VARIABLE: str(first)}
                return
    raise _all_taken(_CHECKS)


def _folder() -> Path:
    return projects_folder().with_name("ports")


def _spread(firsts: range, folder: Path) -> list[int]:
    """Another user's orcui cannot see what ours has given out, so each begins at a place of its own."""
    start = zlib.crc32(os.fsencode(folder)) % len(firsts)
    return [*firsts[start:], *firsts[:start]]


def _first_idle(firsts: list[int], among: range) -> int:
    if first := next(filter(_is_idle, firsts), None):
        return first
    raise _all_taken(among)


def _all_taken(among: range) -> OrcuiError:
    return OrcuiError(f"No {COUNT} ports in a row are free from {among.start} to {among.stop - 1}. End some servers.")


def _is_idle(first: int) -> bool:
    hosts = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
    return not any(_is_taken(*each, port) for port in range(first, first + COUNT) for each in hosts.items())


def _is_taken(family: socket.AddressFamily, host: str, port: int) -> bool:
    """Bound, but never listened on. With that option, this is in nobody's way meanwhile."""
    with suppress(OSError), socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((host, port))
        except OSError as error:
            return error.errno == errno.EADDRINUSE
    return False
