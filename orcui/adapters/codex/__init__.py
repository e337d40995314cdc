"""OpenAI's Codex CLI. Tried with 0.177.3."""

from orcui.adapters.codex.adapter import Codex

ADAPTER = Codex()
