"""Ticking a finished task in its list."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.model.effect import Tick
from orcui.sources import checklist


def tick_item(effect: Tick, ctx: Context) -> None:
    checklist.tick(Path(effect.path), effect.key, effect.done)
