"""The program in a loop's pane: wait for messages, run the command on them, record the turn, and rest."""

import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from orcui.adapters.journal import Journal
from orcui.adapters.loop.output import RunOutput
from orcui.adapters.loop.prompt import LoopSetup, Recap
from orcui.adapters.loop.screen import ASIDE, INTERRUPTED, PROMPT, Display
from orcui.host.processes import Processes
from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.observation import Spent, Turn
from orcui.model.text import clip

_POLL_S = 0.2
_GRACE_S = 3  # between SIGTERM and SIGKILL
_SHOWN_CHARS = 600  # of a message


class Looper:
    def __init__(self, setup: LoopSetup) -> None:
        self.setup = setup
        self.journal = Journal()
        self.display = Display()
        self.recap = Recap()
        self.interrupted = False

    def interrupt(self, *_: object) -> None:
        self.interrupted = True

    def run_forever(self) -> None:
        self.journal.report("idle")
        self.display.rest("idle")
        rested = 0.0
        while True:
            while not self.journal.has_posts():
                time.sleep(_POLL_S)
            self.journal.report("busy")
            self.display.busy()
            time.sleep(max(rested - time.monotonic(), 0))
            # An interrupt that found no run must not end the one that it was sent to make room for.
            self.interrupted = False
            if messages := self.journal.take_posts():
                self._turn(messages)
                rested = time.monotonic() + self.setup.pause_s

    def _turn(self, messages: Sequence[str]) -> None:
        for text in messages:
            self.display.show(PROMPT, clip(text, _SHOWN_CHARS))
        output = RunOutput()
        status = self._run(messages, output)
        interrupted = self.interrupted
        failure = None if interrupted else output.failure(status)
        state, fault, notice = failure or ("idle", None, INTERRUPTED if interrupted else "")
        if output.tokens.total:
            self.journal.add(Spent(time.time(), output.tokens))
        turn = Turn(
            time.time(),
            self.journal.turn_id(),
            notice if failure else output.reply,
            "interrupted" if interrupted else "failed" if failure else "finished",
            denied=output.denied,
            fault=fault,
        )
        self.journal.add(turn, cost_usd=output.cost_usd)
        self.recap.add(messages, "" if failure else output.reply)
        if output.denied:
            self.display.show(ASIDE, f"Denied for want of these permissions: {', '.join(output.denied)}")
        self.journal.report(None if failure else "idle")
        self.display.rest(state, fault, notice)

    def _run(self, messages: Sequence[str], output: RunOutput) -> int:
        # A file, not a pipe: a command that reads none of its prompt must not block the loop.
        with tempfile.TemporaryFile() as prompt:
            prompt.write(self.recap.prompt(self.setup.role, messages).encode())
            prompt.seek(0)
            pipe, argv = subprocess.PIPE, self.setup.command(messages)
            with subprocess.Popen(argv, stdin=prompt, stdout=pipe, stderr=pipe, start_new_session=True) as child:
                try:
                    self.journal.heard(messages)
                    self._follow(child, output)
                finally:
                    _end(child)
        return child.returncode

    def _follow(self, child: subprocess.Popen[bytes], output: RunOutput) -> None:
        assert child.stdout and child.stderr
        readers = {child.stdout.fileno(): output.read, child.stderr.fileno(): output.complain}
        unread = {pipe: bytearray() for pipe in readers}
        drawn = 0.0

        def take(pipe: int, end: int) -> None:
            for mark, text in readers[pipe](unread[pipe][:end].decode(errors="replace")):
                self.display.add(mark, text)
            del unread[pipe][: end + 1]

        with selectors.DefaultSelector() as selector:
            for pipe in readers:
                selector.register(pipe, selectors.EVENT_READ)
            over = False
            # The run ends with its process, since something that it left behind may hold the pipes open.
            while not over and not self.interrupted:
                over = child.poll() is not None
                for key, _ in selector.select(0 if over else _POLL_S):
                    if not (data := os.read(key.fd, 1 << 20)):
                        selector.unregister(key.fd)
                    (held := unread[key.fd]).extend(data)
                    if (end := held.rfind(b"\n", len(held) - len(data))) >= 0:
                        take(key.fd, end)
                    del held[:-CHECK_OUTPUT_BYTES]
                if time.monotonic() - drawn >= _POLL_S and self.display.draw():
                    drawn = time.monotonic()
        for pipe, held in unread.items():
            if held:
                take(pipe, len(held))
        self.display.draw()


def _end(child: subprocess.Popen[bytes]) -> None:
    """With all that it started, in whatever process group."""
    processes = Processes()
    family = [process for process, _ in processes.tree(child.pid)] if child.poll() is None else []
    processes.end(family, force=False)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_S)
    processes.end(family, force=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def main(path: str) -> None:
    looper = Looper(msgspec.json.decode(Path(path).read_bytes(), type=LoopSetup))
    if not shutil.which(program := looper.setup.argv[0]):
        sys.exit(f"The loop cannot run {program}: there is no such program. Install it, or correct `command`.")
    signal.signal(signal.SIGINT, looper.interrupt)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    # Keys are neither shown, where they would spoil the status, nor left for a shell to run afterwards.
    modes = termios.tcgetattr(0)
    termios.tcsetattr(0, termios.TCSANOW, [*modes[:3], modes[3] & ~termios.ECHO | termios.NOFLSH, *modes[4:]])
    try:
        looper.run_forever()
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, modes)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"\nThe loop stopped: {error}")
