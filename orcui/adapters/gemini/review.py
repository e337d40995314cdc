"""Gemini CLI as a reviewer.

Its own read-only mode is one that the model can leave, so a policy takes the tools away. No option turns hooks off, so
those in the user's settings still run.
"""

import json
import re
from pathlib import Path

import tomli_w

from orcui.adapters.base import Launch
from orcui.adapters.gemini.command_line import MODEL, OPTIONS
from orcui.adapters.reviews import ROLE, failed_review, no_review
from orcui.model.effect import Advice
from orcui.model.observation import Tokens
from orcui.model.settings import AgentSpec

_RULES = (
    {"toolName": "*", "decision": "deny", "priority": 998},
    {"toolName": ["read_file", "list_directory", "glob", "grep_search"], "decision": "allow", "priority": 999},
)
_READ_ONLY = (
    "--skip-trust",  # with no terminal it would exit instead of asking
    "--approval-mode=default",
    "--extensions=none",
    "--allowed-mcp-server-names=orcui-none",
    "--output-format=json",
    f"--prompt={ROLE} Answer the request above.",
)


def read_only_run(args: list[str], spec: AgentSpec, scratch: Path) -> Launch:
    policy = scratch / "read-only.toml"
    argv = [*OPTIONS.only(args, MODEL), f"--policy={policy}", *_READ_ONLY]
    return Launch(argv, files={policy: tomli_w.dumps({"rule": _RULES})})


def read_review(output: str) -> Advice:
    start = re.search(r"^\{", output, re.MULTILINE)  # notices may come first
    try:
        result, _ = json.JSONDecoder().raw_decode(output, start.start() if start else len(output))
    except ValueError:
        raise no_review("Gemini CLI", output) from None
    text = (result.get("response") or "").strip()
    if result.get("error") or not text:
        raise failed_review("Gemini CLI", result.get("error", {}).get("message", ""))
    usages = [model.get("tokens", {}) for model in result.get("stats", {}).get("models", {}).values()]
    prompt, cached, said, thought = (
        sum(usage.get(key, 0) for usage in usages) for key in ("prompt", "cached", "candidates", "thoughts")
    )
    return Advice(text, Tokens(prompt - cached, said + thought, cached))
