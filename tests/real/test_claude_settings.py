"""Claude Code under settings that people have: servers in .mcp.json, auto mode, and an API key that they declined."""

import json

import pytest

from tests.support.anthropic_api import REVIEWER, bash
from tests.support.claude_cli import KEY

pytestmark = pytest.mark.real


def choices(claudes, words):
    def shown():
        seen = claudes.agent("w1").seen if "w1" in claudes.state.agents else None
        return seen and words in seen.question and [choice.label for choice in seen.choices]

    return claudes.until(shown, f"a dialog about {words}")


def test_a_list_of_new_servers_is_answered_box_by_box(claudes):
    claudes.hire({"w1": {}})
    claudes.commit({".mcp.json": json.dumps({"mcpServers": {name: {"command": "true"} for name in ("till", "stock")}})})
    claudes.start(ready=False)
    assert choices(claudes, "MCP servers")[:2] == ["Deselect till", "Deselect stock"]
    claudes.orcui("answer", "w1", "Deselect stock")
    claudes.until(lambda: "Select stock" in choices(claudes, "MCP servers"))
    claudes.orcui("answer", "w1", "3")
    claudes.until_rest("w1")
    kept = json.loads((claudes.box.project / ".claude/settings.local.json").read_text())
    assert (kept["enabledMcpjsonServers"], kept["disabledMcpjsonServers"]) == (["till"], ["stock"])


def test_the_dialog_of_an_auto_mode_that_cannot_check_actions_is_answered(claudes):
    claudes.hire({"w1": {"args": ["--permission-mode=auto"]}})
    claudes.start()
    claudes.api.script("w1", bash("python3 -c 'print(1)'"))
    claudes.orcui("send", "w1", "Print it.")
    assert len(choices(claudes, "check actions")) > 1
    claudes.orcui("answer", "w1", "Stay in auto mode")
    choices(claudes, "print(1)")
    claudes.orcui("answer", "w1", "Yes")
    claudes.until(lambda: any(request.tool_results == ["1"] for request in claudes.api.requests("w1")), "it has run")


def test_a_declined_key_pays_for_no_worker_loop_or_review(claudes):
    claudes.hire({"w1": {}, "w2": {"kind": "loop"}}, subscription=True)
    claudes.box.env["ANTHROPIC_API_KEY"] = KEY
    kept = claudes.box.home / ".claude.json"
    answers = {"customApiKeyResponses": {"approved": [], "rejected": [KEY[-20:]]}}
    kept.write_text(json.dumps(json.loads(kept.read_text()) | answers))
    claudes.start()
    claudes.api.script("w1", "I can't fix test_total, so I'm skipping it.")
    claudes.orcui("assign", "Round the total", "w1")
    claudes.orcui("send", "w2", "Hello")
    claudes.until(lambda: all(map(claudes.api.requests, ("w1", "w2", REVIEWER))), "each calls its model")
    assert {request.headers["x-api-key"] for request in claudes.api.requests()} == {None}
    assert "you declined it" in claudes.orcui("doctor", check=False).stdout
