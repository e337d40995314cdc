"""Removing an ended worker's folder."""

from orcui.engine.context import Context
from orcui.git import submodules, task_branch, worktrees
from orcui.model.effect import DropWorktree
from orcui.verify.candidate import inspector


def drop_worktree(effect: DropWorktree, ctx: Context) -> str:
    """Whatever the folder holds is saved on a branch first. Returns that branch, or "" if there was nothing."""
    paths = ctx.host.paths
    top = worktrees.own_top(paths, effect.folder)
    if top is None:
        return ""
    with worktrees.lock(top), worktrees.lock(paths.root):
        if not (top / ".git").exists():
            worktrees.remove(paths, top)
            return ""
        # No branch of this repository can save what is in another.
        known = tuple(top / path for path in submodules.listed(top))
        if any(not any(map(path.is_relative_to, known)) for path in top.glob("*/**/.git")):
            return str(top)
        task_branch.clear_locks(top)
        return task_branch.discard(paths, top, inspector(ctx.settings)) or ""
