import subprocess
import sys
from unittest.mock import Mock

import pytest

from orcui.host.awake import RETRY_S, KeepAwake
from tests.support.sandbox import until


@pytest.fixture
def tool(inside, monkeypatch):
    """A stand-in inhibitor that runs its last argument, as the real ones do, and logs when it holds."""
    monkeypatch.setenv("PATH", str(inside.home))
    log = inside.home / "log"
    log.touch()

    def write(name="systemd-inhibit", script='for last; do :; done; "/bin/$last"'):
        (inside.home / name).write_text(
            f"#!/bin/sh\necho on >> {log}\n{script}\nstatus=$?\necho off >> {log}\nexit $status"
        )
        (inside.home / name).chmod(0o755)
        return lambda: log.read_text().split()

    return write


@pytest.mark.parametrize("name", ["caffeinate", "systemd-inhibit"])
def test_one_child_holds_for_as_long_as_it_is_wanted(tool, name):
    log, awake = tool(name), KeepAwake()
    for rounds in range(2):
        before = ["on", "off"] * rounds
        until(lambda before=before: awake.hold(True) or log() == [*before, "on"])
        for _ in range(50):
            awake.hold(True)
        awake.hold(False)
        until(lambda before=before: log() == [*before, "on", "off"])


def test_the_child_ends_when_the_engine_is_killed(tool):
    log = tool()
    code = "from orcui.host.awake import KeepAwake; awake = KeepAwake(); awake.hold(True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as engine:
        until(lambda: log() == ["on"])
        engine.kill()
        until(lambda: log() == ["on", "off"])


@pytest.mark.parametrize("wanted", [[True], [True, False]], ids=["steady", "flapping"])
def test_a_failing_tool_is_tried_again_only_after_a_rest(tool, inside, wanted):
    clock = Mock(return_value=0)
    log, awake = tool(script="false"), KeepAwake(clock)
    awake.hold(True)
    until(lambda: log() == ["on", "off"] and not inside.processes())
    for on in wanted * 200:
        awake.hold(on)
    until(lambda: not inside.processes())
    assert log() == ["on", "off"]
    clock.return_value = RETRY_S
    until(lambda: awake.hold(True) or log() == ["on", "off"] * 2)


def test_a_missing_tool_is_no_error_and_is_found_once_installed(tool):
    clock = Mock(return_value=0)
    awake = KeepAwake(clock)
    awake.hold(True)
    log = tool()
    clock.return_value = RETRY_S
    awake.hold(True)
    until(lambda: log() == ["on"])
    awake.hold(False)
