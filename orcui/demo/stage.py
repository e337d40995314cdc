"""A scratch home and a private tmux server for the demo, of which nothing is left afterwards."""

import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orcui.host.processes import Processes
from orcui.model.errors import OrcuiError

_KEPT = ("PATH", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONPATH", "COLUMNS", "LINES")
_MARK = "ORCUI_DEMO"
_LONGEST_FOLDER = 60  # a socket's path is limited to about 100 bytes


@contextmanager
def stage() -> Iterator[tuple[Path, Path]]:
    """Gives a folder and the socket. This process, and so all that it starts, sees no file or key of the user's."""
    for program in ("tmux", "git"):
        if not shutil.which(program):
            raise OrcuiError(f"{program} is not installed, or not on the PATH. The demo needs tmux and git.")
    parent = None if len(tempfile.gettempdir()) < _LONGEST_FOLDER else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix="orcui-demo-", dir=parent)).resolve()
    socket, kept = folder / "tmux", {key: os.environ[key] for key in _KEPT if key in os.environ}
    kept |= {"HOME": str(folder), "SHELL": "/bin/sh", "PYTHONUSERBASE": site.getuserbase(), _MARK: str(folder)}
    kept["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])  # for the story's check
    os.environ.clear()
    os.environ.update(kept)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        yield folder, socket
    finally:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        subprocess.run(["tmux", "-S", str(socket), "kill-server"], capture_output=True, check=False)
        processes = Processes()
        while left := processes.bearing(str(folder), _MARK):
            processes.end(left, force=True)
        shutil.rmtree(folder, ignore_errors=True)
