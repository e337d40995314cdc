"""How each real CLI is set up for the journey, and what its model must say to bring a scene about."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.anthropic_api import AnthropicApi
from tests.support.chat_api import ChatApi, set_up_aider, set_up_opencode
from tests.support.claude_cli import set_up_claude
from tests.support.codex_cli import set_up_codex
from tests.support.gemini_api import GeminiApi
from tests.support.gemini_cli import set_up_gemini
from tests.support.openai_api import OpenAiApi, escalated
from tests.support.scripted_api import bash, error, usage_limit


@dataclass(frozen=True)
class Cli:
    api: type
    set_up: Callable  # from the sandbox, the API and the user's hook for the end of a turn, to the agent's args
    asking: Callable = bash  # from a command, to a reply that raises a dialog about it
    limit: Callable = usage_limit
    runs_commands: bool = True
    tells_reset: bool = True


def _claude(box, api, hook):
    set_up_claude(box, api, subscription=True, retries=0, settings={"hooks": {"Stop": [hook]}})
    return []


def _codex(box, api, hook):
    set_up_codex(box, api)
    (box.home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"Stop": [hook]}}))
    return ["--dangerously-bypass-hook-trust"]  # in place of the user's answer to its dialog about a new hook


def _gemini(box, api, hook):
    set_up_gemini(box, api, settings={"hooks": {"AfterAgent": [hook]}})
    return []


def _opencode(box, api, hook):
    set_up_opencode(box, api, permission={"bash": "ask"})
    return []


def _aider(box, api, hook):
    set_up_aider(box, api)
    return ["--no-git"]


def _rate_limit(resets_at):
    return error(429, "Rate limit reached for requests.", headers={"retry-after": "600"})


def _suggested(command):
    return f"Run:\n\n```bash\n{command}\n```"


CLIS = {
    "claude": Cli(AnthropicApi, _claude),
    "codex": Cli(OpenAiApi, _codex, escalated),
    "gemini": Cli(GeminiApi, _gemini),
    "opencode": Cli(ChatApi, _opencode, limit=_rate_limit, tells_reset=False),
    "aider": Cli(ChatApi, _aider, _suggested, limit=_rate_limit, runs_commands=False, tells_reset=False),
}
