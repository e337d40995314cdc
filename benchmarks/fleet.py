"""Stand-in agents under a real engine on a private tmux server. A fifth of them are busy."""

import signal
import time
from contextlib import contextmanager

import psutil

from orcui.demo import standin
from tests.support.crew import Crew
from tests.support.sandbox import Sandbox

TEAM_SIZE = 20
ENDLESS = "Never finish"  # a task with this title keeps its worker busy


@contextmanager
def fleet(size):
    box = Sandbox()
    try:
        crew = Crew(box)
        rules = [{"match": "work", "turns": [{"work": 3, "reply": "Working on it."}]}]
        rules.insert(0, {"match": ENDLESS, "turns": [{"tool": "Bash(make test)", "work": 1e6}]})
        idle = crew.script("idle", on=rules, poll=60, record=str(box.root / "idle"))
        busy = crew.script("busy", start={"tool": "Bash(make test)", "work": 1e6}, poll=60)
        for number in range(size):
            script = busy if number % 5 == 0 else idle
            spec = {"command": standin.command(script), "team": f"team{number // TEAM_SIZE}"}
            crew.config["agents"][name(number)] = spec
        crew.start(ready=False, timing={"stall": "10h"}, reset={"after": 0})

        def started():
            time.sleep(1)
            return [each.state for each in crew.state.agents.values()].count("idle") == size - size // 5

        crew.until(started, "all agents start", timeout=600)
        time.sleep(5)
        yield crew
    finally:
        box.close()


def name(number):
    return f"w{number:03}"


def cpu_seconds(process):
    """With that of the children that it has waited for, such as tmux clients."""
    return sum(process.cpu_times()[:4])


def server_of(crew):
    return psutil.Process(int(crew.box.tmux("display", "-p", "#{pid}")))


def cores(processes, seconds):
    """How much of a core each uses."""
    before, began = [cpu_seconds(each) for each in processes], time.monotonic()
    time.sleep(seconds)
    return [(cpu_seconds(each) - was) / (time.monotonic() - began) for each, was in zip(processes, before, strict=True)]


@contextmanager
def engine_frozen(crew):
    crew.engine.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        crew.engine.send_signal(signal.SIGCONT)
