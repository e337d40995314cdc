"""Finding work that an ephemeral worker has not committed."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.git import repo, snapshots, worktrees
from orcui.model.effect import ListUncommitted


def list_uncommitted(effect: ListUncommitted, ctx: Context) -> tuple[str, ...]:
    top = repo.top_of(Path(effect.folder))
    if top is None:
        return ()
    paths, base = ctx.host.paths, effect.base
    if not worktrees.is_own(paths, top):
        return snapshots.uncommitted(top, base, snapshots.in_place(paths, top, base), snapshots.objects(paths, top))
    with worktrees.lock(paths.root), snapshots.quarantine(paths, top) as env:
        tree = snapshots.snapshot(paths, top, base, env, unread=snapshots.large_files(top, base))
        return snapshots.uncommitted(top, base, tree, env)
