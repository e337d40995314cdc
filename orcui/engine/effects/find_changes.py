"""Telling whether work in place can be parked, which it can only if it has changed nothing."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.git import repo, snapshots
from orcui.model.work import FindChanges


def find_changes(effect: FindChanges, ctx: Context) -> bool:
    paths, base, top = ctx.host.paths, effect.work.base, repo.top_of(Path(effect.work.folder))
    if top is None or base is None:
        return True
    return bool(repo.changed(top, base, snapshots.in_place(paths, top, base), snapshots.objects(paths, top)))
