"""An engine that is stopped just as it starts a program."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from orcui.host.engine_lock import is_suspended
from orcui.model.state import Pulse
from tests.support.sandbox import until

# Opening a pipe that has no writer holds the child back before its program starts.
STARTS = "import os; os.posix_spawn('/bin/true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, 'pipe', 0, 0)])"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a parent does not wait in this way")
def test_it_counts_as_suspended(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([sys.executable, "-c", STARTS], cwd=tmp_path, start_new_session=True) as engine:
        try:
            until(psutil.Process(engine.pid).children, "it starts a program")
            assert not is_suspended(Pulse(pid=engine.pid))
            os.killpg(engine.pid, signal.SIGSTOP)
            until(lambda: is_suspended(Pulse(pid=engine.pid)), "that is seen")
        finally:
            os.killpg(engine.pid, signal.SIGKILL)
