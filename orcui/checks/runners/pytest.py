"""pytest: the report of our plugin, or its text where the check replaces PYTHONPATH or turns plugins off."""

import glob
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from orcui.checks.runners.suite import Suite, TestRunner, Traces, from_python_hook, numbers

_END = re.compile(
    r"=* ?(?:no tests ran|(?:\d+ [a-z ]+, )*\d+ (?:passed|failed|errors?|skipped|deselected|x\w+|warnings?|rerun))"
    r".* in [\d.]+s.*"
)
_ID = r"(?P<id>[^\[]+?(?:\[.*?\])?)"
_LISTED = re.compile(rf"(?P<word>PASSED|FAILED|ERROR|SUBFAIL(?:ED)?) ?(?P<sub>(?:\(.*?\) ?|\[.*?\] ?)*){_ID}(?: - .*)?")
_CUT_SHORT = re.compile(r"!+ .+ !+$|INTERNALERROR")
_COVERAGE = r"(?:FAIL |ERROR: )(?:Required test coverage|Coverage failure)"
_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


def options(command: str, keep_going: bool) -> str:
    """For PYTEST_ADDOPTS."""
    return "-rpsxXEf " * ("no:terminal" not in command) + "--continue-on-collection-errors " * keep_going


def read(traces: Traces) -> list[Suite]:
    suites = [from_python_hook(report, traces) for report in traces.written("pytest")] or _from_text(traces)
    for suite in suites:
        suite.whole = suite.whole and not traces.shows(_COVERAGE)
    return suites


def _from_text(traces: Traces) -> list[Suite]:
    suites, suite, listing = [], Suite(whole=True), False
    for line in traces.lines:
        if _END.fullmatch(line):
            count = numbers(line)
            failed = count("failed", "error", "errors") - len(suite.unloaded)
            suite.settle(count("passed", "xpassed"), failed, count("skipped", "xfailed"))
            # A test whose teardown or subtest failed is listed as passed too.
            red = {form for name, end in suite.cases if end == "failed" for form in (name, name.partition("[[")[0])}
            suite.cases = [(name, end) for name, end in suite.cases if end == "failed" or name not in red]
            suites.append(suite)
            suite, listing = Suite(whole=True), False
        elif line.startswith("=="):
            if listing := "short test summary info" in line:
                suite = Suite(whole=suite.whole)
        elif _CUT_SHORT.match(line):
            suite.whole = False
        elif listing and (found := _LISTED.fullmatch(line)):
            if "::" in found["id"]:
                name = found["id"] + (f"[{found['sub'].strip()}]" if found["sub"] else "")
                suite.cases.append((name, "passed" if found["word"] == "PASSED" else "failed"))
            elif found["word"] == "ERROR":
                suite.unloaded.append(found["id"])
    if suite.cases or suite.unloaded:  # -qq prints no sum
        suite.counted = suite.count("passed") > 0
        suite.whole = suite.whole and traces.shows(r".*\[100%\]$")
        suites.append(suite)
    return suites


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    """By `python_files`, since a file given as an argument would override `testpaths` and `--ignore`."""
    settings = "".join((folder / name).read_text(errors="replace") for name in _SETTINGS if (folder / name).is_file())
    is_test = r"(?!conftest\.|__init__\.).*\.py" if "python_files" in settings else r"test_.*\.py|.*_test\.py"
    files = [file for file in files if re.fullmatch(is_test, Path(file).name)]
    named = {arg.partition("::")[0] for arg in args if re.match(r"[^-].*\.py\b", arg)}
    if not files or named - set(files) or "--" in args:
        return None
    patterns = shlex.join(map(glob.escape, files))
    # A tox command that asks for coverage does not mean that the plugin is installed here.
    covered = re.search(r"--cov\b", " ".join([*args, *re.findall(r"addopts.*(?:\n[ \t\"'].*)*", settings)]))
    return [*args, "-o", shlex.quote(f"python_files={patterns}"), *["--cov-fail-under=0"] * bool(covered)]


RUNNER = TestRunner(r"py\.?test(?:-3)?", read, select)
