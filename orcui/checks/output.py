"""What can be read from any check's output, whatever its runner. The text has no escape codes."""

import re
from collections import Counter
from typing import NamedTuple

from orcui.model.text import clip

EXCERPT_CHARS = 4_000
_LINE_CHARS = 1_000


class TestCount(NamedTuple):
    """Skipped tests are in neither count."""

    passed: int
    failed: int

    @property
    def total(self) -> int:
        return self.passed + self.failed


# The first kind of line that occurs is summed, over all the suites that print one.
_SUMMARIES = [
    re.compile(pattern)
    for pattern in (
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


def lines_of(text: str) -> list[str]:
    return [line[:_LINE_CHARS].rstrip() for line in text.split("\n")]


def tally(text: str) -> TestCount | None:
    lines = lines_of(text)
    counts: Counter[str | None] = Counter()
    for summary in _SUMMARIES:
        for line in filter(summary.fullmatch, lines):
            for pair in list(_NUMBER_FIRST.finditer(line)) or _WORD_FIRST.finditer(line):
                counts[_MEANINGS.get(pair["word"].lower())] += int(pair["number"])
        if counts:
            passed = counts["all"] - counts["failed"] - counts["skipped"] if counts["all"] else counts["passed"]
            return TestCount(max(passed, 0), counts["failed"])
    return None


def could_not_run(text: str) -> bool:
    return any(map(_CANNOT_RUN.match, lines_of(text)))


def excerpt(text: str) -> str:
    """All of a short output. Of a long one, the lines that tell of a failure, and the end."""
    # orcui has pytest list the tests that pass, and they would crowd out the end.
    lines = [line for line in lines_of(text) if line and not line.startswith("PASSED ")]
    if sum(map(len, lines)) + len(lines) > EXCERPT_CHARS:
        lines = [clip(line, 300) for line in (*filter(_FAILING.match, lines[:-10]), *lines[-10:])]
    return clip("\n".join(lines), EXCERPT_CHARS)
