import pytest

from orcui.checks.runners import selecting
from tests.support.checks import slow, tried
from tests.support.repository import write

SUITE = """
import pytest
def test_fine(): pass
@pytest.mark.skip
def test_off(): pass
@pytest.mark.parametrize("text", ["a - b", "[x] y"])
def test_text(text):
    print("FAILED test_other.py::test_quoted - in captured output")
    assert text == "[z] - z"
class TestCart:
    def test_total(self, no_such_fixture): pass
"""
FILES = {"test_a.py": SUITE}
NAMES = ("test_a.py::TestCart::test_total", "test_a.py::test_text[[x] y]", "test_a.py::test_text[a - b]")
GREEN = "def test_b(): pass\n"


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q --color=yes",
        *slow(
            "python -m pytest -qq -rN",
            "pytest -n2",
            "pytest -p no:junitxml -p no:cacheprovider",
            "pytest --maxfail=3",
            "PYTHONPATH=. pytest -v",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q",
        ),
    ],
)
def test_pytests_tests_are_named_however_it_is_run(inside, command):
    trial = tried(inside, command, FILES)
    run = trial.run
    assert (run.failures, trial.passed, run.complete) == (NAMES, {"test_a.py::test_fine"}, True)
    assert (run.passed, run.total, run.skipped) == (1, 4, 1) and "[z] - z" in run.excerpt and "\x1b" not in run.excerpt


@pytest.mark.slow
def test_the_users_own_options_and_report_still_work(inside):
    trial = tried(inside, "pytest", FILES, env={"PYTEST_ADDOPTS": "-k 'not text' --junitxml=r.xml"}, junit="r.xml")
    assert (trial.run.failures, trial.run.total, trial.run.complete) == (NAMES[:1], 2, True)
    assert [file.name for file in trial.reports] == ["r.xml"]


@pytest.mark.parametrize(
    ("command", "files"),
    slow(
        ("pytest -x", {}),
        ("PYTHONPATH=. pytest -x", {}),
        ("pytest", {"pytest.ini": "[pytest]\naddopts = --maxfail=2"}),
        ("pytest", {"test_b.py": "import os\ndef test_b(): os._exit(1)"}),
        ("pytest", {"conftest.py": "def pytest_sessionfinish(session): session.testsfailed += 1"}),
    ),
)
def test_a_pytest_run_that_stopped_or_failed_otherwise_is_not_complete(inside, command, files):
    run = tried(inside, command, FILES | files).run
    assert (run.outcome, run.complete) == ("failed", False)


@pytest.mark.slow
def test_pytest_goes_past_a_file_that_does_not_load_only_on_request(inside):
    stopped = tried(inside, "pytest", FILES | {"test_b.py": "import missing"})
    assert (stopped.run.failures, stopped.passed, stopped.run.complete) == (("test_b.py",), set(), False)
    trial = tried(inside, "pytest", keep_going=True)
    assert (trial.run.failures, trial.unloaded, trial.run.complete) == ((*NAMES, "test_b.py"), ("test_b.py",), False)


@pytest.mark.slow
def test_each_call_is_read_but_not_one_that_a_test_makes(inside):
    nested = "import subprocess\ndef test_c(): assert subprocess.call(['pytest', '../test_a.py']) == 1"
    trial = tried(inside, "pytest b && cd c && pytest", FILES | {"b/test_b.py": GREEN, "c/test_c.py": nested})
    assert (trial.passed, trial.run.total) == ({"b/test_b.py::test_b", "c/test_c.py::test_c"}, 2)


@pytest.mark.slow
def test_a_name_is_the_same_in_any_checkout(inside):
    text = "import pytest\n@pytest.mark.parametrize('x', [__file__, repr(object())])\ndef test_a(x): assert 0"
    one, two = (tried(inside, "pytest", {"test_a.py": text}, folder=inside.root / name) for name in ("one", "t wo"))
    assert one.run.failures == two.run.failures and len(one.run.failures) == 2


@pytest.mark.parametrize("command", ["python -m unittest", *slow("pytest", "pytest test_off.py")])
def test_a_project_in_which_no_test_runs_has_no_tests(inside, command):
    files = {"test_off.py": "import pytest\n@pytest.mark.skip\ndef test_a(): pass"} if "off" in command else {}
    assert tried(inside, command, files).run.outcome == "no tests"


@pytest.mark.slow
def test_narrowing_pytest_keeps_the_checks_own_paths_and_options(inside):
    files = ["unit/test_b.py", "unit/old/test_c.py", "integ/test_d.py", "unit/conftest.py"]
    write(inside.project, dict.fromkeys([*files, "unit/test_e.py"], GREEN))
    command = selecting("pytest unit --ignore unit/old", inside.project, files)
    assert tried(inside, command).passed == {"unit/test_b.py::test_b"}


def test_subtests_that_share_a_name_in_pytests_text_stay_apart(inside):
    lines = ["== short test summary info ==", "PASSED t.py::test_a", *["SUBFAILED[bool] t.py::test_a - no"] * 2]
    trial = tried(inside, "cat said; false", {"said": "\n".join([*lines, "2 failed, 1 passed in 0.1s"])})
    assert (trial.run.failures, trial.passed) == (("t.py::test_a[[bool]]", "t.py::test_a[[bool]][#2]"), set())


CASES = """
import unittest
class Cart(unittest.TestCase):
    def test_fine(self): pass
    @unittest.skip("later")
    def test_off(self): pass
    def test_each(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertEqual(n, 0)
"""


def test_unittests_subtests_have_names_of_their_own(inside):
    trial = tried(inside, "python -m unittest", {"test_a.py": CASES})
    assert trial.run.failures == ("test_a.py::Cart::test_each[(n=1)]", "test_a.py::Cart::test_each[(n=2)]")
    assert trial.passed == {"test_a.py::Cart::test_fine", "test_a.py::Cart::test_each[(n=0)]"}
    assert (trial.run.skipped, trial.run.complete) == (1, True)


def test_unittests_failures_are_read_from_its_text_where_the_hook_cannot_load(inside):
    run = tried(inside, "PYTHONPATH=. python -m unittest", {"test_a.py": CASES}).run
    assert run.failures == ("test_a.Cart::test_each[(n=1)]", "test_a.Cart::test_each[(n=2)]")
    assert (run.passed, run.skipped, run.complete) == (1, 1, True)


@pytest.mark.parametrize("start", ["", *slow("PYTHONPATH=. ")])
@pytest.mark.parametrize(
    ("options", "more"), [("-f", ""), ("", "import missing"), ("", "    @classmethod\n    def setUpClass(cls): 1 / 0")]
)
def test_a_unittest_run_that_left_tests_out_is_not_complete(inside, start, options, more):
    run = tried(inside, f"{start}python -m unittest {options}", {"test_a.py": CASES + more}).run
    assert (run.outcome, run.complete) == ("failed", False) and run.failures


def test_narrowing_unittest_keeps_its_discovery(inside):
    write(inside.project, {"tests/test_a.py": CASES, "tests/test_ab.py": CASES})
    command = selecting("python -m unittest discover -s tests", inside.project, ["tests/test_a.py"])
    assert {name.partition("::")[0] for name in tried(inside, command).passed} == {"tests/test_a.py"}
