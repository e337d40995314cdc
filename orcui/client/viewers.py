"""Showing a patch in the pager or the editor that git would choose. Each takes the terminal until it ends."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orcui.client.patch import for_terminal
from orcui.git import repo
from orcui.model.errors import OrcuiError

_GLANCE_S = 1
_NOT_FOUND = (126, 127)  # a shell's statuses for a command that it cannot run


def show_from_room(root: Path, task: str, patch: str, *, in_editor: bool) -> None:
    """The editor gets a copy, so nothing that is typed there can change the work."""
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="orcui-diff-") as folder:
        if in_editor:
            copy = Path(folder, f"{task}.diff")
            copy.write_bytes(patch.encode(errors="replace"))
            copy.chmod(0o400)
            _run(root, "editor", f"{_chosen(root, 'editor')} {shlex.quote(str(copy))}", {})
        else:
            page(root, patch, less="R")
        # It has only printed, or has opened a window. The room would cover the one, and delete the file of the other.
        if time.monotonic() - began < _GLANCE_S:
            print("\nPress Enter to go back to orcui. ", end="", file=sys.__stdout__, flush=True)
            os.read(0, 1024)


def page(root: Path, patch: str, less: str = "FRX") -> None:
    """`less` is for a user who has not set the variable LESS."""
    command = repo.ask(root, "config", "pager.diff") or "true"
    command = {"true": _chosen(root, "pager"), "false": "cat"}.get(command, command)
    _run(root, "pager", command, {"LESS": less, "LV": "-c"}, for_terminal(patch).encode(errors="replace"))


def _chosen(root: Path, what: str) -> str:
    done = repo.attempt(root, "var", f"GIT_{what.upper()}")
    if done.status:
        raise OrcuiError(f"Git knows of no {what} for this terminal. Set core.{what} in its configuration.")
    return done.out.strip()


def _run(root: Path, what: str, command: str, defaults: dict[str, str], text: bytes | None = None) -> None:
    """The shell outlasts a ctrl+c that the program survives, or it would return while that still has the terminal."""
    done = subprocess.run(
        ["/bin/sh", "-c", f"trap : INT; {command}"], cwd=root, env=defaults | dict(os.environ), input=text
    )
    if done.returncode in _NOT_FOUND:
        raise OrcuiError(f"Your {what} cannot be run: {command}. Set core.{what} in git's configuration.")


@contextmanager
def ignoring_interrupts() -> Iterator[None]:
    """A pager leaves ctrl+c as a signal, which reaches us too. For the main thread."""
    before = signal.signal(signal.SIGINT, lambda *_: None)  # not SIG_IGN, which the pager would inherit
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
