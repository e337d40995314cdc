"""Processes as psutil gives them on macOS, played on any system."""

import os
import subprocess

import psutil
import pytest

from orcui.host.processes import Processes


@pytest.fixture
def pair():
    env = {"PATH": os.environ["PATH"], "MARK": str(os.getpid())}
    children = [subprocess.Popen(["sleep", "600"], env=env) for _ in range(2)]
    yield children
    for child in children:
        child.kill()
        child.wait()


def test_a_process_keeps_its_identity_when_the_clock_is_set(pair, monkeypatch):
    ((process, _),) = Processes().tree(pair[0].pid)
    create_time = psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda self: create_time(self) + 2)
    assert Processes().alive(process)


@pytest.mark.parametrize("error", [SystemError, OSError])
def test_one_that_cannot_be_read_is_skipped_and_neither_killed_nor_taken_for_dead(pair, monkeypatch, error):
    processes, (odd, plain) = Processes(), pair
    known = {each.pid: each for each in processes.bearing(str(os.getpid()), "MARK")}
    make = psutil.Process.__init__

    def failing(self, pid=None):
        if pid in (odd.pid, os.getppid()):
            raise error("sysctl")
        make(self, pid)

    monkeypatch.setattr(psutil.Process, "__init__", failing)
    assert processes.bearing(str(os.getpid()), "MARK") == [known[plain.pid]]
    assert {each.pid for each, _ in processes.tree(os.getpid(), fresh=True)} & known.keys() == {plain.pid}
    assert processes.alive(known[odd.pid]) and processes.details(odd.pid) is None
    processes.end(known.values(), force=True)
    assert plain.wait(60) == -9 and odd.poll() is None
