"""Google's Gemini CLI."""

from orcui.adapters.gemini.adapter import Gemini

ADAPTER = Gemini()
