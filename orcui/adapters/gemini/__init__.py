"""Google's Gemini CLI. Tried with 0.72.0."""

from orcui.adapters.gemini.adapter import Gemini

ADAPTER = Gemini()
