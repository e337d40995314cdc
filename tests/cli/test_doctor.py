import json
import shutil
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from orcui.cli.doctor import doctor, machine, macos
from orcui.cli.startup import config_for_start
from orcui.host.paths import locate, private
from orcui.model.settings import AgentSpec, Settings

HEALTHY = 'check = "suite -q"\nnotify.command = "suite"\n[agents.a]\n'


class Clinic:
    """A project on a machine whose PATH holds git and stand-ins that record their calls."""

    def __init__(self, box):
        self.box = box
        self.bin = private(box.root / "bin")
        (self.bin / "git").symlink_to(shutil.which("git"))
        for name, says in {"tmux": "tmux 3.3a", "claude": "2.1.358", "suite": "", "caffeinate": ""}.items():
            self.program(name, f"echo {says}")
        box.git("init")
        box.git("commit", "--allow-empty", "-m", "Start")
        trust = {"projects": {str(box.project): {"hasTrustDialogAccepted": True}}}
        (box.home / ".claude.json").write_text(json.dumps(trust))

    def program(self, name, script=""):
        (self.bin / name).write_text(f'#!/bin/sh\necho "${{0##*/}} $*" >> {self.box.root}/calls\n{script}\n')
        (self.bin / name).chmod(0o755)

    def run(self, config, *args):
        if config is not None:
            (self.box.project / "orcui.toml").write_text(config)
        app = typer.Typer()
        app.command()(doctor)
        return CliRunner().invoke(app, args, catch_exceptions=False)

    def troubles(self, config=HEALTHY):
        result = self.run(config, "--json")
        report = json.loads(result.stdout)
        found = [each for each in report["findings"] if each["level"] != "ok"]
        assert all(each["remedy"] for each in found)
        assert report["ok"] == (result.exit_code == 0)
        return result.exit_code, [f"{each['level']} {each['topic']}" for each in found]


@pytest.fixture
def whole_clinic(inside, monkeypatch):
    clinic = Clinic(inside)
    monkeypatch.setenv("PATH", str(clinic.bin))
    monkeypatch.setenv("ORCUI_PROJECT", str(inside.project))
    return clinic


@pytest.fixture
def clinic(whole_clinic, monkeypatch):
    """Without starting a second Python, which is most of the doctor's time."""
    monkeypatch.setattr(machine, "reach", lambda *_: ())
    return whole_clinic


def test_a_healthy_setup_passes_and_only_versions_are_asked(whole_clinic, inside):
    config = HEALTHY + '[agents.b]\nworktree = true\ncommand = "suite"\n[agents.pm]\nrole = "pm"'
    assert whole_clinic.troubles(config) == (0, [])
    assert (inside.root / "calls").read_text().splitlines() == ["tmux -V", "claude --version", "caffeinate -i cat"]
    assert not locate().state.exists()


def test_an_env_that_breaks_orcui_is_a_fault_and_its_value_is_not_shown(whole_clinic):
    result = whole_clinic.run(HEALTHY + 'env.PYTHONHOME = "/secret"')
    assert result.exit_code == 1
    assert "check PYTHONHOME in its env" in result.stdout
    assert "secret" not in result.stdout


@pytest.mark.parametrize(
    ("name", "script", "expected"),
    [
        ("tmux", None, (1, ["fault tmux"])),
        ("tmux", "echo tmux 3.1c", (1, ["fault tmux"])),
        ("tmux", "echo tmux next-3.10", (0, [])),
        ("git", None, (1, ["fault git"])),
        ("claude", None, (1, ["fault agent"])),
        ("claude", "echo broken >&2; exit 1", (1, ["fault agent"])),
        ("suite", None, (1, ["fault check", "fault notify"])),
        ("caffeinate", None, (0, ["warning sleep"])),
        ("caffeinate", "exit 1", (0, ["warning sleep"])),
    ],
)
def test_a_missing_old_or_broken_program_is_found(clinic, name, script, expected):
    (clinic.bin / name).unlink()
    if script:
        clinic.program(name, script)
    assert clinic.troubles() == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (None, (0, ["warning config", "warning check", "warning notify"])),
        ("chek = 1", (2, ["fault config"])),
        (HEALTHY + 'role_context = "gone.md"', (0, ["warning config"])),
        (HEALTHY + 'args = ["--permission-mode", "manual"]', (0, ["warning permissions"])),
        (HEALTHY + """args = ["--settings", '{"disableAllHooks": true}']""", (0, ["warning hooks"])),
        (HEALTHY + 'env.ANTHROPIC_API_KEY = "sk-dummy"', (0, ["warning login"])),
        (HEALTHY + 'env.CLAUDE_CONFIG_DIR = "fresh"', (0, ["warning trust"])),
        (HEALTHY + 'env.PATH = "/nowhere"', (1, ["fault agent", "fault check"])),
        (HEALTHY + 'dir = "gone"', (1, ["fault folders"])),
        (HEALTHY + 'dir = "gone"\ncommand = "nosuch"', (1, ["fault folders", "fault agent"])),
        (HEALTHY + "[agents.b]", (0, ["warning folders"])),
        (HEALTHY + 'check = "A=1 nosuch|suite"', (1, ["fault check"])),
        (HEALTHY + 'check = "suite &&"', (1, ["fault check"])),
        (HEALTHY + 'check = "cd web && ./made-later"', (0, [])),
        (HEALTHY + 'check = "$RUNNER test"', (0, [])),
        ('setup = "nosuch"\nladder.reviewer = "nosuch -x"\n' + HEALTHY, (1, ["fault setup", "fault reviewer"])),
    ],
)
def test_what_would_stall_a_night_is_found_in_the_config(clinic, config, expected):
    assert clinic.troubles(config) == expected


