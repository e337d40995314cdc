"""The projects on this machine that a watch shows."""

from contextlib import closing, suppress
from pathlib import Path

from orcui.client.reader import StoreReader
from orcui.host.engine_lock import ring
from orcui.host.paths import Paths, paths_for, projects_folder
from orcui.model.errors import OrcuiError
from orcui.model.state import Snapshot


class WatchedProject(StoreReader):
    """Without the user's unsupervised agents, which are no part of the project that a watcher was shown."""

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        snapshot.state.meta.found = []
        return snapshot


def is_project(paths: Paths) -> bool:
    """SSH starts in the home folder, where a stray command may have left a store."""
    return paths.config.exists() or (paths.database.exists() and paths.root != Path.home().resolve())


def running_projects() -> list[Paths]:
    found = []
    for folder in sorted(projects_folder().glob("*/")):
        unnamed = Paths(folder, folder, folder)
        if ring(unnamed, quietly=True):
            # One damaged store must not hide the others.
            with suppress(OrcuiError), closing(StoreReader(unnamed)) as reader:
                root = Path(reader.snapshot().state.meta.root)
                found.append(Paths(root, folder, paths_for(root).roster))
    return found


def labelled(projects: list[Paths]) -> dict[str, Paths]:
    """By their folders' names, or by whole paths where those clash."""
    names = [paths.root.name for paths in projects]
    return {paths.root.name if names.count(paths.root.name) == 1 else str(paths.root): paths for paths in projects}
