"""A crew of real agents of several kinds, each with its own scripted API."""

from tests.support.claude_cli import set_up_claude
from tests.support.claude_crew import ClaudeCrew
from tests.support.codex_cli import set_up_codex
from tests.support.gemini_cli import set_up_gemini

SET_UP = {"claude": set_up_claude, "codex": set_up_codex, "gemini": set_up_gemini}


class Apis(dict):
    def requests(self, who=None):
        return sorted((each for api in self.values() for each in api.requests(who)), key=lambda each: each.time)


class MixedCrew(ClaudeCrew):
    def hire(self, agents, also=(), **claude):
        for kind in {*also, *(spec["kind"] for spec in agents.values())}:
            SET_UP[kind](self.box, self.api[kind], **(claude if kind == "claude" else {}))
        self.config["agents"] = agents
        self.commit({"cart.py": "TOTAL = 1\n"})

    def until(self, condition, what="", timeout=120):
        return super().until(condition, what, timeout)
