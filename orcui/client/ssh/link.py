"""One `ssh` to one host, kept up: it mirrors the host's snapshots and carries questions to it."""

import itertools
import os
import re
import select
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import IO, Any

import msgspec

from orcui.client.ssh import wire
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.state import Snapshot
from orcui.model.text import gist, plain

STALE_S = 5.0
SILENT_S = 20.0  # then the connection is given up and made again
ANSWER_S = 30.0
FIRST_RETRY_S, LAST_RETRY_S = 1.0, 30.0
_LINE_BYTES = 200_000_000
_REMEMBERED_ANSWERS = 16
_HOST = re.compile(r"(?P<user>[^\s:@-][^\s:]*@)?(?:\[(?P<v6>[\w:.%]+)\]|(?P<name>\w[\w.%+-]*))(?::(?P<folder>.*))?")
_OPTIONS = ("BatchMode=yes", "ConnectTimeout=10", "ClearAllForwardings=yes", "RemoteCommand=none")


def ssh_command(target: str, summary: bool) -> list[str]:
    """For `HOST` or `HOST:DIR`."""
    found = _HOST.fullmatch(target)
    if not found:
        raise UsageError(f"--host {target!r} is not HOST or HOST:DIR. Put ports and keys in ~/.ssh/config.")
    # The far shell is given the folder quoted, and starts in the home folder.
    folder = re.sub(r"^~(?=/|$)", ".", found["folder"] or "")
    options = [word for option in _OPTIONS for word in ("-o", option)]
    host = (found["user"] or "") + (found["v6"] or found["name"])
    return ["ssh", "-T", "-C", "-a", "-x", *options, "--", host, wire.WatchRequest(summary, folder or None).command]


