"""Showing a patch in the pager or the editor that git would choose. Each takes the terminal until it ends."""

import os
import subprocess
import sys
import tempfile
import time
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
            _edit(root, copy)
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
    env = {"LESS": less, "LV": "-c", **os.environ}
    coloured = for_terminal(patch).encode(errors="replace")
    _require_run("pager", command, subprocess.run(["/bin/sh", "-c", command], cwd=root, env=env, input=coloured))


def _edit(root: Path, copy: Path) -> None:
    command = _chosen(root, "editor")
    _require_run("editor", command, subprocess.run(["/bin/sh", "-c", f'{command} "$@"', command, copy], cwd=root))


def _chosen(root: Path, what: str) -> str:
    done = repo.attempt(root, "var", f"GIT_{what.upper()}")
    if done.status:
        raise OrcuiError(f"Git knows of no {what} for this terminal. Set core.{what} in its configuration.")
    return done.out.strip()


def _require_run(what: str, command: str, done: subprocess.CompletedProcess[bytes]) -> None:
    if done.returncode in _NOT_FOUND:
        raise OrcuiError(f"Your {what}, {command}, cannot be run. Set core.{what} in git's configuration.")