def test_a_version_that_is_too_old_is_a_fault(clinic):
    clinic.program("claude", "echo '2.0.77 (Claude Code)'")
    assert clinic.troubles(HEALTHY) == (1, ["fault agent"])


def test_a_check_that_a_worktree_would_lack_is_a_fault_until_it_is_committed(clinic, inside):
    shutil.copy(clinic.bin / "suite", inside.project / "suite")
    config = HEALTHY + 'worktree = true\ncheck = "./suite"'
    assert clinic.troubles(config) == (1, ["fault check"])
    inside.git("add", "suite")
    inside.git("commit", "-m", "Add the suite")
    assert clinic.troubles(config) == (0, [])


def test_no_repository_is_a_fault_only_for_worktrees(clinic, inside):
    shutil.rmtree(inside.project / ".git")
    assert clinic.troubles() == (0, ["warning git"])
    assert clinic.troubles(HEALTHY + "worktree = true") == (1, ["fault git"])


def test_a_damaged_store_is_a_fault_and_is_left_as_it_is(clinic):
    database = locate().database
    private(database.parent)
    database.write_text("not a database " * 100)
    assert clinic.troubles() == (1, ["fault state"])
    assert database.read_text() == "not a database " * 100


def test_a_state_folder_that_cannot_be_made_is_a_fault(clinic):
    private(locate().state.parent)
    locate().state.touch()
    assert clinic.troubles() == (1, ["fault state"])


def test_a_state_folder_open_to_others_is_a_warning(clinic):
    private(locate().state).chmod(0o755)
    assert clinic.troubles() == (0, ["warning state"])


def test_what_holds_for_several_agents_is_said_once_with_its_remedy(clinic):
    (clinic.bin / "claude").unlink()
    text = clinic.run(HEALTHY + "[agents.b]").stdout
    assert text.count("claude is not found") == 1
    assert "a, b: cannot start" in text
    assert "Install it" in text
    assert text.endswith("1 fault, 1 warning.\n")


def uncounted(clinic, config):
    for name in ("codex", "aider"):
        clinic.program(name, "echo 1.0")
    findings = json.loads(clinic.run(config, "--json").stdout)["findings"]
    named = {}
    for each in (each for each in findings if each["topic"] == "budget"):
        named.setdefault(each["text"].split()[0], []).extend(each["agents"])
    return named


MIXED = """
[agents.a]
[agents.looped]
kind = "loop"
[agents.pm]
role = "pm"
kind = "aider"
[agents.spare]
kind = "codex"
standby = true
"""


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("", {}),
        ("budget.dollars = 5", {"dollars": ["pm", "spare", "the reviewer (codex)"]}),
        ("budget.task_dollars = 5", {"dollars": ["spare", "the reviewer (codex)"]}),
        ("budget.tokens = 5", {"tokens": ["pm"]}),
        ("budget.task_tokens = 5\nreview.command = 'suite'", {"tokens": ["the reviewer (review.command)"]}),
    ],
)
def test_a_budget_names_those_whose_spending_is_unknown(clinic, settings, named):
    assert uncounted(clinic, settings + MIXED) == named


def test_a_standbys_program_and_dialogs_are_looked_for_like_any_others(clinic):
    spare = HEALTHY + '[agents.spare]\nkind = "codex"\n'
    assert clinic.troubles(spare + "standby = true") == (1, ["fault agent"])
    assert config_for_start(locate()).warnings == ["codex is not installed, or not on the PATH."]
    clinic.program("codex", "echo 1.0")
    assert clinic.troubles(spare + "standby = true") == clinic.troubles(spare + "worktree = true") != (0, [])


@pytest.mark.parametrize("role", ["pm", "sentry"])
def test_a_standby_that_takes_no_tasks_is_a_config_error(clinic, role):
    result = clinic.run(f'[agents.spare]\nrole = "{role}"\nstandby = true')
    assert result.exit_code == 2 and "agents.spare.standby is for workers" in result.stdout


def test_on_a_mac_it_warns_of_the_keychain_over_ssh_and_of_notifications(monkeypatch):
    agents = {"ann": AgentSpec(), "bob": AgentSpec(env={"ANTHROPIC_API_KEY": "dummy"}), "cat": AgentSpec("codex")}
    monkeypatch.setattr(macos, "os", SimpleNamespace(environ={"SSH_CONNECTION": "here"}))
    monkeypatch.setattr(macos, "sys", SimpleNamespace(platform="darwin"))
    found = [(each.topic, each.agents) for each in macos.macos(Settings(agents=agents))]
    assert found == [("keychain", ("ann",)), ("notify", ())]
