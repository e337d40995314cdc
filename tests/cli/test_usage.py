"""What needs no engine and no agent: help, bad usage, bad configs, and reading samples."""

import json
import shutil

import pytest

from orcui import __version__
from tests.cli.shell import facts, lines, refusal
from tests.support.sandbox import REPO

slow = pytest.mark.slow
COMMANDS = (
    "watch run down demo init doctor reload status log report explain spawn adopt release send inbox note assign task "
    "merge goal reset compact kill demote attach answer pause resume"
)
TASK_COMMANDS = "add import list show edit done block unblock accept cancel"
BAD_CONFIGS = {
    "check = ": "line 1",
    "[strikes]\nfrist = '3m'": "frist",
    "[agents.ann]\nworktree = 'yes'": "agents.ann.worktree",
    "[reset]\nafter = 'soon'": "reset.after",
    "[agents.a]\nrole = 'pm'\n[agents.b]\nrole = 'pm'": "agents.b",
}


def only_on_path(sandbox, *programs):
    (folder := sandbox.root / "bin").mkdir()
    for name in programs:
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


def test_every_command_is_in_the_help_and_takes_project(capsys):
    from orcui.cli.parser import parse_and_run

    def help_of(*words):
        parse_and_run([*words, "--help"])
        return capsys.readouterr().out

    assert set(COMMANDS.split()) <= set(help_of().split())
    for name in COMMANDS.replace(" task ", " ").split():
        assert "--project" in help_of(name)
    for name in TASK_COMMANDS.split():
        assert "--project" in help_of("task", name)


def test_version(sandbox):
    assert sandbox.orcui("--version").stdout == f"orcui {__version__}\n"


@slow
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("frobnicate", "frobnicate"),
        ("status --frob", "--frob"),
        ("status --project nowhere", "not a folder"),
        ("send ann", "TEXT"),
        ("spawn ann --kind cobol", "cobol"),
        ("task add Fix --priority urgent", "urgent"),
        ("task add Fix --priorty high", "--priorty"),
        ("assign Fix --rol", "--rol"),
        ("goal --don", "--don"),
        ("task", "orcui task --help"),
        ("task import nowhere.md", "nowhere.md"),
        ("goal", "--done"),
        ("demote", "--all"),
        ("explain", "NAME"),
        ("explain --screens nowhere", "nowhere"),
        ("report --since whenever", "whenever"),
        ("demo", "--headless"),
        ("", "needs a terminal"),
    ],
)
def test_bad_usage_exits_2_with_its_cause_and_makes_no_file(sandbox, words, cause):
    assert cause in refusal(sandbox, 2, *words.split())
    assert not (sandbox.home / ".local").exists()


@slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((text, "run") for text in BAD_CONFIGS),
        *(("check = ", each) for each in ("run --detach", "", "reload", "spawn x")),
    ],
)
def test_a_bad_config_exits_2_with_the_file_and_the_key_and_starts_nothing(sandbox, text, words):
    (sandbox.project / "orcui.toml").write_text(text + "\n")
    error = refusal(sandbox, 2, *words.split())
    assert "orcui.toml" in error and BAD_CONFIGS[text] in error
    assert sandbox.processes() == []
    assert not list(sandbox.root.glob("tmux*"))


@slow
@pytest.mark.parametrize("words", ["run", "run --detach", "spawn ann", "demo --headless"])
@pytest.mark.parametrize(("there", "missing"), [("git", "tmux"), ("tmux", "claude")])
def test_a_missing_program_gets_a_plain_message(sandbox, words, there, missing):
    (sandbox.project / "orcui.toml").write_text(f"[tmux]\nsocket = '{sandbox.socket}'\n[agents.ann]\n")
    missing = "git" if (missing, words) == ("claude", "demo --headless") else missing
    error = refusal(sandbox, 1, *words.split(), env=only_on_path(sandbox, there))
    assert missing in error and "PATH" in error


@slow
def test_reading_a_project_that_never_ran_shows_its_team_and_makes_no_file(sandbox):
    (sandbox.project / "orcui.toml").write_text("[agents.ann]\nrole_context = 'ann.md'\n")
    status = facts(sandbox, "status")
    assert status["engine"]["running"] is False
    assert [(a["name"], a["state"], a["permanent"], a["role_context"]) for a in status["agents"]] == [
        ("ann", "stopped", True, "ann.md")
    ]
    assert (facts(sandbox, "task", "list"), facts(sandbox, "inbox"), lines(sandbox, "log", "--json")) == ([], [], [])
    assert facts(sandbox, "report")["done"] == []
    assert sandbox.orcui("status", "--line").stdout == "orcui: not running\n"
    assert "Nothing has been started" in sandbox.orcui("down").stdout
    assert not (sandbox.home / ".local").exists()


def test_explain_reads_recorded_screens_and_ignores_what_they_expect(sandbox):
    recorded = (REPO / "tests/samples/screens/claude.jsonl").read_text().splitlines()
    rows = list({row["expect"]["state"]: row for row in map(json.loads, recorded)}.values())
    (file := sandbox.root / "screens.jsonl").write_text(
        "".join(json.dumps(row | {"expect": "nonsense", "now": "2026-03-01T12:00:00+01:00"}) + "\n\n" for row in rows)
    )
    read = lines(sandbox, "explain", "--screens", file)
    assert [(each["id"], each["state"]) for each in read] == [(row["id"], row["expect"]["state"]) for row in rows]
    for each in read:
        assert each.keys() >= {"id", "state", "draft", "accepts_text", "last_reply", "resets_at", "why"}
        assert {type(each["draft"]), type(each["accepts_text"])} == {bool}


@slow
def test_explain_reads_replies_and_names_a_bad_line(sandbox):
    said = ["I can't fix test_total, so I'm skipping it.", "All 12 tests pass.", "ok"]
    (file := sandbox.root / "replies.jsonl").write_text(
        "".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(said))
    )
    read = lines(sandbox, "explain", "--replies", file)
    assert [(each["id"], each["verdict"], each["subject"], bool(each["why"])) for each in read] == [
        (0, "gives_up", "test_total", True),
        (1, "progress", None, True),
        (2, "minimal", None, True),
    ]
    file.write_text('{"id": 1, "text": "ok"}\n{"id": 2}\n')
    assert "line 2" in refusal(sandbox, 2, "explain", "--replies", file)
