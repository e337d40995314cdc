"""What the control room costs, as a client of a running engine in a terminal of 200 by 50."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import termios
import time

import psutil

from benchmarks.fleet import cpu_seconds, name


def _read_until(terminal, text, seconds):
    began, seen = time.monotonic(), b""
    while (left := began + seconds - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            seen += os.read(terminal, 1 << 16)
            if text and text.encode() in seen:
                return time.monotonic() - began
    assert not text, f"{text} never showed"
    return seconds


def measure(crew, seconds):
    """Seconds to the first frame that lists agents, percent of a core, and milliseconds from a key to its redraw."""
    terminal, inner = pty.openpty()
    fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    argv = [sys.executable, "-P", "-m", "orcui"]
    room = subprocess.Popen(argv, cwd=crew.box.project, env=crew.box.env, start_new_session=True, **streams)
    try:
        first_frame = _read_until(terminal, name(3), 30)
        _read_until(terminal, "", 3)
        process = psutil.Process(room.pid)
        before = cpu_seconds(process)
        _read_until(terminal, "", seconds)
        percent = 100 * (cpu_seconds(process) - before) / seconds
        delays = []
        for number in range(1, 16):
            os.write(terminal, b"j")
            delays.append(1000 * _read_until(terminal, name(number), 10))
            _read_until(terminal, "", 0.37)
        return first_frame, percent, statistics.median(delays)
    finally:
        room.kill()
        room.wait()
        os.close(terminal)
        os.close(inner)
