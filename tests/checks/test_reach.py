import json
from threading import Event

import pytest

from orcui.checks import runners
from orcui.checks.running import Check
from orcui.model.settings import CheckSettings
from tests.support.checks import paths_in, tried
from tests.support.repository import write

# Stands in for pytest, by its text: green for `unit`, red for `integ`, and without tests for `empty`.
PYTEST = """#!/usr/bin/env -S awk -f
BEGIN {
  if (ARGV[1] == "unit") { print "1 passed in 0.1s"; exit 0 }
  if (ARGV[1] == "empty") { print "no tests ran in 0.1s"; exit 5 }
  print "== short test summary info =="; print "FAILED t.py::test_a"; print "1 failed in 0.1s"; exit 1
}
"""
FILES = {
    "bin/pytest": PYTEST,
    "Makefile": "RUN = pytest\ntest: lint\n\t@$(RUN) integ\nlint:\n\ttrue\nbad:\n\tfalse\nall: test\n\tpytest unit\n",
    "good.sh": "#!/bin/sh\nset -e\n# pytest unit\ntrue 2>&1\npytest \\\n  integ\necho done\n",
    "early.sh": "set -e\npytest integ\npytest unit\n",
}


@pytest.fixture
def project(inside, monkeypatch):
    write(inside.project, FILES)
    for program in ("bin/pytest", "good.sh"):
        (inside.project / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{inside.project}/bin:{inside.env['PATH']}")
    return inside


@pytest.mark.parametrize(
    "command",
    [
        "true && pytest integ",
        "pytest unit && pytest integ",
        "cd bin && A='x && y' pytest integ 2>&1 || exit 1",
        "make test",
        "nice -n 5 make test",
        "./good.sh",
        "sh -c 'true && sh good.sh'",
    ],
)
def test_a_red_check_is_complete_when_its_last_step_is_the_tests(project, command):
    run = tried(project, command).run
    assert (run.outcome, run.failures, run.complete) == ("failed", ("t.py::test_a",), True)


@pytest.mark.parametrize(
    "command",
    [
        "pytest integ && pytest unit",
        "pytest integ && true",
        "pytest integ; false",
        "pytest unit && false && pytest integ",
        "false; lint=$?; pytest integ; exit $lint",
        "for each in integ unit; do pytest $each || exit 1; done",
        "make all",
        "make -k bad test",
        "sh early.sh",
        "pytest empty && pytest unit",
        "pytest empty; false",
    ],
)
def test_a_red_check_is_not_complete_when_a_step_was_left_or_may_have_failed_too(project, command):
    run = tried(project, command).run
    assert (run.outcome, run.complete) == ("failed", False)


@pytest.mark.parametrize("command", ["true && pytest empty", "pytest empty && true", "pytest empty || true"])
def test_a_runner_that_finds_nothing_is_no_failure(project, command):
    assert tried(project, command).run.outcome == "no tests"


@pytest.mark.parametrize(
    ("command", "known"),
    [
        ("ruff check . && uv run --with pytest-cov python -X dev -m pytest", True),
        (".venv/bin/coverage run -m unittest", True),
        ("make test", True),
        ("npm run check", True),
        ("pnpm test", True),
        ("yarn jest", True),
        ("cargo +nightly nextest run", True),
        ("uv run --with pytest mypy", False),
        ("echo pytest", False),
        ("go vet ./...", False),
        ("npm run loop", False),
        ("make lint", False),
        ("'unclosed", False),
    ],
)
def test_a_known_runner_is_found_behind_what_starts_it(project, command, known):
    scripts = {"check": "eslint . && npm test", "test": "cross-env A=1 vitest", "loop": "npm run loop"}
    write(project.project, {"package.json": json.dumps({"scripts": scripts})})
    check = Check(command, {}, CheckSettings(), paths_in(project), Event())
    assert runners.is_known(command, project.project, check.asking(project.env)) == known


@pytest.mark.parametrize("command", ["true && pytest", "pytest a && pytest b", "make test", "./good.sh", "mocha"])
def test_only_one_call_of_a_known_runner_can_be_narrowed(project, command):
    assert runners.selecting(command, project.project, ["test_a.py"]) is None
