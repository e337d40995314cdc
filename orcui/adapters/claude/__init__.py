"""Claude Code."""

from orcui.adapters.claude.adapter import Claude

ADAPTER = Claude()
