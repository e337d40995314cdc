"""OpenCode."""

from orcui.adapters.opencode.adapter import OpenCode

ADAPTER = OpenCode()
