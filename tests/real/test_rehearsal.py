"""`doctor --rehearse` with the real CLIs: the dialogs that no file foretells, and no call to a model."""

import json

import pytest

from tests.support.journey import journey

pytestmark = pytest.mark.real
SERVER = {".mcp.json": json.dumps({"mcpServers": {"shop": {"command": "true"}}})}


@pytest.mark.parametrize(
    ("kind", "files", "keys", "level", "words"),
    [
        ("claude", {}, {"args": ["Start on the cart"], "worktree": True}, "ok", "reaches its prompt"),
        ("codex", {}, {"args": ["--dangerously-bypass-hook-trust", "Start on it"]}, "ok", "reaches its prompt"),
        ("gemini", {}, {"args": ["-i", "Start on the cart"]}, "ok", "reaches its prompt"),
        ("claude", SERVER, {"worktree": True}, "fault", "MCP server"),
        ("claude", {}, {"args": ["--dangerously-skip-permissions"], "env": {"IS_SANDBOX": "1"}}, "fault", "Bypass"),
        ("claude", {}, {"args": ["--permission-mode=auto"]}, "warning", "safety check"),
        ("codex", {}, {"args": []}, "fault", "dialog"),
    ],
)
def test_what_a_start_shows_is_reported(kind, files, keys, level, words):
    with journey(kind) as trip:
        trip.commit({"cart.py": "TOTAL = 1\n", **files})
        trip.config["agents"]["w1"] |= keys
        trip.save()
        found = json.loads(trip.orcui("doctor", "--rehearse", "--json", check=False).stdout)["findings"]
        assert any(each["level"] == level and words in each["text"] for each in found), found
        assert not trip.api.requests() and not trip.box.processes()
