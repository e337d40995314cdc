"""Making a worker's folder ready for a task."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.git import repo, snapshots, task_branch, team_branch, worktrees
from orcui.git.task_branch import Held
from orcui.model.effect import (
    Prepare,
)
from orcui.model.errors import OrcuiError


def prepare(effect: Prepare, ctx: Context) -> str | None:
    paths = ctx.host.paths
    if effect.branch is None:
        top = repo.top_of(Path(effect.folder))
        return snapshots.snapshot(paths, top, repo.head_or_nothing(top)) if top else None
    top = worktrees.own_top(paths, effect.folder)
    if top is None:
        raise OrcuiError(f"{effect.folder} is not a worktree that orcui made. Restart its agent to give it one.")
    worktrees.ensure_worktree(paths, top.name, effect.team_branch, ctx.settings.setup, ctx.cancel)
    work = Held(effect.task, effect.branch, effect.team_branch)
    with worktrees.lock(paths.root):
        task_branch.clear_locks(top, effect.branch, effect.team_branch)
        holdings = task_branch.all_held(paths)
        tip, _ = team_branch.keep_up(paths, effect.team_branch)
        if holdings.get(top) != work:
            # A Shelve that failed, or has yet to run, must not cost this task its work or give it another's.
            for other, each in holdings.items():
                if other == top or each.branch == effect.branch:
                    task_branch.put_away(paths, other, each)
            task_branch.take_up(paths, top, work, tip)
        Path(effect.folder).mkdir(parents=True, exist_ok=True)
        return task_branch.base_of(top, effect.team_branch)
