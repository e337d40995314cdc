"""A task's change, for a person to read."""

from pathlib import Path

from orcui.git import repo, snapshots, task_branch
from orcui.host.paths import Paths
from orcui.model.finished import DiffSize
from orcui.model.work import Work


def patch(paths: Paths, work: Work, tip: str | None, *, live: bool) -> str:
    """Of its files as they stand while it is `live`, else up to `tip`, which is a commit or a snapshot."""
    assert work.base
    if work.branch is None:
        folder, env = _home(paths, work)
        return repo.diff(folder, work.base, None if live else tip, env)
    if live and (top := task_branch.holder(paths, work)):
        return repo.diff(top, work.base, None)
    # Its worker's folder is gone, or has another task by now.
    end = (repo.tip_of(paths.root, work.branch) if live else None) or tip
    return repo.diff(paths.root, work.base, end) if end else ""


def size(paths: Paths, work: Work, tip: str) -> DiffSize:
    assert work.base
    folder, env = _home(paths, work)
    listed = repo.git(repo.top_of(folder) or folder, "diff-tree", "-r", "-M", "--numstat", work.base, tip, env=env)
    counts = [[int(count.replace("-", "0")) for count in line.split("\t")[:2]] for line in listed.split("\n") if line]
    return DiffSize(len(counts), sum(added for added, _ in counts), sum(removed for _, removed in counts))


def _home(paths: Paths, work: Work) -> tuple[Path, repo.Env]:
    """Where git finds both ends of the change, and in which environment."""
    if work.branch:
        return paths.root, None
    folder = Path(work.folder) if Path(work.folder).is_dir() else paths.root
    top = repo.top_of(folder)
    return folder, snapshots.objects(paths, top) if top else None
