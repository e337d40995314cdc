"""Pointing what is stored at a project's new place, after its folder was renamed or moved."""

from pathlib import Path

from msgspec.structs import replace

from orcui.model.state import State
from orcui.model.task import Task


def relocate(state: State, closed: list[Task], root: Path) -> None:
    """Or a second import would add the list again, and work in place would be sought where it no longer is."""
    old = Path(state.meta.root)

    def moved(path: str) -> str:
        return str(root / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path

    for task in (*state.tasks.values(), *closed):
        if task.source:
            task.source = replace(task.source, path=moved(task.source.path))
        if task.work and not task.work.branch:
            task.work = replace(task.work, folder=moved(task.work.folder))
