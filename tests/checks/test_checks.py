import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from orcui.checks import output
from orcui.checks.running import Check, run_check
from orcui.model.settings import CheckSettings
from tests.support.checks import paths_in, tried
from tests.support.sandbox import until

# A runner with the tests a, b and c. Each run takes a line from the file `failing`, and fails the tests on it.
RUNNER = """
red=$(head -1 failing); tail -n +2 failing > rest; mv rest failing
{ echo '<testsuite name="s"><testcase name="off"><skipped/></testcase>'
  for name in a b c; do
    echo "<testcase name='$name'>"; echo "$red" | grep -q $name && echo '<failure message="boom"/>'; echo '</testcase>'
  done
  echo "</testsuite><!-- $$ -->"; } > report.xml
test -z "$red"
"""


def with_runner(sandbox, failing, command="sh run.sh", **options):
    return tried(sandbox, command, {"run.sh": RUNNER, "failing": failing}, **options)


def test_any_runners_junit_report_names_its_tests(inside):
    trial = with_runner(inside, "a b\n")
    run = trial.run
    assert (run.failures, trial.passed, run.complete) == (("s::a", "s::b"), {"s::c"}, True)
    assert (run.passed, run.total, run.skipped) == (1, 3, 1) and "s::a: boom" in run.excerpt
    assert trial.reports == {inside.project.resolve() / "report.xml"}


@pytest.mark.parametrize("command", ["sh run.sh && sh run.sh", "sh run.sh && ./integration-tests", "sh run.sh --bail"])
def test_a_junit_report_is_not_complete_where_tests_may_be_left(inside, command):
    run = with_runner(inside, "a\n", command).run
    assert (run.failures, run.complete) == (("s::a",), False)


def test_a_stale_report_names_nothing(inside):
    with_runner(inside, "a\n")
    run = tried(inside, "false", junit="*.xml").run
    assert (run.outcome, run.failures, run.total, run.complete) == ("failed", (), None, False)


@pytest.mark.parametrize(
    ("failing", "outcome", "failures", "flaky", "passed"),
    [
        ("a\n\n", "passed", (), ("s::a",), {"s::b", "s::c"}),
        ("a\nb\n", "passed", (), ("s::a", "s::b"), {"s::c"}),
        ("a b\na\n", "failed", ("s::a",), ("s::b",), {"s::c"}),
        ("a\na\n", "failed", ("s::a",), (), {"s::b", "s::c"}),
    ],
)
def test_a_test_seen_to_pass_and_to_fail_is_neither(inside, failing, outcome, failures, flaky, passed):
    trial = with_runner(inside, failing, again=True)
    assert (trial.run.outcome, trial.run.failures, trial.flaky, trial.passed) == (outcome, failures, flaky, passed)
    assert trial.run.flaky == bool(flaky)


def test_flaky_tests_do_not_excuse_a_step_that_never_ran(inside):
    run = with_runner(inside, "a\nb\n", "sh run.sh && ./integration-tests", again=True).run
    assert (run.outcome, run.failures, run.complete) == ("failed", (), False)


def test_a_test_whose_name_changes_each_time_is_not_flaky(inside):
    report = """echo "<testsuite><testcase name='t$$'><failure/></testcase></testsuite>" > r.xml; false"""
    assert tried(inside, report, again=True).run.outcome == "failed"


def test_tests_that_share_a_name_are_told_apart(inside):
    cases = "<testcase name='t'/><testcase name='t'><failure/></testcase>"
    trial = tried(inside, f'echo "<testsuite>{cases}</testsuite>" > r.xml; false')
    assert (trial.passed, trial.run.failures) == ({"t"}, ("t[#2]",))


@pytest.mark.parametrize(("again", "outcome"), [(True, "passed"), (False, "failed")])
def test_a_failure_is_run_once_more_unless_the_caller_declines(inside, again, outcome):
    run = tried(inside, "test -e ~/seen || { touch ~/seen; echo hiccup; exit 1; }", again=again).run
    assert (run.outcome, run.flaky) == (outcome, again) and "hiccup" in Path(run.log).read_text()


