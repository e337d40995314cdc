import io
import re
import shlex
import shutil
import sys

import pytest

from orcui.adapters.sandboxes import unattended_args
from orcui.cli.init import init
from orcui.config.loader import load_config
from orcui.host.paths import locate
from orcui.model.errors import OrcuiError, RefusedError


@pytest.fixture(autouse=True)
def _stay_in_the_sandbox(inside, monkeypatch):
    """init writes to the project that it finds, which a stray .git in the temp folder would put outside."""
    monkeypatch.setenv("ORCUI_PROJECT", str(inside.project))


def write(box, files):
    for name, text in files.items():
        (box.project / name).parent.mkdir(parents=True, exist_ok=True)
        (box.project / name).write_text(text)


def commit(box):
    box.git("init")
    box.git("add", ".")
    box.git("commit", "--allow-empty", "-m", "Start")


def initialised(**options):
    init(**options)
    config = load_config(locate())
    assert config.warnings == []
    return config.settings


def test_a_team_has_a_pm_and_two_workers_with_role_files_and_worktrees(inside, capsys):
    commit(inside)
    agents = initialised().agents
    assert {name: (spec.role, spec.worktree) for name, spec in agents.items()} == {
        "pm": ("pm", False),
        "perm-frontend": ("frontend", True),
        "perm-backend": ("backend", True),
    }
    assert (inside.project / agents["perm-backend"].role_context).read_text().startswith("# Backend")
    assert "orcui doctor" in capsys.readouterr().out


@pytest.mark.parametrize("repository", [False, True])
def test_without_a_commit_there_are_no_worktrees_and_the_user_is_told(inside, capsys, repository):
    if repository:
        inside.git("init")
    assert not any(spec.worktree for spec in initialised().agents.values())
    assert "share this folder" in capsys.readouterr().out


def test_solo_is_one_worker_with_a_worktree(inside):
    commit(inside)
    assert [(spec.role, spec.worktree) for spec in initialised(solo=True).agents.values()] == [("worker", True)]
    assert not (inside.project / "roles").exists()


def test_an_existing_config_is_left_alone_and_nothing_is_written(inside):
    write(inside, {"orcui.toml": "mine"})
    with pytest.raises(RefusedError, match="already exists"):
        init()
    assert {file.name: file.read_text() for file in inside.project.iterdir()} == {"orcui.toml": "mine"}


def test_an_existing_role_file_is_kept(inside):
    write(inside, {"roles/backend.md": "mine"})
    init()
    assert (inside.project / "roles/backend.md").read_text() == "mine"


def test_an_init_that_failed_can_be_run_again(inside):
    write(inside, {"roles": "a file"})
    with pytest.raises(OrcuiError, match="Cannot write"):
        init()
    (inside.project / "roles").unlink()
    assert "pm" in initialised().agents


OWN_POETRY = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true"
JEST = '{"scripts": {"test": "jest"}}'


@pytest.mark.parametrize(
    ("files", "check", "setup"),
    [
        ({}, None, None),
        ({"tests/test_a.py": ""}, "PYTHONPATH=. pytest -q", None),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "uv run pytest -q", "uv sync"),
        ({"pytest.ini": "", "poetry.lock": ""}, f"{OWN_POETRY} poetry run pytest -q", f"{OWN_POETRY} poetry install"),
        ({".rspec": ""}, "BUNDLE_PATH=vendor/bundle bundle exec rspec", "BUNDLE_PATH=vendor/bundle bundle install"),
        ({"package.json": JEST, "package-lock.json": ""}, "npm test", "npm ci"),
        ({"package.json": JEST, "pnpm-lock.yaml": ""}, "pnpm test", "pnpm install --frozen-lockfile"),
        ({"package.json": JEST.replace("jest", "react-scripts test")}, "CI=true npm test", "npm install"),
        ({"package.json": JEST.replace("jest", "echo no test specified")}, None, None),
        ({"package.json": "{", "go.mod": "", "Cargo.toml": ""}, "cargo test", None),
        ({"Makefile": "check := 1\ntest: build\n"}, "make test", None),
    ],
)
def test_the_check_and_the_setup_follow_the_repository(inside, files, check, setup):
    write(inside, files)
    commit(inside)
    settings = initialised()
    assert (settings.check, settings.setup) == (check, setup)


