"""An engine that is killed or suspended."""

import shlex
import signal
import sys

import psutil
import pytest

from tests.cli.shell import facts, refusal
from tests.support.sandbox import until
from tests.support.trials import is_alive

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def engine_findings(crew):
    findings = facts(crew, "doctor", check=False)["findings"]
    return [(each["level"], each["text"]) for each in findings if each["topic"] == "engine"]


def test_a_death_is_shown_and_the_next_engine_logs_it_and_notifies_once(crew):
    told = crew.box.root / "told"
    crew.start(notify={"desktop": False, "command": ["sh", "-c", f'(echo "$@"; cat) >> {told}', "sh"]})
    pid = crew.engine.pid
    crew.stop(kill=True)
    assert crew.orcui("status", "--line").stdout == "orcui: not running (the engine died)\n"
    assert engine_findings(crew) == [("warning", "The last engine died.")]

    crew.start()
    crew.until(lambda: told.exists() and f"(process {pid}) died" in told.read_text(), "the human is told")
    crew.stop()
    crew.start()
    assert [f"(process {pid}) died" in event.text for event in crew.events("fault")] == [True]


# With `tostop`, a terminal stops a program that prints from the background.
@pytest.mark.parametrize("mode", ["-tostop", "tostop"])
def test_a_suspended_engine_is_seen_and_down_works(crew, mode):
    crew.stand_in("ann")
    crew.save()
    crew.box.tmux("new-session", "-d", "-s", "mine", "-c", str(crew.box.project), "bash --norc")
    run = shlex.join([sys.executable, "-P", "-m", "orcui", "run"])
    crew.box.tmux("send-keys", "-t", "mine", f"stty {mode}; {run}", "Enter")
    until(lambda: crew.paths and crew.state.agents and crew.agent("ann").state == "idle", "it supervises")
    engine, agent = crew.state.pulse.pid, crew.agent("ann").process.pid
    crew.box.tmux("send-keys", "-t", "mine", "C-z")
    until(lambda: crew._read(lambda reader: reader.snapshot().suspended), "that is seen")

    assert crew.orcui("status", "--line").stdout == "orcui: engine suspended\n"
    assert engine_findings(crew) == [("fault", "The engine is suspended, as by ctrl+z.")]
    if mode == "-tostop":
        assert "Nothing was done" in refusal(crew, 1, "task", "add", "Later")
        assert psutil.Process(engine).status() == psutil.STATUS_STOPPED
    crew.orcui("down")
    until(lambda: not (is_alive(engine) or is_alive(agent)), "both end")
    assert (crew.status()["health"]["phrases"], crew.state.tasks) == (["not running"], {})
    assert crew.events("fault") == []


# The control room does this when it is woken without its terminal.
STOPS_AGAIN = """
import os, runpy, signal
from orcui.engine.supervisor import Supervisor
def stop(*_):
    while True:
        os.kill(os.getpid(), signal.SIGSTOP)
{when}
runpy.run_module("orcui", run_name="__main__")
"""


@pytest.mark.parametrize(
    "when", ["signal.signal(signal.SIGUSR1, stop)", "Supervisor._sign_off = stop"], ids=["before", "after"]
)
def test_down_ends_an_engine_that_keeps_stopping_before_or_after_it_answers(crew, when):
    crew.stand_in("ann")
    crew.start(program=["-c", STOPS_AGAIN.format(when=when)])
    agent = crew.agent("ann").process.pid
    if "SIGUSR1" in when:
        crew.engine.send_signal(signal.SIGUSR1)
        until(lambda: crew._read(lambda reader: reader.snapshot().suspended), "that is seen")
    crew.orcui("down")
    assert crew.status()["health"]["phrases"] == ["not running"]
    until(lambda: crew.engine.poll() is not None and not is_alive(agent), "both end")
