"""OpenAI's Codex CLI."""

from orcui.adapters.codex.adapter import Codex

ADAPTER = Codex()
