"""Running a command to its end, with a timeout, and leaving nothing of it behind."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO, Literal

from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.errors import OrcuiError

_POLL_S = 0.1


class CancelledError(Exception):
    """The engine is stopping, or no longer wants the result."""


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str
    seconds: float
    cut: Literal["timeout", "output"] | None = None  # the limit that ended it


def words(command: Sequence[str] | str) -> list[str]:
    return shlex.split(command) if isinstance(command, str) else list(command)


def which(program: str, folder: Path, search_path: str | None = None) -> str | None:
    """As a process in that folder, with that PATH, would find it."""
    return shutil.which(str(folder / program) if "/" in program else program, path=search_path)


def own_environment() -> dict[str, str]:
    """This process's environment, without what would make a child pass for an agent."""
    marks = ("ORCUI_AGENT", "ORCUI_PROJECT", "ORCUI_STATE", "TMUX_PANE")
    return {key: value for key, value in os.environ.items() if key not in marks}


def run(
    argv: Sequence[str],
    *,
    timeout_s: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    merge: bool = False,
    cancel: Event | None = None,
) -> Finished:
    """`env` is added to our own. With `merge`, stderr is interleaved in `out`."""
    began = time.monotonic()
    # Files, not pipes: a child that outlives the command would hold a pipe open.
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        feed.write(stdin.encode(errors="replace"))
        feed.seek(0)
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**own_environment(), **(env or {})},
                stdin=feed,
                stdout=out,
                stderr=out if merge else err,
                start_new_session=True,
            )
        except OSError as error:
            raise OrcuiError(f"Cannot run {argv[0]}: {error.strerror} ({error.filename}).") from None
        try:
            with _tethered(child.pid) if cancel else nullcontext():
                cut = _wait(child, began + timeout_s, (out, err), cancel)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        return Finished(child.returncode, _text(out), _text(err), time.monotonic() - began, cut)


@contextmanager
def _tethered(group: int) -> Iterator[None]:
    """End a process group even if we are killed, or a check would run on, beside its repeat and with no timeout."""
    argv, null = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"], subprocess.DEVNULL
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _wait(
    child: subprocess.Popen[bytes], deadline: float, files: Sequence[IO[bytes]], cancel: Event | None
) -> Literal["timeout", "output"] | None:
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_S)
        if any(os.fstat(file.fileno()).st_size > CHECK_OUTPUT_BYTES for file in files):
            return "output"
        if child.returncode is not None:
            return None
        if cancel and cancel.is_set():
            raise CancelledError
        if time.monotonic() > deadline:
            return "timeout"


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(CHECK_OUTPUT_BYTES).decode(errors="replace")
