"""Running a command to its end, with a timeout, and leaving nothing of it behind."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO, Literal

from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.errors import OrcuiError
from orcui.model.secrets import OWN_TOKENS

ORCUI = (sys.executable, "-P", "-m", "orcui")  # this very install, whatever the folder holds
_POLL_S = 0.1
_WATCH_S = 1
_WATCHED_BYTES = 100_000
_SWEEPS = 5  # a stray may start another while it is being found
_REAPING_S = 10
_SUBREAPER = Path(__file__).with_name("subreaper.py")


class CancelledError(Exception):
    """The engine is stopping, or no longer wants the result."""


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str
    seconds: float
    cut: Literal["timeout", "output"] | None = None  # the limit that ended it

    @property
    def failed(self) -> bool:
        return bool(self.status or self.cut)


def words(command: Sequence[str] | str) -> list[str]:
    return shlex.split(command) if isinstance(command, str) else list(command)


def which(program: str, folder: Path, search_path: str | None = None) -> str | None:
    """As a process in that folder, with that PATH, would find it."""
    return shutil.which(str(folder / program) if "/" in program else program, path=search_path)


def own_environment() -> dict[str, str]:
    """This process's environment, without orcui's tokens or what would make a child pass for an agent."""
    marks = ("ORCUI_AGENT", "ORCUI_PROJECT", "ORCUI_STATE", "TMUX_PANE", *OWN_TOKENS)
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
    strays: bool = False,
    watch: Callable[[str, bool], None] | None = None,
) -> Finished:
    """`env` is added to our own. With `merge`, stderr is interleaved in `out`.

    With `strays`, those of its processes that left its group, as daemons do, are ended with it.
    `watch` is given the end of `out` as it grows, and whether there is more before that.
    """
    # The name is unique, not the value, so that a run within a run bears both.
    mark = f"ORCUI_RUN_{uuid.uuid4().hex}" if strays else ""
    marks, reaped = {mark: "1"} if mark else {}, strays and sys.platform == "linux"
    if reaped:
        argv, marks = [sys.executable, "-I", "-S", str(_SUBREAPER), str(os.getpid()), mark, *argv], {}
    began = time.monotonic()
    # Files, not pipes: a child that outlives the command would hold a pipe open.
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        feed.write(stdin.encode(errors="replace"))
        feed.seek(0)
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**own_environment(), **(env or {}), **marks},
                stdin=feed,
                stdout=out,
                stderr=out if merge else err,
                start_new_session=True,
            )
        except OSError as error:
            raise OrcuiError(f"Cannot run {argv[0]}: {error.strerror} ({error.filename}).") from None
        try:
            with _tethered(child.pid, mark) if cancel and not reaped else nullcontext():
                cut = _wait(child, began + timeout_s, (out, err), cancel, watch)
        finally:
            if reaped:
                child.terminate()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_REAPING_S)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            if mark and (not reaped or child.returncode < 0):  # a check's `pkill python` may have ended the subreaper
                end_strays(mark)
        return Finished(child.returncode, _text(out), _text(err), time.monotonic() - began, cut)


def end_strays(mark: str) -> None:
    from orcui.host.processes import Processes  # psutil is slow to import, and few runs need it

    processes = Processes()
    for _ in range(_SWEEPS):
        if not (found := processes.bearing("1", mark)):
            return
        processes.end(found, force=True)


@contextmanager
def _tethered(group: int, mark: str) -> Iterator[None]:
    """End a process group even if we are killed, or a check would run on, beside its repeat and with no timeout."""
    sweep = [sys.executable, "-P", "-c", f"from {__name__} import end_strays; end_strays({mark!r})"] if mark else []
    argv, null = ["/bin/sh", "-c", f'read _; kill -s KILL -- -{group}; exec "$@"', "sh", *sweep], subprocess.DEVNULL
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=null, stderr=null, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _wait(
    child: subprocess.Popen[bytes],
    deadline: float,
    files: Sequence[IO[bytes]],
    cancel: Event | None,
    watch: Callable[[str, bool], None] | None,
) -> Literal["timeout", "output"] | None:
    shown, due = 0, 0.0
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
        if watch and time.monotonic() >= due and (size := os.fstat(files[0].fileno()).st_size) != shown:
            shown, due, start = size, time.monotonic() + _WATCH_S, max(0, size - _WATCHED_BYTES)
            # Not `read`, which would move the place at which the child writes.
            watch(os.pread(files[0].fileno(), _WATCHED_BYTES, start).decode(errors="replace"), start > 0)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(CHECK_OUTPUT_BYTES).decode(errors="replace")
