"""Gemini CLI as a reviewer.

Its own read-only mode is one that the model can leave, so a policy takes the tools away. No option turns hooks off, so
those in the user's settings still run.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from orcui.adapters.base import Launch
from orcui.adapters.gemini.command_line import MODEL, OPTIONS, split
from orcui.model.effect import Advice
from orcui.model.errors import OrcuiError
from orcui.model.observation import Tokens
from orcui.model.settings import AgentSpec
from orcui.model.text import gist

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
    "--prompt=You are a read-only reviewer of another coding agent's work. Answer the request above.",
)


def reviewer(spec: AgentSpec, command: Sequence[str], scratch: Path) -> Launch:
    launcher, args = split(command)
    policy = scratch / "read-only.toml"
    argv = [*launcher, *OPTIONS.only([*args, *spec.args], MODEL), f"--policy={policy}", *_READ_ONLY]
    return Launch(argv, dict(spec.env), {policy: tomli_w.dumps({"rule": _RULES})})


def read_review(output: str) -> Advice:
    start = re.search(r"^\{", output, re.MULTILINE)  # notices may come first
    try:
        result, _ = json.JSONDecoder().raw_decode(output, start.start() if start else len(output))
    except ValueError:
        raise OrcuiError(f"Gemini CLI gave no review: {gist(output) or 'it printed nothing'}") from None
    text = (result.get("response") or "").strip()
    if result.get("error") or not text:
        cause = gist(result.get("error", {}).get("message", "")) or "its answer was empty"
        raise OrcuiError(f"Gemini CLI's review failed: {cause}")
    usages = [model.get("tokens", {}) for model in result.get("stats", {}).get("models", {}).values()]
    prompt, cached, said, thought = (
        sum(usage.get(key, 0) for usage in usages) for key in ("prompt", "cached", "candidates", "thoughts")
    )
    return Advice(text, Tokens(prompt - cached, said + thought, cached))
