"""Keeping the values of `env` out of everything that is shown or logged."""

import json
import re

from orcui.model.settings import AgentSpec
from orcui.model.state import State

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ORDINARY = re.compile(r"[a-z]{,11}|.{,7}")  # masking "test" or "production" would garble more than it hides
MASK = "•••"


class Secrets:
    def __init__(self, state: State, *more: AgentSpec) -> None:
        specs = [*more, *state.settings.agents.values(), *(agent.spec for agent in state.agents.values())]
        values = {value for spec in specs for value in spec.env.values()}
        values.update(state.settings.notify.urls)
        public = " ".join([state.meta.root, *state.agents, *state.teams]) if values else ""
        hidden = (value for value in values if not _ORDINARY.fullmatch(value) and value not in public)
        self.values = sorted(hidden, key=len, reverse=True)

    def mask(self, text: str) -> str:
        for value in self.values:
            text = text.replace(value, MASK)
        return text

    def mask_screen(self, text: str) -> str:
        """Also where the terminal has wrapped a value onto the next line."""
        for value in self.values:
            text = re.sub(r"(?:\n *)?".join(map(re.escape, value)), MASK, text)
        return text

    def mask_json(self, text: str) -> str:
        for value in self.values:
            if (escaped := json.dumps(value, ensure_ascii=False)[1:-1]) in text:
                text = _JSON_STRING.sub(lambda found, old=escaped: found[0].replace(old, MASK), text)  # type: ignore[misc]
        return text
