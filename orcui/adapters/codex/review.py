"""Codex as a reviewer: one run in its read-only sandbox, with nothing on that works outside it."""

import json
import os
from contextlib import suppress
from pathlib import Path

from orcui.adapters.base import Launch
from orcui.adapters.codex.command_line import CONFIG, MODEL, OPTIONS, PROFILE
from orcui.adapters.codex.config import overrides, settings
from orcui.adapters.codex.transcript import tokens
from orcui.adapters.reviews import ROLE, failed_review
from orcui.model.effect import Advice
from orcui.model.observation import Tokens
from orcui.model.settings import AgentSpec
from orcui.model.text import gist

_CARRIED_OVER = (*MODEL, *PROFILE, "--oss", "--local-provider")
_MODEL_KEYS = ("model", "openai_base_url", "service_tier")
# A command that one of the user's rules allows would run outside the sandbox.
_READ_ONLY = ("exec", "--sandbox=read-only", "--ignore-rules", "--ephemeral", "--skip-git-repo-check", "--json")
_SETTINGS = {
    "developer_instructions": f"{ROLE} Change nothing.",
    "approval_policy": "never",
    "notify": [],
    **{f"features.{name}": False for name in ("hooks", "apps", "plugins", "multi_agent")},
}


def read_only_run(args: list[str], spec: AgentSpec, scratch: Path) -> Launch:
    pairs = [pair for pair in OPTIONS.values(args, CONFIG) if pair.startswith(_MODEL_KEYS)]
    kept = [*OPTIONS.only(args, _CARRIED_OVER), *(word for pair in pairs for word in ("-c", pair))]
    servers = {key.split(".")[1] for key in settings(os.environ | spec.env, kept) if key.startswith("mcp_servers.")}
    off = {f"mcp_servers.{name}.enabled": False for name in sorted(servers)}
    return Launch([*_READ_ONLY, *kept, *overrides(_SETTINGS | off), "-"])


def read_review(output: str) -> Advice:
    text, spent = "", Tokens()
    failure = gist(output) or "it printed nothing"
    for line in output.split("\n"):
        with suppress(ValueError):
            match json.loads(line):
                case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                    text = said.strip()
                case {"type": "turn.completed", "usage": dict(usage)}:
                    spent, failure = tokens(usage), "" if text else "its answer was empty"
                case {"type": "turn.failed", "error": {"message": str(message)}}:
                    failure = gist(message) or failure
    if failure:
        raise failed_review("Codex", failure)
    return Advice(text, spent)
