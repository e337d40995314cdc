import json

import pytest

from orcui.checks.runners import selecting
from tests.support.checks import toolchain, tried
from tests.support.repository import write

pytestmark = pytest.mark.slow

SUITE = """
describe("cart", () => { test("fine", () => {}); test("broken", () => expect(1).toBe(2)); test.skip("off", () => {}) });
"""
GREEN = 'test("b", () => {});'
BOTH = pytest.mark.parametrize("runner", ["jest", "vitest --globals"])


@pytest.fixture(autouse=True)
def _installed(inside, monkeypatch):
    for program in ("jest", "vitest"):
        toolchain(monkeypatch, program, "js/node_modules/.bin")
    monkeypatch.setenv("npm_config_update_notifier", "false")


def package(script, **more):
    return {"package.json": json.dumps({"scripts": {"test": script}, **more})}


@BOTH
@pytest.mark.parametrize(("start", "passed"), [("true && ", {"a.test.js::cart > fine"}), ("NODE_OPTIONS= ", set())])
def test_tests_are_named_behind_npm_and_only_the_failures_without_the_hook(inside, runner, start, passed):
    trial = tried(inside, "npm test", package(start + runner) | {"a.test.js": SUITE})
    run = trial.run
    assert (run.failures, trial.passed, run.complete) == (("a.test.js::cart > broken",), passed, True)
    assert (run.passed, run.total, run.skipped) == (1, 2, 1) and "broken" in run.excerpt


@BOTH
def test_a_file_that_does_not_load_is_reported(inside, runner):
    trial = tried(inside, runner, package(runner) | {"a.test.js": SUITE, "b.test.js": 'require("./gone")'})
    assert (trial.unloaded, trial.run.complete) == (("b.test.js",), False)


@pytest.mark.parametrize(
    ("runner", "files"),
    [
        ("jest --bail -i", {"b.test.js": SUITE}),
        (
            "jest --coverage",
            package("", jest={"collectCoverageFrom": ["c.js"], "coverageThreshold": {"global": {"lines": 90}}})
            | {"c.js": "exports.c = 1;"},
        ),
        ("vitest --globals --bail 1", {}),
        ("vitest --globals", {"vitest.config.mjs": "export default { test: { bail: 1 } }"}),
        ("vitest --globals", {"b.test.js": 'test("b", () => { Promise.reject(Error("late")) })'}),
    ],
)
def test_a_run_that_stopped_or_failed_otherwise_is_not_complete(inside, runner, files):
    run = tried(inside, runner, package(runner) | {"a.test.js": SUITE} | files).run
    assert (run.outcome, run.complete) == ("failed", False) and run.failures


def test_a_report_that_vitests_settings_ask_for_is_still_written(inside):
    settings = "export default { test: { globals: true, reporters: ['default', 'junit'], outputFile: 'r.xml' } }"
    trial = tried(inside, "vitest", {"vitest.config.mjs": settings, "a.test.js": SUITE})
    assert ([file.name for file in trial.reports], len(trial.run.failures), trial.run.complete) == (["r.xml"], 1, True)


@pytest.mark.parametrize("script", ["jest", "vitest --passWithNoTests", 'echo "Error: no test specified" && exit 1'])
def test_a_new_package_has_no_tests(inside, script):
    assert tried(inside, "npm test", package(script)).run.outcome == "no tests"


@BOTH
def test_narrowing_a_script_keeps_its_own_paths(inside, runner):
    files = ["unit/b c.test.js", "integ/d.test.js"]
    write(inside.project, package(f"{runner} --no-cache unit/") | dict.fromkeys([*files, "unit/e.test.js"], GREEN))
    assert tried(inside, selecting("npm test", inside.project, files)).passed == {"unit/b c.test.js::b"}
