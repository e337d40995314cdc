"""A program on a bare pseudo-terminal, which passes any byte and can be closed under it."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import threading

from orcui.model.text import plain
from tests.support.sandbox import until


class Pty:
    """With `hangs_up` false the program gets no SIGHUP, as under a shell that does not pass it on."""

    def __init__(self, box, *args, env=None, hangs_up=True):
        self._outer, inner = os.openpty()
        self.resize(80, 24)
        self.process = subprocess.Popen(
            [sys.executable, "-P", *args],
            cwd=box.project,
            env=box.env | (env or {}),
            preexec_fn=(lambda: os.login_tty(inner)) if hangs_up else os.setsid,
            **dict.fromkeys(("stdin", "stdout", "stderr"), inner),
        )
        self._inner, self._output, self._open = inner, bytearray(), True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while self._open:
            if select.select([self._outer], [], [], 0.05)[0]:
                self._output += os.read(self._outer, 1 << 16)

    @property
    def output(self):
        return self._output.decode(errors="replace")

    def last_words(self):
        """What it printed once it had left the full screen."""
        until(lambda: not select.select([self._outer], [], [], 0.2)[0], "all is read")
        return plain(self.output.rpartition("\x1b[?1049l")[2])[-30_000:]

    def sees(self, text):
        until(lambda: text in self.output, text, detail=lambda: repr(self.output[-2000:]))

    def send(self, data):
        os.write(self._outer, data)

    def resize(self, columns, rows):
        fcntl.ioctl(self._outer, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def close(self):
        """Returns the program's exit status."""
        self._open = False
        self._reader.join()
        os.close(self._inner)
        os.close(self._outer)
        return self.process.wait(60)
