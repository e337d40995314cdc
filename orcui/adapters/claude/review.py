"""Claude Code as a reviewer: one run in print mode, with no tool that writes or runs anything."""

import json
from pathlib import Path

from orcui.adapters.base import Launch
from orcui.adapters.claude import command_line
from orcui.adapters.claude.transcript import tokens
from orcui.adapters.reviews import ROLE, failed_review, no_review
from orcui.model.effect import Advice
from orcui.model.settings import AgentSpec

_CARRIED_OVER = ("--model", "--fallback-model", "--betas")
_READ_ONLY = (
    "--print",
    "--output-format=json",
    "--tools=Read,Grep,Glob",
    "--permission-mode=dontAsk",
    # No hooks, plugins or MCP servers, any of which could write. --bare would do too, but ignores a subscription login.
    "--safe-mode",
    "--strict-mcp-config",
    "--no-session-persistence",
    f"--system-prompt={ROLE} You can read and search files in the current folder, and change nothing.",
)


def read_only_run(args: list[str], spec: AgentSpec, scratch: Path) -> Launch:
    return Launch([*command_line.options(args).only(args, _CARRIED_OVER), *_READ_ONLY])


def read_review(output: str) -> Advice:
    try:
        # A wrapper may have printed something first.
        result = json.loads(output.strip().rpartition("\n")[2])
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # the user's `verbose` setting gives every message
        result = result[-1]
    if not isinstance(result, dict):
        raise no_review("Claude Code", output)
    text = str(result.get("result") or "").strip()
    if result.get("is_error") or not text:
        raise failed_review("Claude Code", text)
    return Advice(text, tokens(result.get("usage") or {}), result.get("total_cost_usd"))
