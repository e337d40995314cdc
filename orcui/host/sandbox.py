"""Confining a command's writes: with bubblewrap on Linux, and with sandbox-exec on macOS."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from orcui.host.run import run
from orcui.model.errors import OrcuiError
from orcui.model.text import gist

_PROBE_S = 60
_OR_TURN_OFF = "or remove `sandbox` from [checks] in orcui.toml."
# With no capability, root cannot mount anything anew. With its own pids, all that it starts ends with it.
_BWRAP = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --cap-drop ALL --die-with-parent"


class SandboxError(OrcuiError):
    """The machine's fault, and never that of the code that was to run."""


class Grant(NamedTuple):
    access: Literal["read", "write", "scratch"]  # scratch: it looks empty, and what is written there is thrown away
    path: Path


def prefix(grants: Iterable[Grant]) -> list[str]:
    """What goes before a command. It may read everything, and write only where it is granted that.

    The grant on the longest path holds, and of two on one path the later. The sandbox is tried first, since its own
    failure could not be told from the command's.
    """
    latest = {path.resolve(): access for access, path in grants if path.exists()}
    ordered = [Grant(latest[path], path) for path in sorted(latest) if path.parent != path]
    argv = _sandbox_exec(ordered) if sys.platform == "darwin" else _bubblewrap(ordered)
    tried = run([*argv, "/bin/sh", "-c", ":"], timeout_s=_PROBE_S, merge=True)
    if tried.status or tried.cut:
        said = gist(tried.out, 200).rstrip(".") or f"status {tried.status}"
        raise SandboxError(
            f"The sandbox for checks does not start, so none is run: {said}. "
            f"Let {Path(argv[0]).name} run on this machine, {_OR_TURN_OFF}"
        )
    return argv


def _program(name: str, package: str) -> str:
    if found := shutil.which(name):
        return found
    fault = f"The sandbox for checks needs {name}, which is not on the PATH, so none is run."
    raise SandboxError(f"{fault} Install {package}, {_OR_TURN_OFF}")


def _bubblewrap(grants: list[Grant]) -> list[str]:
    argv = [_program("bwrap", "bubblewrap"), *_BWRAP.split()]
    for access, path in grants:
        bind = "--ro-bind-try" if access == "read" else "--bind-try"
        argv += ["--tmpfs", str(path)] if access == "scratch" else [bind, str(path), str(path)]
    return [*argv, "--"]


def _sandbox_exec(grants: list[Grant]) -> list[str]:
    """The last rule that fits holds. It has no scratch folders, so those are read-only."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", '(allow file-write* (subpath "/dev"))']
    argv = [_program("sandbox-exec", "it")]
    for number, (access, path) in enumerate(grants):
        rules.append(f'({"allow" if access == "write" else "deny"} file-write* (subpath (param "P{number}")))')
        argv += ["-D", f"P{number}={path}"]
    return [*argv, "-p", "\n".join(rules)]
