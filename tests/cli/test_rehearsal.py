import json
import sys

import pytest

from tests.support.repository import write

PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
SHOP = {"cart.py": "TOTAL = 1\n", "test_cart.py": "import cart\ndef test_total(): assert cart.TOTAL == 1\n"}


def rehearse(crew, files=SHOP, **settings):
    write(crew.box.project, files)
    for command in ("init -q", "add -A", "commit -qm Start"):
        crew.box.git(*command.split())
    crew.save(**settings)
    done = crew.orcui("doctor", "--rehearse", "--json", check=False, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    findings = json.loads(done.stdout)["findings"]
    assert all(each["remedy"] for each in findings if each["level"] != "ok")
    return [(each["level"], each["text"]) for each in findings if each["topic"] in ("start", "setup", "check")]


def has(findings, level, words):
    return any(each == level and words in text for each, text in findings)


@pytest.mark.tmux
def test_a_sound_project_passes_and_no_agent_is_prompted_or_left_running(crew):
    crew.stand_in("ann", worktree=True, args=["Start on the cart"])
    found = rehearse(crew, check=PYTEST, setup="touch made")
    assert {level for level, _ in found} == {"ok"}, found
    for words in ("reaches its prompt", "`touch made` ran", "1/1", "loads the checkout's code"):
        assert has(found, "ok", words), found
    assert crew.prompts("ann") == [] and crew.box.processes() == []
    assert crew.box.git("status", "--short") == "?? orcui.toml"


@pytest.mark.tmux
def test_an_agent_that_exits_is_quoted_and_a_loop_is_never_started(crew):
    write(crew.box.root, {"broken": "#!/bin/sh\necho No such model: $MODEL; exit 1\n"})
    (crew.box.root / "broken").chmod(0o755)
    broken = {"command": [str(crew.box.root / "broken")], "env": {"MODEL": "secret-9000"}}
    crew.config["agents"] = {"ann": broken, "bob": {"kind": "loop", "command": ["touch", str(crew.box.root / "ran")]}}
    found = rehearse(crew)
    assert has(found, "fault", "No such model: •••") and has(found, "ok", "not tried"), found
    assert not (crew.box.root / "ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "settings", "level", "words"),
    [
        ({}, {"setup": "echo No registry; exit 3"}, "fault", "No registry"),
        ({".gitignore": "cart.py\n"}, {}, "fault", "fails in a clean checkout"),
        ({"test_old.py": "def test_old(): assert False\n"}, {}, "warning", "test_old"),
        ({"run.py": "import cart\nassert cart.TOTAL\n"}, {"check": f"{sys.executable} run.py"}, "ok", "loads the"),
    ],
)
def test_what_goes_wrong_in_a_clean_checkout_is_named(crew, files, settings, level, words):
    found = rehearse(crew, SHOP | files, **{"check": PYTEST, **settings})
    assert has(found, level, words), found


def test_a_check_that_tests_your_checkout_wherever_it_runs_is_a_fault(crew):
    found = rehearse(crew, check=f"cd {crew.box.project} && {PYTEST}")
    assert has(found, "fault", "does not test that code"), found
