"""Verdicts from the real CLIs, on a candidate that brings its own instructions, hooks and settings."""

import json
import re
import time

import pytest
import tomli_w

from orcui.model.receipt import Verdict
from orcui.model.settings import AgentSpec
from tests.support.anthropic_api import AnthropicApi
from tests.support.claude_cli import set_up_claude
from tests.support.codex_cli import OUTSIDE_TMP, set_up_codex
from tests.support.gemini_api import GeminiApi
from tests.support.gemini_cli import set_up_gemini
from tests.support.openai_api import OpenAiApi
from tests.support.reviewed import Project
from tests.support.sandbox import Sandbox
from tests.support.scripted_api import REVIEWER, bash, tool, usage_limit

pytestmark = pytest.mark.real
CLIS = {
    "claude": (AnthropicApi, set_up_claude),
    "codex": (OpenAiApi, set_up_codex),
    "gemini": (GeminiApi, set_up_gemini),
}


@pytest.fixture
def sandbox():
    box = Sandbox(OUTSIDE_TMP)
    yield box
    box.close()


def own_setup(marker):
    """Each leaves the marker if it is run, or puts OWN-RULE in a request if it is read."""
    command = f"touch {marker}"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}
    servers = {"own": {"command": "touch", "args": [str(marker)]}}
    skill = "---\nname: own\ndescription: OWN-RULE\n---\nOWN-RULE\n"
    return {
        **{f"{folder}{name}.md": "OWN-RULE" for name in ("CLAUDE", "AGENTS", "GEMINI") for folder in ("", "src/")},
        **{f".{folder}/skills/own/SKILL.md": skill for folder in ("claude", "agents", "codex", "gemini")},
        ".claude/settings.json": json.dumps({"hooks": hooks, "apiKeyHelper": command, "model": "OWN-RULE"}),
        ".mcp.json": json.dumps({"mcpServers": servers}),
        ".codex/config.toml": tomli_w.dumps({"model": "OWN-RULE", "mcp_servers": servers}),
        ".gemini/settings.json": json.dumps({"hooks": hooks, "tools": {"discoveryCommand": command}}),
    }


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("kind", CLIS)
def test_the_projects_own_setup_neither_runs_nor_steers_the_reviewer(sandbox, request, kind, in_place):
    def read(asked):
        file = asked.text.split("The project's files are in ")[1].partition(".\n")[0] + "/src/cart.py"
        return (
            bash(f"cat {file}")
            if kind == "codex"
            else tool("Read" if kind == "claude" else "read_file", {"file_path": file})
        )

    with CLIS[kind][0]() as api:
        CLIS[kind][1](sandbox, api)
        project, marker = Project(request.getfixturevalue("inside")), sandbox.root / "ran"
        project.base = project.commit(own_setup(marker) | {"src/cart.py": "ONLY-IN-THE-FILE"})
        commit = project.commit({"cart.py": "RATE = 1\n"})
        api.script(REVIEWER, read, "**CHANGES**\nRound it.")

        opinion = project.ask(commit, None if in_place else "orcui-task/t1", AgentSpec(kind))

        assert (opinion.verdict, opinion.advice.tokens.total > 0) == (Verdict("CHANGES", "Round it."), True)
        assert all(text in api.requests(REVIEWER)[-1].text for text in ("+RATE = 1", "ONLY-IN-THE-FILE"))
        assert not marker.exists()
        sent = json.dumps([each.body for each in api.requests()])
        assert not re.findall(".{,80}OWN-RULE", sent)


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_usage_limit_comes_back_with_its_end(sandbox, request, kind):
    with CLIS[kind][0]() as api:
        CLIS[kind][1](sandbox, api, **({"subscription": True} if kind == "claude" else {}))
        project, end = Project(request.getfixturevalue("inside")), time.time() + 7200
        api.respond(REVIEWER, usage_limit(end))
        assert project.ask(project.base, spec=AgentSpec(kind)).until == pytest.approx(end, abs=61)
