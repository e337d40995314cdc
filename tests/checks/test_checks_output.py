from threading import Event

import pytest

from orcui.checks import output
from orcui.checks.running import Check, run_check
from orcui.model.settings import CheckSettings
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
NAMES = ("test_a.py::TestCart::test_total", "test_a.py::test_text[[x] y]", "test_a.py::test_text[a - b]")


def checked(sandbox, command, **files):
    write(sandbox.project, {"test_a.py": SUITE, **{f"{name}.py": text for name, text in files.items()}})
    check = Check(command, {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, CheckSettings(), sandbox.root / "checks", Event())
    return run_check(check, sandbox.project).run


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.mark.parametrize(
    "options",
    [
        "-q --color=yes",
        *slow("", "-v", "-qq", "-v -rN", "-rA", "-p xdist -n2", "-p xdist -n2 -v -rs", "--junitxml=r.xml"),
    ],
)
def test_pytests_failures_are_named_however_it_is_run(inside, options):
    run = checked(inside, f"pytest {options}")
    assert (run.failures, run.passed, run.total, run.flaky) == (NAMES, 1, 4, False)
    assert "[z] - z" in run.excerpt and "\x1b" not in run.excerpt


@pytest.mark.parametrize(
    "command",
    slow(
        "pytest -x",
        "pytest --maxfail=2 --junitxml=r.xml",
        "pytest -p xdist -n2 -x",
        "pytest -q -rN",
        "pytest; echo 'a.py:1: error: wrong type'; exit 1",
        "pytest -k fine && false",
    ),
)
def test_names_that_may_not_be_the_whole_story_are_withheld(inside, command):
    run = checked(inside, command)
    assert (run.outcome, run.failures) == ("failed", ())


@pytest.mark.slow
def test_a_collection_error_is_named_only_if_the_other_tests_still_ran(inside):
    stopped = checked(inside, "pytest", test_b="import missing")
    assert (stopped.outcome, stopped.failures) == ("failed", ()) and "missing" in stopped.excerpt
    assert checked(inside, "pytest --continue-on-collection-errors").failures == (*NAMES, "test_b.py")


@pytest.mark.parametrize(
    ("text", "passed", "total"),
    [
        ("=== 67 failed, 116 passed, 2 skipped, 1 warning in 61.02s (0:01:01) ===", 116, 183),
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 5 passed, 8 total", 5, 6),
        (" Test Files  1 failed (1)\n      Tests  2 failed | 7 passed (9)", 7, 9),
        ("test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: FAILED. 1 passed; 2 failed; 0 ignored", 4, 6),
        ("  4 passing (9ms)\n  1 pending\n  2 failing", 4, 6),
        ("# tests 5\n# pass 4\n# fail 1", 4, 5),
        ("[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 2", 5, 7),
        ("10 examples, 2 failures, 1 pending", 7, 9),
        ("5 runs, 9 assertions, 1 failures, 1 errors, 0 skips", 3, 5),
        ("12 tests completed, 2 failed", 10, 12),
        ("Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4", 3, 4),
        ("Ran 6 tests in 0.002s\n\nFAILED (failures=1, errors=1, skipped=1, expected failures=1)", 3, 5),
        ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)", 1, 2),
    ],
)
def test_progress_is_read_from_common_runners(text, passed, total):
    tally = output.tally(text)
    assert (tally.passed, tally.total) == (passed, total)


def test_the_excerpt_of_a_long_output_keeps_the_failure_in_its_middle():
    noise = "compiling module\n" * 5_000
    excerpt = output.excerpt(f"{noise}E   assert 1 == 2\n{noise}1 failed in 2s")
    assert "assert 1 == 2" in excerpt and excerpt.endswith("1 failed in 2s") and len(excerpt) < 400
