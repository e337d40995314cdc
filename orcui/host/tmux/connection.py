"""Reaching a tmux server: its socket, and one run of the client, with a timeout."""

import os
import re
import subprocess

from orcui.host.run import own_environment
from orcui.model.errors import OrcuiError

TIMEOUT_S = 5
_NO_SERVER = re.compile(r"no server running|error connecting to .*\((No such file or directory|Connection refused)\)")


class TmuxError(OrcuiError):
    """tmux gave no usable answer. That says nothing about any agent."""


class NoTmuxError(TmuxError):
    """Another try will not find it either."""

    def __init__(self) -> None:
        super().__init__("tmux is not installed, or not on the PATH. Install tmux 3.2 or later.")


class NoServerError(TmuxError):
    pass


def socket_path(setting: str | None) -> str:
    """The socket that tmux itself would use for a name, a path, or no choice."""
    if setting and "/" in setting:
        return os.path.abspath(os.path.expanduser(setting))
    if not setting and os.environ.get("TMUX"):
        return os.environ["TMUX"].rsplit(",", 2)[0]
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return f"{folder}/tmux-{os.getuid()}/{setting or 'default'}"


class Connection:
    def __init__(self, socket: str) -> None:
        self.socket = socket
        self.argv = ["tmux", "-u", "-S", socket]  # without -u, a C locale turns tabs and accents into `_`
        self._env = own_environment()

    def call(self, *args: str, script: str = "", strict: bool = True) -> str:
        """Unless `strict`, a failure that printed something is no error: a script carries on past one."""
        try:
            done = subprocess.run(
                [*self.argv, *args],
                input=script.encode(errors="replace"),
                capture_output=True,
                timeout=TIMEOUT_S,
                env=self._env,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise NoTmuxError from None
        except subprocess.TimeoutExpired:
            raise TmuxError(f"tmux did not answer within {TIMEOUT_S} s on {self.socket}.") from None
        if done.returncode and (strict or not done.stdout):
            problem = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
            raise (NoServerError if _NO_SERVER.search(problem) else TmuxError)(f"tmux: {problem}")
        return done.stdout.decode(errors="replace")
