"""What a test runner's output says. The text has no escape codes."""

import re
from collections import Counter
from typing import NamedTuple

from orcui.model.text import clip

EXCERPT_CHARS = 4_000
_LINE_CHARS = 1_000


class Tally(NamedTuple):
    """Skipped tests are in neither count."""

    passed: int
    failed: int

    @property
    def total(self) -> int:
        return self.passed + self.failed


_PYTEST_END = (
    r"=* ?(?:\d+ [a-z ]+, )*\d+ (?:passed|failed|errors?|skipped|deselected|x\w+|warnings?|rerun).* in [\d.]+s.*"
)
# The first kind of line that occurs is summed, over all the suites that print one.
_SUMMARIES = [
    re.compile(pattern)
    for pattern in (
        _PYTEST_END,
        r"\s*Tests:? +\d+ (?:passed|failed|skipped|todo).*",  # Jest, Vitest
        r"test result: \w+\. \d+ passed.*",  # Cargo
        r"\s*\d+ (?:passing|failing)(?: \(.*\))?",  # Mocha
        r"[#ℹ] (?:pass|fail) +\d+",  # node --test, TAP
        r"(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+",  # Maven
        r"\d+ (?:examples?|runs|tests?)(?: completed)?, (?:\d+ assertions, )?\d+ fail.*",  # RSpec, Minitest, Gradle
        r"(?:Passed|Failed)! +- Failed: +\d+, Passed: +\d+.*",  # dotnet
        r"Ran \d+ tests? in [\d.]+s|(?:OK|FAILED) \((?:failures|errors|skipped|expected failures)=\d+.*\)",  # unittest
    )
]
_MEANINGS = {
    **dict.fromkeys(("passed", "passing", "pass", "xpassed"), "passed"),
    **dict.fromkeys(("failed", "failing", "fail", "failure", "failures", "error", "errors"), "failed"),
    **dict.fromkeys(("skipped", "skips", "pending"), "skipped"),
    **dict.fromkeys(("ran", "run", "runs", "example", "examples", "test", "tests"), "all"),
}
_NUMBER_FIRST = re.compile(r"(?P<number>\d+) (?P<word>[a-z]+)")
_WORD_FIRST = re.compile(r"(?P<word>(?:expected )?[A-Za-z]+)(?:: +|=| +)(?P<number>\d+)")
_GO_TEST = re.compile(r"--- (PASS|FAIL): ")
_PROGRESS = re.compile(r"(?:\S+\.py )?([.FEsxX]+) *\[ *\d+%\]")

_TEST_ID = r"(?P<id>[^\[]+?(?:\[.*?\])?)"
_LISTED = re.compile(rf"(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:\(.*?\)|\[.*?\])*) {_TEST_ID}(?: - .*)?")
_VERBOSE = re.compile(rf"{_TEST_ID} (?:FAILED|ERROR) *\[ *\d+%\]")
_VERBOSE_XDIST = re.compile(rf"\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) {_TEST_ID}")
_INCOMPLETE = re.compile(
    r"!+ .+ !+$|INTERNALERROR|(?:FAIL |ERROR: )(?:Required test coverage|Coverage failure)"
    r"|FAIL\s.*\[(?:build|setup) failed\]|\s*● Test suite failed to run|panic: "
)
_WRAPPER = re.compile(r"(?:FAILED|ERROR) |g?make(?:\[\d+\])?: |npm |error: Recipe |error Command failed|\s*ELIFECYCLE")
_COMPLAINT = re.compile(r"(?i)\berror\b|\b[1-9]\d* (?:errors|problems)\b|^Traceback|would reformat|:\d+:\d+: ")
_CANNOT_RUN = re.compile(
    r"\S*python[\d.]*: No module named|g?make: \*\*\* No (?:rule to make target [^,]*$|targets specified)"
    r"|g?make(?:\[\d+\])?: \*\*\* .*Error 12[67]$"
    r"|npm (?:ERR!|error) (?:[Mm]issing script|code ENOENT|could not determine)"
    r"|\S*(?:pytest|__main__\.py): error: unrecognized arguments|ModuleNotFoundError: No module named '_?pytest'"
    r"|error: (?:Failed to spawn|no such command|could not find `Cargo\.toml`)|Command not found: "
    r"|go: (?:cannot find main module|go\.mod file not found)|Could not locate Gemfile|bundler: command not found"
    r"|Cannot connect to the Docker daemon"
    r"|\S*sh: (?:-c: )?(?:line )?\d+: [Ss]yntax error|sh: \d+: (?:cannot|Can't) open"
)
_FAILING = re.compile(
    r"E  |>  |_{3,} .+ _{3,}$|\S+:\d+:|\s*(?:●|✕|✖|×|not ok|--- FAIL|\d+\) |Expected|Received|left:|right:)"
    r"|\s*\S+_test\.go:\d+:|.*(?:\b(?:FAIL(?:ED|URE)?|ERROR|error|panicked)\b|(?:Error|Exception)\b)"
)


