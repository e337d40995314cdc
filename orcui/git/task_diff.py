"""A task's change, for a person to read."""

from pathlib import Path

from orcui.git import repo, snapshots, task_branch
from orcui.host.paths import Paths
from orcui.model.work import Work


def patch(paths: Paths, work: Work, tip: str | None, *, live: bool) -> str:
    """Of its files as they stand while it is `live`, else up to `tip`, which is a commit or a snapshot."""
    assert work.base
    if work.branch is None:
        folder = Path(work.folder) if Path(work.folder).is_dir() else paths.root
        top = repo.top_of(folder)
        return repo.diff(folder, work.base, None if live else tip, snapshots.objects(paths, top) if top else None)
    if live and (top := task_branch.holder(paths, work)):
        return repo.diff(top, work.base, None)
    # Its worker's folder is gone, or has another task by now.
    end = (repo.tip_of(paths.root, work.branch) if live else None) or tip
    return repo.diff(paths.root, work.base, end) if end else ""
