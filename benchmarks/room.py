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
from contextlib import contextmanager

import psutil

from benchmarks.fleet import cpu_seconds, name


def read_until(terminal, text, seconds):
    began, seen = time.monotonic(), b""
    while (left := began + seconds - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            seen += os.read(terminal, 1 << 16)
            if text and text.encode() in seen:
                return time.monotonic() - began
    assert not text, f"{text} never showed"
    return seconds


def timed_key(terminal, key, text):
    """Milliseconds until the text is drawn."""
    os.write(terminal, key)
    delay = 1000 * read_until(terminal, text, 10)
    read_until(terminal, "", 0.37)
    return delay


@contextmanager
def opened(box, *args):
    """The program, and its terminal."""
    terminal, inner = pty.openpty()
    fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    argv = [sys.executable, "-P", "-m", "orcui", *args]
    room = subprocess.Popen(argv, cwd=box.project, env=box.env, start_new_session=True, **streams)
    try:
        yield room, terminal
    finally:
        room.kill()
        room.wait()
        os.close(terminal)
        os.close(inner)


def percent_at_rest(room, terminal, seconds):
    """Of a core, with no key pressed."""
    read_until(terminal, "", 3)
    process = psutil.Process(room.pid)
    before = cpu_seconds(process)
    read_until(terminal, "", seconds)
    return 100 * (cpu_seconds(process) - before) / seconds


def board_percent(crew, seconds):
    with opened(crew.box) as (room, terminal):
        read_until(terminal, name(3), 30)
        timed_key(terminal, b"2", "pending")
        return percent_at_rest(room, terminal, seconds)


def measure(crew, seconds):
    """Seconds to the first frame that lists agents, percent of a core, and milliseconds from a key to its redraw."""
    with opened(crew.box) as (room, terminal):
        first_frame = read_until(terminal, name(3), 30)
        percent = percent_at_rest(room, terminal, seconds)
        delays = [timed_key(terminal, b"j", name(number)) for number in range(1, 16)]
        return first_frame, percent, statistics.median(delays)
