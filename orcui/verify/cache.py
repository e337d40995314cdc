"""The last result of each check on each tree."""

import dataclasses
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import msgspec

from orcui.checks.running import Trial
from orcui.host.file_lock import first_free
from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private

RED_S = 3600
_MOST = 300


class CachedTrial:
    def __init__(self, paths: Paths, key: str) -> None:
        self._file = paths.checks / "trials" / f"{key}.json"

    def load(self) -> Trial | None:
        """A failure may have been the machine's, and so is forgotten."""
        trial = read_json(self._file, Trial)
        if trial and trial.run.outcome in ("failed", "timeout") and time.time() - _written(self._file) > RED_S:
            return None
        return trial

    def save(self, trial: Trial) -> None:
        if trial.run.outcome == "unrunnable":
            self._file.unlink(missing_ok=True)
            return
        write_private(self._file, msgspec.json.encode(dataclasses.replace(trial, reports=set())))
        for old in sorted(self._file.parent.glob("*.json"), key=_written)[:-_MOST]:
            old.unlink(missing_ok=True)

    @contextmanager
    def alone(self, cancel: Event) -> Iterator[None]:
        """Whoever else needs this result waits for it, and does not make it too."""
        lock = self._file.with_suffix(".lock")
        with first_free([lock], cancel):
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)


def _written(file: Path) -> float:
    with suppress(OSError):
        return file.stat().st_mtime
    return 0
