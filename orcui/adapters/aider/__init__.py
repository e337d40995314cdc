"""Aider."""

from orcui.adapters.aider.adapter import Aider

ADAPTER = Aider()
