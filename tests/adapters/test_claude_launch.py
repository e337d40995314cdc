import json
import shlex
import subprocess
import time
from pathlib import Path

import pytest

from orcui.adapters.base import Plan, Running
from orcui.adapters.claude import ADAPTER
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.observation import Screen, Session
from orcui.model.settings import AgentSpec


def launch(root, resume=None, **spec):
    places = (root, root, root, root / "artifacts", root / "my bin/orcui")
    launched = ADAPTER.launch(Plan("w1", AgentSpec(**spec), "ROLE", *places, {"HOME": str(root / "home")}, resume))
    for path, text in launched.files.items():
        path.write_text(text)
    return launched


def settings(root):
    return json.loads((root / "settings.json").read_text())


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data))


def running(root):
    return Running(7, time.time(), ["claude"], root, {"HOME": str(root / "home")}, root, AgentSpec())


def status_line(root, conversation, total):
    status = {"session_id": conversation, "cost": {"total_cost_usd": total}, "context_window": {"used_percentage": 4}}
    status["rate_limits"] = {"seven_day": {"used_percentage": 40}}
    command = settings(root)["statusLine"]["command"]
    return subprocess.run(command, shell=True, input=json.dumps(status), text=True, capture_output=True).stdout


def test_a_launch_allows_orcui_and_the_artifacts_and_no_more(tmp_path):
    launched = launch(tmp_path)
    assert f"--session-id={launched.conversation}" in launched.argv
    assert settings(tmp_path)["permissions"] == {
        "allow": ["Bash(orcui *)", f"Bash('{tmp_path}/my bin/orcui' *)", f"Read(/{tmp_path}/artifacts/**)"]
    }


def test_the_users_settings_and_prompt_file_are_merged_with_ours(tmp_path):
    theirs = {"model": "x", "permissions": {"allow": ["Edit"], "deny": ["WebFetch"]}, "hooks": {"PreCompact": [{}]}}
    (tmp_path / "mine.json").write_text(json.dumps(theirs), encoding="utf-8-sig")
    (tmp_path / "mine.md").write_text("MINE")
    argv = launch(tmp_path, args=["--settings", "mine.json", "--append-system-prompt-file=mine.md"]).argv
    merged = settings(tmp_path)
    assert not any("mine" in word for word in argv)
    assert (merged["model"], merged["permissions"]["deny"]) == ("x", ["WebFetch"])
    assert merged["permissions"]["allow"][:2] == ["Edit", "Bash(orcui *)"]
    assert len(merged["hooks"]["PreCompact"]) == 2
    assert (tmp_path / "role.md").read_text() == "MINE\n\nROLE"


@pytest.mark.parametrize("value", ["missing.json", "{broken"])
def test_bad_settings_are_named(tmp_path, value):
    with pytest.raises(UsageError, match=value):
        launch(tmp_path, args=["--settings", value])


def test_a_resume_keeps_the_wrapper_and_options_but_replays_no_prompt(tmp_path):
    argv = launch(tmp_path, "abc", command="nice -n 5 claude -c --model opus", args=["fix it"]).argv
    assert argv[:6] == ["nice", "-n", "5", "claude", "--model", "opus"]
    assert argv[-1] == "--resume=abc"
    assert not {"-c", "fix it"} & set(argv)


def test_an_option_that_is_not_known_keeps_its_value(tmp_path):
    argv = launch(tmp_path, args=["--brand-new", "value", "--verbose", "fix it"]).argv
    assert (argv[1:4], argv[-2:]) == (["--brand-new", "value", "--verbose"], ["--", "fix it"])
    assert ADAPTER.restart_command(argv)[1:4] == ["--brand-new", "value", "--verbose"]


def test_launching_from_our_own_command_line_adds_nothing_twice(tmp_path):
    first = launch(tmp_path, "abc")
    assert launch(tmp_path, "abc", command=ADAPTER.restart_command(first.argv)) == first


def test_the_users_status_line_gets_the_input_and_is_shown(tmp_path):
    write(tmp_path / "home/.claude/settings.json", {"statusLine": {"command": "echo user"}})
    write(tmp_path / ".claude/settings.json", {"statusLine": {"command": "grep -o 'seven_day'", "padding": 2}})
    launch(tmp_path)
    assert status_line(tmp_path, "a", 0.5) == "seven_day\n"
    assert settings(tmp_path)["statusLine"]["padding"] == 2
    found = ADAPTER.session(running(tmp_path))
    assert (found.cost_usd, found.context_percent, found.weekly_percent) == (0.5, 4, 40)


