"""Go and Rust, each case both live and from a recording. ORCUI_RECORD=1 makes the live run write the recording."""

import os
import re
import shlex
from pathlib import Path

import pytest

from orcui.checks.runners import selecting
from tests.support.checks import slow, toolchain, tried
from tests.support.repository import write

RECORD = os.environ.get("ORCUI_RECORD")
RECORDINGS = Path(__file__).with_name("recordings")
GO_HEAD = 'package {}\nimport "testing"\n'
GO = {
    "go.mod": "module shop\ngo 1.21\n",
    "a/a_test.go": GO_HEAD.format("a")
    + """func TestOff(t *testing.T) { t.Skip() }
func TestTable(t *testing.T) {
    t.Run("one", func(t *testing.T) { print("no newline") })
    t.Run("two words", func(t *testing.T) { t.Error("boom") })
}
""",
    "b/b_test.go": GO_HEAD.format("b") + "func TestFine(t *testing.T) {}\n",
    "c/c.go": "package c\n",
}
GO_FAILED = ("shop/a::TestTable", "shop/a::TestTable/two_words")
GO_PASSED = {"shop/a::TestTable/one", "shop/b::TestFine"}
PANIC = {"b/b_test.go": GO_HEAD.format("b") + "func TestA(t *testing.T) { panic(1) }\nfunc TestB(t *testing.T) {}\n"}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """/// ```
/// shop::one();
/// ```
pub fn one() {}
#[test] fn broken() { println!("test quoted ... ok"); assert_eq!(1, 2) }
#[test] #[ignore = "slow"] fn off() {}
#[test] #[should_panic] fn panics() { panic!() }
""",
    "tests/api.rs": "#[test] fn fine() {}\n",
}
BROKEN = ("shop::broken",)
DOC = "src/lib.rs::one[doc]"
ABORT = {"tests/api.rs": "#[test] fn dies() { std::process::abort() }\n"}
JUNK = {"tests/api.rs": "#[test] fn fine() { gone() }\n"}

# The check, its own files, and then the outcome, the failures, the passes and whether it is complete.
CASES = {
    "go": ("go test ./...", {}, "failed", GO_FAILED, GO_PASSED, True),
    "go-json": ("go test -json ./...", {}, "failed", GO_FAILED, GO_PASSED, True),
    "go-failfast": ("go test -failfast ./a", {}, "failed", GO_FAILED, {"shop/a::TestTable/one"}, False),
    "go-panic": ("go test ./b", PANIC, "failed", ("shop/b::TestA",), set(), False),
    "go-build": ("go test ./b", {"b/c_test.go": "package b\nvar x = gone"}, "failed", ("b/c_test.go",), set(), False),
    "go-empty": ("go test ./c", {}, "no tests", (), set(), True),
    "cargo": ("cargo test", {}, "failed", BROKEN, {"shop::panics"}, False),
    "cargo-all": ("cargo test --no-fail-fast", {}, "failed", BROKEN, {"shop::panics", "tests/api.rs::fine", DOC}, True),
    "cargo-abort": ("cargo test --no-fail-fast", ABORT, "failed", BROKEN, {"shop::panics", DOC}, False),
    "cargo-build": ("cargo test", JUNK, "failed", ("tests/api.rs",), set(), False),
    "nextest": ("cargo nextest run -j1", {}, "failed", BROKEN, set(), False),
    "nextest-all": (
        "cargo nextest run --no-fail-fast",
        {},
        "failed",
        BROKEN,
        {"shop::panics", "shop::api::fine"},
        True,
    ),
    "nextest-empty": ("cargo nextest run nothing", {}, "no tests", (), set(), True),
}


def install(monkeypatch, pytestconfig, command):
    if command.startswith("go"):
        toolchain(monkeypatch, "go", "go/bin")
        monkeypatch.setenv("GOCACHE", str(pytestconfig.rootpath / ".pytest_cache" / "go"))
        return GO
    toolchain(monkeypatch, "cargo-nextest" if "nextest" in command else "cargo", "rust/bin")
    return RUST


def seen(trial):
    return trial.run.outcome, trial.run.failures, trial.passed, trial.run.complete


def replayed(inside, case, start="", **env):
    command = CASES[case][0]
    program = inside.root / "bin" / command.split()[0]
    recording = shlex.quote(str(RECORDINGS / f"{case}.txt"))
    write(program.parent, {program.name: f"#!/bin/sh\ntail -n +2 {recording}; exit $(head -1 {recording})\n"})
    return tried(inside, start + command, env={"PATH": f"{program.parent}:{inside.env['PATH']}", **env})


@pytest.mark.parametrize("case", CASES)
def test_a_recorded_run_is_read(inside, case):
    assert seen(replayed(inside, case)) == CASES[case][2:]


def test_go_told_by_a_variable_to_stop_early_is_not_complete(inside):
    assert not replayed(inside, "go", GOFLAGS="-failfast").run.complete
    assert not replayed(inside, "go", "GOFLAGS=-failfast ").run.complete


@pytest.mark.parametrize("case", slow(*CASES))
def test_a_live_run_is_read(inside, monkeypatch, pytestconfig, case):
    command, files, *expected = CASES[case]
    assert seen(tried(inside, command, install(monkeypatch, pytestconfig, command) | files)) == tuple(expected)
    if RECORD:
        text = Path(tried(inside, f"{command} > ../out 2>&1; echo $?; cat ../out").run.log).read_text()
        text = re.sub(r"/\S*/\.tools/", "/", text.replace(str(inside.project), "/shop"))
        (RECORDINGS / f"{case}.txt").write_text(text)


@pytest.mark.parametrize(
    ("command", "file", "passed"),
    slow(
        ("go test -count=1 ./...", "b/b_test.go", {"shop/b::TestFine"}),
        ("cargo test --offline -- --test-threads=1", "tests/api.rs", {"tests/api.rs::fine"}),
        ("cargo nextest run", "tests/api.rs", {"shop::api::fine"}),
    ),
)
def test_a_narrowed_check_runs_only_that_file(inside, monkeypatch, pytestconfig, command, file, passed):
    write(inside.project, install(monkeypatch, pytestconfig, command))
    assert seen(tried(inside, selecting(command, inside.project, [file]))) == ("passed", (), passed, True)


@pytest.mark.parametrize(
    ("command", "file"),
    [("go test ./a/...", "b/b_test.go"), ("cargo test --lib", "tests/api.rs"), ("cargo test", "src/lib.rs")],
)
def test_a_file_that_the_check_does_not_run_as_a_whole_cannot_be_selected(inside, command, file):
    write(inside.project, GO | RUST)
    assert selecting(command, inside.project, [file]) is None


def test_the_flags_that_go_has_saved_still_apply(inside):
    write(inside.home, {".config/go/env": "GOFLAGS=-tags=slow\n"})
    assert tried(inside, "echo $GOFLAGS; false").run.excerpt == "-test.v -tags=slow"