def test_the_plan_is_found_in_any_case(inside):
    write(inside, {"TODO.md": "", "docs/Plan.md": ""})
    assert initialised().plan == "docs/Plan.md"


def test_the_proposed_check_tests_a_worktrees_code_with_the_main_checkouts_python(inside):
    project = inside.project = inside.root / 'my "café" #1'
    python = f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH":{shlex.quote(str(project / "src"))} exec {sys.executable} "$@"'
    test = "from cart import TOTAL\ndef test_total(): assert TOTAL == 2\n"
    write(inside, {"src/cart.py": "TOTAL = 1", "test_a.py": test, ".venv/bin/python": python, ".gitignore": ".venv"})
    (project / ".venv/bin/python").chmod(0o755)
    commit(inside)
    init(project)
    inside.git("worktree", "add", inside.root / "tree")
    (inside.root / "tree/src/cart.py").write_text("TOTAL = 2")
    check = load_config(locate(project)).settings.check
    done = inside.run("sh", "-c", check, cwd=inside.root / "tree", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert "1 passed" in done.stdout


@pytest.fixture
def others(inside, monkeypatch):
    """A PATH with git, claude and two other CLIs, each of which leaves a mark if it is run."""
    folder = inside.root / "clis"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    for name in ("claude", "codex", "aider"):
        (folder / name).write_text(f"#!/bin/sh\n: > {inside.root}/ran\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    yield
    assert not (inside.root / "ran").exists()


def standbys(settings):
    return {name: (spec.kind, spec.role, spec.worktree) for name, spec in settings.agents.items() if spec.standby}


def answer_at_a_terminal(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.StringIO(text + "\n"))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)


def test_with_no_terminal_each_other_cli_is_a_standby_only_once_uncommented(inside, others, capsys):
    commit(inside)
    assert standbys(initialised(solo=True)) == {}
    assert "Found codex. Its standby is commented out" in capsys.readouterr().out
    file = locate().config
    head, mark, rest = file.read_text().partition("# [agents.standby")
    file.write_text(head + re.sub(r"(?m)^# (\[|\w+ = )", r"\1", mark + rest))
    assert standbys(load_config(locate()).settings) == {
        "standby-codex": ("codex", "worker", True),
        "standby-aider": ("aider", "worker", True),
    }


def test_at_a_terminal_only_a_yes_gives_a_standby_and_a_team_has_one_for_each_role(inside, others, capsys, monkeypatch):
    commit(inside)
    answer_at_a_terminal(monkeypatch, "y\n\n\n")
    assert standbys(initialised()) == {
        "standby-codex-frontend": ("codex", "frontend", True),
        "standby-codex-backend": ("codex", "backend", True),
    }


def test_without_a_commit_solo_works_in_place_and_no_standby_is_asked_for(inside, others, capsys, monkeypatch):
    answer_at_a_terminal(monkeypatch, "y\n")
    assert [spec.worktree for spec in initialised(solo=True).agents.values()] == [False]
    assert "orcui review" not in capsys.readouterr().out
    assert "once git has a commit" in locate().config.read_text()


@pytest.mark.parametrize("solo", [True, False])
def test_a_yes_puts_each_cli_in_its_own_sandbox_and_names_one_that_has_none(inside, others, capsys, monkeypatch, solo):
    commit(inside)
    answer_at_a_terminal(monkeypatch, "y\ny\ny\n")
    settings = initialised(solo=solo)
    assert settings.checks.sandbox
    assert {spec.kind for spec in settings.agents.values()} == {"claude", "codex", "aider"}
    assert all(spec.args == unattended_args(spec.kind) for spec in settings.agents.values())
    assert "No sandbox is set up for aider" in capsys.readouterr().out


def test_a_script_chooses_the_sandbox_by_a_flag_and_is_told_what_to_install(inside, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(inside.home))
    settings = initialised(solo=True, sandbox=True)
    assert settings.checks.sandbox
    assert "--permission-mode=dontAsk" in settings.agents["worker"].args
    assert "Install bubblewrap and socat first" in capsys.readouterr().out
    locate().config.unlink()
    settings = initialised(solo=True)
    assert (settings.checks.sandbox, settings.agents["worker"].args) == (False, [])
