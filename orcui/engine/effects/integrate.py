"""Committing a task's work, and merging the team's branch into it."""

from orcui.engine.context import Context
from orcui.git import repo, snapshots, task_branch, team_branch, worktrees
from orcui.model.effect import (
    Integrate,
    Integration,
)
from orcui.model.errors import OrcuiError


def integrate(effect: Integrate, ctx: Context) -> Integration:
    paths = ctx.host.paths
    with worktrees.lock(paths.root):
        holding = task_branch.holding(paths, effect.folder, effect.task)
        if holding is None:
            raise OrcuiError(
                f"{effect.folder} no longer holds {effect.task}. Assign it again to resume {effect.branch}."
            )
        top, work = holding
        task_branch.clear_locks(top, effect.branch, effect.team_branch)
        tip, _ = team_branch.keep_up(paths, effect.team_branch)
        base = task_branch.base_of(top, effect.team_branch)
        tree = snapshots.snapshot(paths, top, base)
        # A conflict over a deleted or binary file has no markers, and after a crash the worker may not know of it.
        conflicts = (repo.unmerged(top) if ctx.repeated else []) or task_branch.marked_files(top, base, tree)
        if not conflicts:
            task_branch.commit_work(top, effect.branch, tree, effect.message)
            base, conflicts = tip, task_branch.merge_team(paths, top, work, tip)
        commit = repo.git(top, "rev-parse", "HEAD")
        return Integration(base, commit, repo.tree_of(top, commit), tuple(dict.fromkeys(conflicts)))
