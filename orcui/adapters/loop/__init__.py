"""orcui's own loop around a one-shot command."""

from orcui.adapters.loop.adapter import Loop

ADAPTER = Loop()
