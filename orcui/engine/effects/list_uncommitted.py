"""Finding work that an ephemeral worker has not committed."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.git import repo, snapshots
from orcui.model.effect import (
    ListUncommitted,
)


def list_uncommitted(effect: ListUncommitted, ctx: Context) -> tuple[str, ...]:
    top = repo.top_of(Path(effect.folder))
    if top is None:
        return ()
    tree = snapshots.snapshot(ctx.host.paths, top, effect.base)
    return snapshots.uncommitted(top, effect.base, tree)