def test_cost_is_this_processs_own_across_a_resume_and_a_clear(tmp_path):
    launch(tmp_path, resume="a")
    for conversation, total in [("a", 10), ("a", 11), ("b", 2)]:
        status_line(tmp_path, conversation, total)
    assert ADAPTER.session(running(tmp_path)).cost_usd == 3


def test_the_status_file_gives_the_state_and_the_transcript(tmp_path):
    config = tmp_path / "home/.claude"
    status = {"sessionId": "b", "cwd": "/srv/my shöp", "status": "shell", "updatedAt": time.time() * 1000}
    write(config / "sessions/7.json", status)
    assert ADAPTER.session(running(tmp_path)) == Session("b", str(config / "projects/-srv-my-sh-p/b.jsonl"), "idle")
    assert not ADAPTER.left_cleanly(running(tmp_path), Screen(""))


@pytest.mark.parametrize("status", [[], {"sessionId": "b", "cwd": "/", "status": "idle", "updatedAt": 1000}])
def test_a_status_file_that_is_stale_or_of_another_shape_says_nothing(tmp_path, status):
    write(tmp_path / "home/.claude/sessions/7.json", status)
    assert ADAPTER.session(running(tmp_path)) == Session()


@pytest.mark.parametrize(
    ("command", "interactive"),
    [
        ("claude", True),
        ("claude --model opus 'fix the mcp server'", True),
        ("claude --name doctor", True),
        ("/home/a/.local/share/claude/versions/2.1.358 -c", True),
        ("node --no-warnings /lib/@anthropic-ai/claude-code/cli.js", True),
        ("/lib/claude-code/bin/claude.exe", True),
        ("claude -p hello", False),
        ("claude --verbose mcp serve", False),
        ("vim claude", False),
        ("node server.js claude", False),
        ("", False),
    ],
)
def test_only_an_interactive_session_is_recognised(command, interactive):
    assert ADAPTER.recognises(shlex.split(command), AgentSpec()) == interactive


@pytest.mark.parametrize(
    ("command", "restart"),
    [
        ("claude --model opus 'fix it' --resume abc --fork-session", "claude --model opus"),
        ("claude -r --add-dir a b -w fix -- --odd", "claude --add-dir a b"),
        ("node /bin/claude --session-id=abc --verbose go", "node /bin/claude --verbose"),
    ],
)
def test_a_restart_keeps_the_options_without_prompt_or_conversation(command, restart):
    assert ADAPTER.restart_command(shlex.split(command)) == shlex.split(restart)


def test_pastes_add_up_to_the_text_and_each_is_short():
    text = "[orcui m1] a\n\n" + "🙂" * 1000 + "\nshot.png\nC:\\"
    pastes = ADAPTER.pastes(text)
    assert "".join(pastes) == text + " "
    assert all(0 < len(paste.encode("utf-16-le")) // 2 < 800 and "\n" not in paste[:-1] for paste in pastes)
    assert not any(".png" in paste for paste in pastes)


@pytest.mark.parametrize(
    ("draft", "ours"),
    [
        ("[orcui m1] run the\ntests now", True),
        ("[orcui m1] run", True),
        ("…\ntests now", True),
        ("run the tests", False),
        ("[", False),
        ("…", False),
        ("[orcui m1] run the tests now please", False),
        ("…\ntests now please", False),
    ],
)
def test_a_draft_is_ours_only_if_nothing_else_is_in_it(draft, ours):
    assert ADAPTER.owns(draft, "[orcui m1] run the tests now") == ours


def test_the_reviewer_takes_the_workers_model_but_not_its_permissions():
    spec = AgentSpec(command="claude --dangerously-skip-permissions", args=["--model", "opus", "--tools", "Bash"])
    argv = ADAPTER.reviewer(spec, Path()).argv
    assert argv[:3] == ["claude", "--model", "opus"]
    assert not {"--dangerously-skip-permissions", "Bash"} & set(argv)


@pytest.mark.parametrize("output", ["", "Not logged in", '{"is_error": true, "result": "API Error"}', '{"result": ""}'])
def test_a_failed_review_raises(output):
    with pytest.raises(OrcuiError):
        ADAPTER.read_review(output)
