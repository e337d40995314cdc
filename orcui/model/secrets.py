"""Keeping the values of `env` out of everything that is shown or logged."""

import json
import os
import re
from collections.abc import Iterable
from typing import Self

from orcui.model.settings import AgentSpec, Settings
from orcui.model.state import State

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ORDINARY = re.compile(r"[a-z]{,11}|.{,7}")  # masking "test" or "production" would garble more than it hides
MASK = "•••"
NTFY_TOKEN = "ORCUI_NTFY_TOKEN"
FORGE_TOKEN = "ORCUI_FORGE_TOKEN"
OWN_TOKENS = (NTFY_TOKEN, FORGE_TOKEN)  # variables that are for orcui alone, and nothing that it runs


class Secrets:
    def __init__(self, values: Iterable[str] = (), public: str = "") -> None:
        """A value that is part of `public` is no secret."""
        hidden = (value for value in set(values) if not _ORDINARY.fullmatch(value) and value not in public)
        self.values = sorted(hidden, key=len, reverse=True)

    @classmethod
    def of_settings(cls, settings: Settings, specs: Iterable[AgentSpec], public: str) -> Self:
        values = (value for spec in (*settings.agents.values(), *specs) for value in spec.env.values())
        tokens = (os.environ.get(name, "").strip() for name in OWN_TOKENS)  # an adopted agent may have them too
        return cls([*values, *settings.notify.urls, settings.phone.url or "", *tokens], public)

    @classmethod
    def of(cls, state: State) -> Self:
        specs = (agent.spec for agent in state.agents.values())
        return cls.of_settings(state.settings, specs, " ".join([state.meta.root, *state.agents, *state.teams]))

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
