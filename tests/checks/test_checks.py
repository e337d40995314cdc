import sys
from pathlib import Path

import pytest

from tests.support.repository import TEAM, Repository, write

# A runner that fails for each line of failing.txt, and costs no interpreter.
RUNNER = """
{ echo '<testsuite><testcase name="fine"/><testcase name="off"><skipped/></testcase>'
  sed 's|.*|<testcase classname="c" name="&"><failure message="boom"/></testcase>|' failing.txt
  echo "</testsuite><!-- $$ -->"; } > report.xml
! test -s failing.txt
"""


@pytest.fixture
def repo(inside):
    return Repository(inside, {"run.sh": RUNNER, "failing.txt": "old\n", ".gitignore": ".env\ndeps/\n"})


def runs(repo):
    return len((repo.sandbox.home / "runs").read_text().split())


COUNTED = "echo x >> ~/runs; "


def test_a_tree_that_passed_is_never_checked_again_whatever_the_check_left(repo):
    check = COUNTED + "sh run.sh; echo $$ > last-run.txt; mkdir -p __pycache__; echo $$ > __pycache__/a.pyc"
    folder = repo.start(files={"failing.txt": "", "report.xml": "from the worker's own run"})
    first = repo.verify(folder, check, "HEAD")
    merged = repo.integrate(folder)
    again = repo.verify(folder, check, merged.base)
    assert first.changed == again.changed == ("failing.txt",)
    assert first.tree == again.tree == merged.tree and again.run.outcome == "passed" and runs(repo) == 1
    write(folder, {"more.txt": "m"})
    assert repo.verify(folder, check, merged.base).changed == ("failing.txt", "more.txt") and runs(repo) == 2


def test_source_that_the_check_formats_or_generates_is_still_work(repo):
    folder = repo.start(files={"data.json": "{ }"})
    repo.verify(folder, "echo {} > data.json; touch made.py", "HEAD")
    repo.finish(folder)
    assert {"data.json", "made.py"} <= set(repo.files(TEAM))


def test_a_failure_that_passes_the_second_time_is_a_flake(repo):
    run = repo.verify(repo.top, "test -e ~/seen || { touch ~/seen; echo hiccup; exit 1; }", "HEAD").run
    assert (run.outcome, run.flaky) == ("passed", True) and "hiccup" in Path(run.log).read_text()


def test_a_timeout_is_not_tried_again(repo):
    repo.settings.checks.timeout = 0.2
    run = repo.verify(repo.top, "sleep 60", "HEAD").run
    assert run.outcome == "timeout" and "once more" not in Path(run.log).read_text()


@pytest.mark.parametrize("check", ["no-such-runner", "./run.sh", f"{sys.executable} -m no_such_runner", "if true"])
def test_a_check_that_cannot_run_is_no_failure(repo, check):
    run = repo.verify(repo.top, check, "HEAD").run
    assert run.outcome == "unrunnable" and run.excerpt


def test_secrets_reach_the_check_but_not_its_private_log(repo):
    run = repo.verify(repo.top, "echo $KEY $MODE; exit 1", "HEAD", env={"KEY": "dummy-key-123", "MODE": "test"}).run
    assert run.excerpt == "••• test" and "dummy" not in Path(run.log).read_text()
    assert Path(run.log).stat().st_mode & 0o077 == 0


def test_outside_git_the_check_is_just_run(repo):
    folder = repo.sandbox.project
    assert repo.prepare(repo.top) and repo.verify(folder, "true", None).run.outcome == "passed"
    assert repo.verify(folder, None, None).run is None


def test_a_check_runs_in_the_workers_subfolder_and_is_remembered_for_it_alone(repo):
    repo.commit({"api/here": ""})
    assert repo.verify(repo.top / "api", "test -e here", "HEAD").run.outcome == "passed"
    assert repo.verify(repo.top, "test -e here", "HEAD").run.outcome == "failed"


def test_a_stale_report_names_nothing(repo):
    repo.sandbox.run("sh", "run.sh", cwd=repo.top, check=False)
    repo.settings.checks.junit = "*.xml"
    found = repo.verify(repo.top, "false", "HEAD")
    assert (found.run.failures, found.run.total, found.baseline) == ((), None, None)


def test_the_baseline_is_run_once_in_a_furnished_checkout(repo):
    write(repo.top, {".env": "A=1", ".worktreeinclude": ".env"})
    repo.settings.setup = "mkdir deps"
    folder = repo.start(files={"failing.txt": "old\nnew\n"})
    check = COUNTED + "test -f .env && test -d deps && sh run.sh"
    found = repo.verify(folder, check, "HEAD")
    assert (found.run.failures, found.run.passed, found.run.total) == (("c::new", "c::old"), 1, 3)
    assert "c::new: boom" in found.run.excerpt and found.baseline.failures == ("c::old",)
    assert repo.verify(folder, check, "HEAD").baseline == found.baseline and runs(repo) == 6
    assert len(repo.git("worktree", "list").splitlines()) == 2


def test_a_baseline_that_cannot_be_had_is_none(repo):
    folder = repo.start(files={"failing.txt": "new\n"})
    repo.settings.setup = "false"
    assert repo.verify(folder, "sh run.sh", "HEAD").baseline is None


def test_in_place_the_baseline_borrows_dependencies_and_tests_the_old_files(repo):
    write(repo.top, {"deps/lib": "", "failing.txt": "uncommitted\n"})
    base = repo.prepare(repo.top)
    write(repo.top, {"failing.txt": "new\n"})
    found = repo.verify(repo.top, f"cd '{repo.top}' && test -e deps/lib && sh run.sh", base)
    assert (found.run.failures, found.baseline.failures) == (("c::new",), ("c::uncommitted",))
    assert (repo.top / "deps/lib").exists()


@pytest.mark.slow
def test_an_editable_install_does_not_make_the_baseline_test_the_new_code(inside):
    tests = "from shop import PRICE\ndef test_price():\n    assert PRICE == 1\ndef test_old():\n    assert 0\n"
    repo = Repository(
        inside, {"src/shop/__init__.py": "PRICE = 1\n", "tests/test_shop.py": tests, ".gitignore": ".venv"}
    )
    inside.run(sys.executable, "-m", "venv", "--without-pip", ".venv", cwd=repo.top)
    (site,) = repo.top.glob(".venv/lib/*/site-packages")
    write(site, {"shop.pth": f"{repo.top}/src\n{Path(pytest.__file__).parents[1]}\n"})
    base = repo.prepare(repo.top)
    write(repo.top, {"src/shop/__init__.py": "PRICE = 22\n"})
    found = repo.verify(repo.top, ".venv/bin/python -m pytest", base, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert len(found.run.failures) == 2 and found.baseline.failures == ("tests/test_shop.py::test_old",)
    assert found.changed == ("src/shop/__init__.py",)
