"""Claude Code. Tried with 2.1.358."""

from orcui.adapters.claude.adapter import Claude

ADAPTER = Claude()