class Link:
    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name = name
        self.tried = Event()  # the first connection has named its projects, or failed
        self._command = command
        self._lock, self._sending = Lock(), Lock()
        self._closed = Event()
        self._child: subprocess.Popen[bytes] | None = None
        self._trees: dict[str, wire.Tree] = {}
        self._faults: dict[str, str] = {}
        self._down: str | None = "connecting"
        self._heard = 0.0
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[wire.WatchAnswer]] = {}
        self._calls: dict[int, object] = {}  # the name of each that waits
        self._answers: dict[tuple[str, wire.Call], wire.WatchAnswer] = {}
        self._thread = Thread(target=self._keep_up, name=f"ssh {name}", daemon=True)

    def open(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            if self._child:
                self._child.kill()
        self._thread.join()

    def projects(self) -> list[str]:
        """All that it has ever shown."""
        with self._lock:
            return list(self._faults)

    def snapshot(self, project: str) -> Snapshot:
        with self._lock:
            self._require(project)
            try:
                return msgspec.convert(self._trees[project], Snapshot)
            except msgspec.ValidationError as error:
                raise OrcuiError(f"{self.name}: {_mismatch(error)}") from None

    def ask(self, project: str, call: wire.Call) -> Any:
        future: Future[wire.WatchAnswer] = Future()
        with self._lock:
            self._require(project)
            number, child, known = next(self._ids), self._child, self._answers.get((project, call))
            self._waiting[number], self._calls[number] = future, call.__struct_config__.tag
        assert child and child.stdin
        question = wire.WatchQuestion(number, project, call, known.digest if known else "")
        try:
            with self._sending:
                child.stdin.write(msgspec.json.encode(question) + b"\n")
                child.stdin.flush()
            answer = future.result(ANSWER_S)
        except (OSError, ValueError):  # a timeout, or a pipe that closed meanwhile
            raise OrcuiError(f"{self.name}: no answer came.") from None
        finally:
            with self._lock:
                del self._waiting[number], self._calls[number]
        if answer.error is not None:
            raise OrcuiError(f"{self.name}: {gist(plain(answer.error), 300)}")
        if known and answer.digest == known.digest:
            return known.result
        with self._lock:
            self._answers[project, call] = answer
            if len(self._answers) > _REMEMBERED_ANSWERS:
                del self._answers[next(iter(self._answers))]
        return answer.result

    def _require(self, project: str) -> None:
        silent = "it has stopped answering" if time.monotonic() - self._heard > STALE_S else None
        if why := self._down or silent or self._faults.get(project, "connecting"):
            raise OrcuiError(f"{self.name}: {why}")

    def _keep_up(self) -> None:
        delay = FIRST_RETRY_S
        while not self._closed.is_set():
            began = time.monotonic()
            why = self._connect()
            with self._lock:
                # A host that drops at once after each connection is backed off from too.
                if self._heard - began > STALE_S:
                    delay = FIRST_RETRY_S
                self._down = f"{why.rstrip('.')}. Reconnecting."
                self._faults = dict.fromkeys(self._faults, "this project is no longer running")
                for number, future in self._waiting.items():
                    if not future.done():
                        future.set_result(wire.WatchAnswer(number, error=why))
            self.tried.set()
            self._closed.wait(delay)
            delay = min(delay * 2, LAST_RETRY_S)

    def _connect(self) -> str:
        """Returns why the connection ended."""
        pipe = subprocess.PIPE
        try:
            # In a session of its own, ssh and its proxy commands have no terminal to prompt on.
            child = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            return f"cannot run {self._command[0]}: {error.strerror}"
        with self._lock:
            self._child = child
        assert child.stdout and child.stderr
        try:
            return self._listen(child.stdout, child.stderr)
        except OrcuiError as error:
            return str(error)
        finally:
            child.kill()
            with suppress(BrokenPipeError), child:  # closes the pipes, and reaps it
                pass

    def _listen(self, out: IO[bytes], err: IO[bytes]) -> str:
        pipes, pending, complaints, ended = [out, err], bytearray(), b"", False
        deadline = time.monotonic() + SILENT_S
        while pipes and not self._closed.is_set() and (left := deadline - time.monotonic()) > 0:
            for pipe in select.select(pipes, [], [], min(left, 0.2))[0]:
                data = os.read(pipe.fileno(), 1 << 20)
                if not data:
                    pipes.remove(pipe)
                    if pipe is out:
                        # A shared connection's master may keep stderr open for good.
                        ended, deadline = True, time.monotonic() + 1
                elif pipe is err:
                    complaints = (complaints + data)[-2000:]
                else:
                    self._heard = time.monotonic()
                    deadline = self._heard + SILENT_S
                    pending += data
                    if b"\n" in data:
                        *lines, pending = pending.split(b"\n")
                        self._take(lines)
                    elif len(pending) > _LINE_BYTES:
                        return "it sent something that is not a watch stream"
        said = plain(complaints.decode(errors="replace")).strip().splitlines()
        if not ended:
            return "it has stopped answering"
        return gist(" ".join(said[-2:]), 300) or "the connection closed"

    def _take(self, lines: Sequence[bytearray]) -> None:
        # A login shell's rc file may print a greeting first.
        for text in (line for line in lines if line.startswith(b'{"type":')):
            try:
                with self._lock:
                    self._follow(msgspec.json.decode(text, type=wire.Line))
            except (ValueError, LookupError, TypeError) as error:
                raise OrcuiError(_mismatch(error)) from None

    def _follow(self, line: wire.Line) -> None:
        match line:
            case wire.WatchAnswer(id=0, error=str(error)):  # an older orcui, which quotes the call that it lacks
                for number, asked in self._waiting.items():
                    if repr(self._calls[number]) in error and not asked.done():
                        asked.set_result(wire.WatchAnswer(number, error="its orcui is too old for this. Upgrade it."))
                return
            case wire.WatchAnswer():
                if (future := self._waiting.get(line.id)) and not future.done():
                    future.set_result(line)
                return
            case wire.Whole():
                if line.version != wire.VERSION:
                    raise ValueError(f"its format is {line.version}, and ours is {wire.VERSION}")
                self._trees[line.project] = line.snapshot
                self._faults |= {name: "connecting" for name in line.projects if name not in self._faults}
            case wire.Patch():
                wire.apply(line, self._trees[line.project])
        self._faults[line.project] = gist(plain(line.text), 300) if isinstance(line, wire.StreamFault) else ""
        self._down = None
        self.tried.set()


def _mismatch(error: Exception) -> str:
    return f"its stream cannot be read ({gist(str(error))}). Install the same version of orcui on both machines."
