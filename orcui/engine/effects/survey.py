"""Telling whether a worker's files change."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.git import snapshots
from orcui.model.effect import Survey


def survey(effect: Survey, ctx: Context) -> str:
    return snapshots.mark(ctx.host.paths, Path(effect.folder))
