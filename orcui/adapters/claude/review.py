"""Claude Code as a reviewer: one run in print mode, with no tool that writes or runs anything."""

import json
from collections.abc import Sequence

from orcui.adapters.base import Launch
from orcui.adapters.claude import command_line
from orcui.adapters.claude.transcript import tokens
from orcui.host.run import words
from orcui.model.effect import Advice
from orcui.model.errors import OrcuiError
from orcui.model.settings import AgentSpec
from orcui.model.text import gist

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
    "--system-prompt=You are a read-only reviewer of another coding agent's work. You can read and search files in "
    "the current folder, and change nothing.",
)


def reviewer(spec: AgentSpec, program: Sequence[str]) -> Launch:
    launcher, args = command_line.split(words(spec.command or program))
    args += spec.args
    return Launch([*launcher, *command_line.options(args).only(args, _CARRIED_OVER), *_READ_ONLY], env=dict(spec.env))


def read_review(output: str) -> Advice:
    try:
        # A wrapper may have printed something first.
        result = json.loads(output.strip().rpartition("\n")[2])
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # the user's `verbose` setting gives every message
        result = result[-1]
    if not isinstance(result, dict):
        raise OrcuiError(f"Claude Code gave no review: {gist(output) or 'it printed nothing'}")
    text = str(result.get("result") or "").strip()
    if result.get("is_error") or not text:
        raise OrcuiError(f"Claude Code's review failed: {gist(text) or 'its answer was empty'}")
    return Advice(text, tokens(result.get("usage") or {}), result.get("total_cost_usd"))
