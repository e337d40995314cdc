"""`doctor --rehearse` with the real CLIs: the dialogs that no file foretells, and no call to a model."""

import json

import pytest

from orcui.host.run import ORCUI
from tests.support.journey import journey

pytestmark = pytest.mark.real
NOT_ROOT = ("unshare", "--map-user=1000", "--map-group=1000")  # root may not skip permissions
SERVER = {".mcp.json": json.dumps({"mcpServers": {"shop": {"command": "true"}}})}
ACCEPTS_EDITS = {".claude/settings.json": json.dumps({"permissions": {"defaultMode": "acceptEdits"}})}


@pytest.mark.parametrize(
    ("kind", "files", "keys", "level", "words"),
    [
        ("claude", {}, {"args": ["Start on the cart"], "worktree": True}, "ok", "reaches its prompt"),
        ("codex", {}, {"args": ["--dangerously-bypass-hook-trust", "Start on it"]}, "ok", "reaches its prompt"),
        ("gemini", {}, {"args": ["-i", "Start on the cart"]}, "ok", "reaches its prompt"),
        ("claude", SERVER, {"worktree": True}, "fault", "MCP server"),
        ("claude", {}, {"args": ["--dangerously-skip-permissions"]}, "fault", "Bypass"),
        ("claude", {}, {"args": ["--permission-mode=auto"]}, "warning", "safety check"),
        ("claude", {}, {"args": ["--model=claude-haiku-4-5", "--permission-mode=auto"]}, "warning", "manual mode"),
        ("claude", ACCEPTS_EDITS, {"args": []}, "warning", "acceptEdits"),
        ("codex", {}, {"args": []}, "fault", "dialog"),
    ],
)
def test_what_a_start_shows_is_reported(kind, files, keys, level, words):
    with journey(kind) as trip:
        trip.commit({"cart.py": "TOTAL = 1\n", **files})
        trip.config["agents"]["w1"] |= keys
        trip.save()
        done = trip.box.run(*NOT_ROOT, *ORCUI, "doctor", "--rehearse", "--json", check=False)
        found = json.loads(done.stdout)["findings"]
        assert any(each["level"] == level and words in each["text"] for each in found), found
        assert not trip.api.requests() and not trip.box.processes()
