import os
import shlex

import pytest

from orcui.adapters import stalls
from orcui.adapters.readiness import Setup

CLAUDE_TRUST = '{"projects": {"ROOT/%s": {"hasTrustDialogAccepted": true}}}'
CLAUDE = {"home/.claude.json": CLAUDE_TRUST % "code/shop"}
MANUAL = {"home/.claude/settings.json": '{"permissions": {"defaultMode": "manual"}}'}
CODEX = '[projects."ROOT/code/shop"]\ntrust_level = "trusted"\n'
GEMINI = "home/.gemini/trustedFolders.json"


@pytest.fixture
def topics(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)

    def read(command, files, worktrees=None, **env):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text.replace("ROOT", str(tmp_path)))
        env = {key: str(tmp_path / value) for key, value in {"HOME": "home", **env}.items()}
        found = stalls(Setup(shlex.split(command), tmp_path / "code/shop", worktrees, env))
        return " ".join(stall.topic for stall in found)

    return read


@pytest.mark.parametrize(
    ("command", "files", "expected"),
    [
        ("claude", {}, "trust"),
        ("claude", {"home/.claude.json": "[half"}, "trust"),
        ("claude", CLAUDE, ""),
        ("claude", {"home/.claude.json": CLAUDE_TRUST % "code"}, ""),
        ("claude", {"home/.claude.json": CLAUDE_TRUST % "code", "code/shop/.git/HEAD": ""}, "trust"),
        ("claude --permission-mode=manual", CLAUDE, "permissions"),
        ("claude", CLAUDE | MANUAL, "permissions"),
        ("claude --permission-mode auto", CLAUDE | MANUAL, ""),
        ("claude --dangerously-skip-permissions", CLAUDE | MANUAL, ""),
        ("""claude --settings '{"permissions": {"defaultMode": "plan"}}'""", CLAUDE, "permissions"),
        ("claude -p", {}, "permissions"),
        ("claude -p --permission-mode acceptEdits", {}, ""),
        ("codex", {}, "permissions trust"),
        ("codex -a never", {"home/.codex/config.toml": CODEX}, ""),
        ("codex -c 'approval_policy=\"never\"'", {}, "trust"),
        ("codex", {"home/.codex/config.toml": 'approval_policy = "never"\n' + CODEX}, ""),
        ("codex -p night", {"home/.codex/night.config.toml": 'approval_policy = "never"'}, "trust"),
        ("gemini", {}, "permissions trust"),
        ("gemini --approval-mode yolo --skip-trust", {}, ""),
        ("gemini -y", {GEMINI: '{"ROOT/code/other": "TRUST_PARENT"}'}, ""),
        ("gemini -y", {GEMINI: '{"ROOT/code/shop": "DO_NOT_TRUST", "ROOT": "TRUST_FOLDER"}'}, "trust"),
        ("opencode", {}, ""),
        ("opencode", {"code/shop/opencode.json": '{"permission": {"bash": "ask"}}'}, "permissions"),
        ("python3 -m aider", {}, "permissions"),
        ("aider", {"home/.aider.conf.yml": "yes-always: true\n"}, ""),
        ("./my-wrapper", {}, ""),
    ],
)
def test_options_and_the_clis_own_files_tell_what_would_stall(topics, command, files, expected):
    assert topics(command, files) == expected


def test_an_agents_own_config_folder_is_the_one_read(topics):
    assert topics("claude", CLAUDE, CLAUDE_CONFIG_DIR="other") == "trust"


def test_a_trusted_repository_covers_a_worktree_for_claude_but_not_for_gemini(topics, tmp_path):
    files = CLAUDE | {GEMINI: '{"ROOT/code/shop": "TRUST_FOLDER"}'}
    assert [topics(command, files, tmp_path / "trees") for command in ("claude", "gemini -y")] == ["", "trust"]


def test_claude_will_not_skip_permissions_as_root(topics, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert topics("claude --dangerously-skip-permissions", CLAUDE) == "permissions"
