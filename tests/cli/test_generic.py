"""Programs that orcui knows only from their config, under a running engine."""

import os
import signal
import sys

import pytest

pytestmark = [pytest.mark.tmux, pytest.mark.slow]

PROMPTER = """
while True:
    line = input("ask> ")
    print("[DONE] t1: counted" if "[TASK]" in line else "Working on it.")
"""


def test_a_program_with_no_patterns_is_kept_alive_and_sent_nothing(crew):
    crew.config["agents"]["server"] = {"kind": "generic", "command": ["cat"]}
    crew.start(timing={"silence": "1s"})
    assert crew.orcui("send", "server", "hello").stdout.startswith("held")
    os.kill(crew.agent("server").process.pid, signal.SIGKILL)
    crew.until(lambda: crew.agent("server").generation == 2 and not crew.agent("server").cycle)
    assert "hello" not in crew.screen("server")
    assert not [event for event in crew.events("attention") if "cannot read" in event.text]


def test_a_program_with_an_idle_pattern_takes_a_task_and_reports_it(crew):
    spec = {"kind": "generic", "command": [sys.executable, "-c", PROMPTER], "patterns": {"idle": r"^ask> $"}}
    crew.config["agents"]["asker"] = spec
    crew.start()
    crew.orcui("assign", "Count the files", "asker")
    crew.until_task("t1", "done")
    assert crew.task("t1").summary == "counted"
    assert not crew.events("human", "rung")