def test_a_timeout_is_not_tried_again(inside):
    run = tried(inside, "sleep 60", again=True, timeout=0.2).run
    assert (run.outcome, run.complete) == ("timeout", False) and "once more" not in Path(run.log).read_text()


@pytest.mark.parametrize("check", ["no-such-runner", "./run.sh", f"{sys.executable} -m no_such_runner", "if true"])
def test_a_check_that_cannot_run_is_no_failure(inside, check):
    run = with_runner(inside, "", check).run
    assert run.outcome == "unrunnable" and run.excerpt


def test_secrets_reach_the_check_but_not_its_private_log(inside):
    env = {"KEY": "dummy-key-123", "MODE": "test"}
    check = Check("echo $KEY $MODE; exit 1", env, CheckSettings(), paths_in(inside), Event())
    run = run_check(check, inside.project).run
    assert run.excerpt == "••• test" and "dummy" not in Path(run.log).read_text()
    assert Path(run.log).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("env", "seen"), [({}, "true"), ({"CI": "no"}, "no")])
def test_a_check_is_told_that_nobody_watches_unless_the_user_says_otherwise(inside, env, seen):
    assert tried(inside, "echo $CI; false", env=env).run.excerpt == seen


def test_an_edit_within_the_same_second_is_not_hidden_by_old_bytecode(inside):
    check = "touch -t 202001010000 price.py; python -c 'import price; exit(price.STATUS)'"
    assert tried(inside, check, {"price.py": "STATUS = 0"}).run.outcome == "passed"
    assert tried(inside, check, {"price.py": "STATUS = 1"}).run.outcome == "failed"


def test_the_projects_own_sitecustomize_still_loads(inside):
    files = {"own/sitecustomize.py": "import sys; sys.customized = True"}
    check = "PYTHONPATH=$PYTHONPATH:own python -c 'import sys; sys.customized'"
    assert tried(inside, check, files).run.outcome == "passed"


DAEMON = "python -c \"import subprocess; subprocess.Popen(['sleep', '987'], start_new_session=True)\""


def test_a_daemon_ends_with_its_check(inside):
    assert tried(inside, DAEMON).run.outcome == "passed"
    until(lambda: not inside.processes("sleep 987"), "the daemon ends")


@pytest.mark.slow
def test_a_daemon_ends_when_orcui_is_killed(inside):
    code = "import sys, threading; from orcui.host.run import run\n"
    code += "run(['sh', '-c', sys.argv[1]], timeout_s=300, cancel=threading.Event(), strays=True)"
    with subprocess.Popen([sys.executable, "-c", code, f"{DAEMON}; sleep 300"]) as orcui:
        try:
            until(lambda: inside.processes("sleep 987"), "the daemon starts")
        finally:
            orcui.kill()
    until(lambda: not inside.processes("sleep 987"), "the daemon ends")


@pytest.mark.parametrize(
    ("text", "passed", "total"),
    [
        ("  4 passing (9ms)\n  1 pending\n  2 failing", 4, 6),
        ("# tests 5\n# pass 4\n# fail 1", 4, 5),
        ("[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 2", 5, 7),
        ("10 examples, 2 failures, 1 pending", 7, 9),
        ("5 runs, 9 assertions, 1 failures, 1 errors, 0 skips", 3, 5),
        ("12 tests completed, 2 failed", 10, 12),
        ("Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4", 3, 4),
    ],
)
def test_other_runners_are_counted_but_never_complete(inside, text, passed, total):
    run = tried(inside, "cat said; false", {"said": text}).run
    assert (run.passed, run.total, run.complete) == (passed, total, False)


def test_the_excerpt_of_a_long_output_keeps_the_failure_in_its_middle():
    noise = "compiling module\n" * 5_000
    excerpt = output.excerpt(f"{noise}E   assert 1 == 2\n{noise}1 failed in 2s")
    assert "assert 1 == 2" in excerpt and excerpt.endswith("1 failed in 2s") and len(excerpt) < 400


def test_the_excerpt_leaves_out_the_tests_that_passed():
    passed = "PASSED test_shop.py::test_error\n" * 500
    assert output.excerpt(f"E   assert 0\n{passed}1 failed in 2s") == "E   assert 0\n1 failed in 2s"
