"""The recorder: it runs a user's loop script on a terminal of its own, and records what each run prints as a turn.

A run is over when the script rests, or when it starts the run's main program again.
"""

import json
import os
import pty
import select
import signal
import sys
import termios
import time
import tty
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from orcui.adapters.generic import process_names
from orcui.adapters.generic.screen import TITLES
from orcui.adapters.journal import Journal
from orcui.host.processes import UNREADABLE
from orcui.model.bounds import REPLY_CHARS
from orcui.model.observation import Seen, Turn
from orcui.model.text import clip, plain

_POLL_S = 0.1
_SCAN_S = 1  # between two searches of all processes, while none that is known has ended
_QUIET_S = 1  # a script with no child rests once it has been silent for this long
_BYSTANDERS = ("sleep", "tee", "caffeinate")


class Recorder:
    def __init__(self, pid: int, process: str | None) -> None:
        self._root = psutil.Process(pid)
        self._process = process
        self._journal = Journal()
        self._state: Seen = "starting"
        self._children: dict[psutil.Process, str] = {}
        self._scanned = self._spoke = 0.0
        self._printed = b""
        self._looks: Counter[str] = Counter()  # how often each program of this run was seen
        self._pids: set[int] = set()

    def hear(self, data: bytes) -> None:
        self._printed = (self._printed + data)[-4 * REPLY_CHARS :]
        self._spoke = time.monotonic()

    def scan(self) -> None:
        if time.monotonic() - self._scanned > _SCAN_S or not all(map(_lives, self._children)):
            self._children, self._scanned = dict(_children(self._script())), time.monotonic()

    def judge(self) -> None:
        working = {child.pid: name for child, name in self._children.items() if name not in _BYSTANDERS}
        asleep = "sleep" in self._children.values() and all(map(_lives, self._children))
        if not working and (asleep or time.monotonic() - self._spoke > _QUIET_S):
            self.end_run()
            self._enter("idle")
        elif working or self._printed:
            main = [name for name, _ in self._looks.most_common(1)]
            if main and main[0] in working.values() and self._pids.isdisjoint(working):
                self.end_run()
            if self._state != "busy" or (working and not self._pids):
                self._journal.heard(self._journal.take_posts())
            self._enter("busy")
            self._looks.update(working.values())
            self._pids.update(working)

    def end_run(self) -> None:
        reply = clip(plain(self._printed.decode(errors="replace")).strip(), REPLY_CHARS)
        if reply or self._pids:
            if self._state != "busy":  # it came and went between two looks
                self._journal.heard(self._journal.take_posts())
            self._journal.add(Turn(time.time(), self._journal.turn_id(), reply))
        self._printed, self._looks, self._pids = b"", Counter(), set()

    def _enter(self, state: Seen) -> None:
        if state != self._state:
            self._state = state
            self._journal.report(state)
            _write(1, f"\x1b]2;{TITLES[state]}\x07".encode())

    def _script(self) -> psutil.Process:
        with suppress(*UNREADABLE):
            if self._process and not process_names.counts(self._root.cmdline(), (), self._process):
                family = self._root.children(recursive=True)
                return next(
                    (each for each in family if process_names.counts(each.cmdline(), (), self._process)), self._root
                )
        return self._root


def _lives(process: psutil.Process) -> bool:
    with suppress(*UNREADABLE):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _children(script: psutil.Process) -> Iterator[tuple[psutil.Process, str]]:
    """With their names. A subshell is part of the script, so its children stand in its place."""
    with suppress(*UNREADABLE):
        for child in script.children():
            with suppress(*UNREADABLE):
                if (argv := child.cmdline()) == script.cmdline():
                    yield from _children(child)
                elif argv:
                    yield child, process_names.name(argv)


def _write(terminal: int, data: bytes) -> None:
    while data:
        data = data[os.write(terminal, data) :]


def _read(terminal: int) -> bytes:
    with suppress(OSError):  # Linux's way to say that the other side has closed
        return os.read(terminal, 1 << 16)
    return b""


def _relay(pid: int, terminal: int, recorder: Recorder) -> int:
    sources = [0, terminal]
    ended = status = 0
    while True:
        ready = select.select(sources, [], [], 0 if ended else _POLL_S)[0]
        for source in ready:
            if not (data := _read(source)):
                sources.remove(source)
            elif source == terminal:
                _write(1, data)
                recorder.hear(data)
            elif select.select([], [terminal], [], 0)[1]:  # a script that reads no keys must not block its output
                os.write(terminal, data)
        if ended and terminal not in ready:
            recorder.end_run()
            return os.waitstatus_to_exitcode(status)
        if not ended:
            ended, status = os.waitpid(pid, os.WNOHANG)
            recorder.scan()
            # A run's last words are read before it is called over.
            if terminal not in sources or not select.select([terminal], [], [], 0)[0]:
                recorder.judge()


def _become(command: Sequence[str]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvp(command[0], list(command))
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}. Correct `command`.", flush=True)
        os._exit(127)


def main(path: str) -> int:
    command, process = json.loads(Path(path).read_bytes())
    size, modes = termios.tcgetwinsize(0), termios.tcgetattr(0)
    pid, terminal = pty.fork()
    if not pid:
        termios.tcsetwinsize(0, size)
        _become(command)
    signal.signal(signal.SIGWINCH, lambda *_: termios.tcsetwinsize(terminal, termios.tcgetwinsize(0)))
    tty.setraw(0)
    try:
        status = _relay(pid, terminal, Recorder(pid, process))
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, modes)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