def _lines(text: str) -> list[str]:
    return [line[:_LINE_CHARS].rstrip() for line in text.split("\n")]


def tally(text: str) -> Tally | None:
    lines = _lines(text)
    counts: Counter[str | None] = Counter()
    for summary in _SUMMARIES:
        for line in filter(summary.fullmatch, lines):
            for pair in list(_NUMBER_FIRST.finditer(line)) or _WORD_FIRST.finditer(line):
                counts[_MEANINGS.get(pair["word"].lower())] += int(pair["number"])
        if counts:
            passed = counts["all"] - counts["failed"] - counts["skipped"] if counts["all"] else counts["passed"]
            return Tally(max(passed, 0), counts["failed"])
    # `go test -v` and `pytest -qq` print no sum.
    if verdicts := [found[1] for line in lines if (found := _GO_TEST.match(line))]:
        return Tally(verdicts.count("PASS"), verdicts.count("FAIL")) if "=== RUN" in text else None
    marks = "".join(found[1] for line in lines if (found := _PROGRESS.fullmatch(line)))
    return Tally(marks.count("."), marks.count("F") + marks.count("E")) if "[100%]" in text and marks else None


def pytest_failures(text: str) -> list[str]:
    """A name for each failure and error, so a test may be there twice."""
    listed, verbose, in_summary = [], [], False
    for line in _lines(text):
        if line.startswith("==") or _SUMMARIES[0].fullmatch(line):
            in_summary = "short test summary info" in line
        elif in_summary and (found := _LISTED.fullmatch(line)):
            listed.append(found["id"])
        elif line.endswith("%]") or line.startswith("[gw"):
            verbose += [found["id"] for form in (_VERBOSE, _VERBOSE_XDIST) if (found := form.fullmatch(line))]
    return max(listed, verbose, key=len)


def only_tests_failed(text: str) -> bool:
    """Whether the tests ran to their end, and no later step complained."""
    lines = _lines(text)
    ends = [index for index, line in enumerate(lines) if _SUMMARIES[0].fullmatch(line)]
    later = lines[ends[-1] + 1 :] if ends else []
    complaint = any(_COMPLAINT.search(line) and not _WRAPPER.match(line) for line in later)
    return not complaint and not any(map(_INCOMPLETE.match, lines))


def could_not_run(text: str) -> bool:
    return any(map(_CANNOT_RUN.match, _lines(text)))


def excerpt(text: str) -> str:
    """All of a short output. Of a long one, the lines that tell of a failure, and the end."""
    lines = [line for line in _lines(text) if line]
    if sum(map(len, lines)) + len(lines) > EXCERPT_CHARS:
        lines = [clip(line, 300) for line in (*filter(_FAILING.match, lines[:-10]), *lines[-10:])]
    return clip("\n".join(lines), EXCERPT_CHARS)
