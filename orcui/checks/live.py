"""The output of a check that is still running, kept in a file where any reader of the project finds it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from orcui.host.paths import write_private
from orcui.model.secrets import Secrets
from orcui.model.text import plain

_tasks: ContextVar[tuple[str, ...]] = ContextVar("checked_tasks", default=())


class LiveCheck(NamedTuple):
    began: float
    log: Path
    output: str


@contextmanager
def for_tasks(ids: Iterable[str]) -> Iterator[None]:
    """Whatever check this thread runs meanwhile is theirs."""
    token = _tasks.set(tuple(ids))
    try:
        yield
    finally:
        _tasks.reset(token)


def _logs(store: Path, task: str) -> list[Path]:
    return sorted(store.glob(f"live/{task}.*.log"))


@contextmanager
def showing(store: Path, command: str, secrets: Secrets) -> Iterator[Callable[[str, bool], None]]:
    """For one run. Yields what takes its output so far, and whether the start of that is missing."""
    # Each run has its own name, since one that was called off may end after its successor began.
    logs = [store / "live" / f"{task}.{time.time_ns()}.log" for task in _tasks.get()]

    def show(output: str, cut: bool) -> None:
        text = f"$ {secrets.mask(command)}\n{_masked(plain(output), cut, secrets)}"
        for log in logs:
            with suppress(OSError):  # a full disk is no reason to fail the check
                write_private(log, text)

    _remove(left for task in _tasks.get() for left in _logs(store, task))
    show("", False)
    try:
        yield show
    finally:
        _remove(logs)


def _remove(logs: Iterable[Path]) -> None:
    for log in logs:
        with suppress(OSError):
            log.unlink()


def _masked(text: str, cut: bool, secrets: Secrets) -> str:
    """Either end may fall inside a secret, whose part would not be recognised."""
    text = secrets.mask(text)
    begun = (size for value in secrets.values for size in range(1, len(value)) if text.endswith(value[:size]))
    text = text[: len(text) - max(begun, default=0)]
    return "…" + text[max(map(len, secrets.values), default=0) :] if cut else text


def read(store: Path, task: str) -> LiveCheck | None:
    for log in _logs(store, task)[-1:]:
        with suppress(FileNotFoundError):
            return LiveCheck(int(log.name.split(".")[1]) / 1e9, log, log.read_text("utf-8", errors="replace"))
    return None
