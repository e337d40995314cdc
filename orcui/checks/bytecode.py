"""Python reuses a .pyc whose source has the same size and second, so no run may see the project's from another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}


@contextmanager
def fresh_bytecode(prefix: Path, *folders: Path) -> Iterator[dict[str, str]]:
    """The variables for a run. The standard library and installed packages stay compiled from one run to the next."""
    _forget(prefix, folders)
    try:
        yield {"PYTHONPYCACHEPREFIX": str(prefix), "PYTHONDONTWRITEBYTECODE": ""}
    finally:
        _forget(prefix, folders)


def _forget(prefix: Path, folders: tuple[Path, ...]) -> None:
    for folder in {form for each in folders for form in (each.absolute(), each.resolve())}:
        seen = []
        for parent, children, names in os.walk(prefix / folder.relative_to("/")):
            children[:] = set(children) - _INSTALLED
            seen.append(parent)
            for name in names:
                if name.endswith(".pyc"):
                    Path(parent, name).unlink(missing_ok=True)
        for parent in reversed(seen):
            with suppress(OSError):
                os.rmdir(parent)
