"""When the human was last in a project's control room, kept in its state folder."""

from contextlib import suppress
from pathlib import Path

from orcui.host.paths import paths_for, write_private


def _file(root: str) -> Path:
    return paths_for(Path(root)).state / "visited"


def last_visit(root: str) -> float | None:
    with suppress(OSError, ValueError):
        return float(_file(root).read_text())
    return None


def record_visit(root: str, time: float) -> None:
    """A project that has no state folder is given none, and a full disk only costs the record."""
    with suppress(OSError):
        if (file := _file(root)).parent.is_dir():
            write_private(file, f"{time:.0f}\n")
