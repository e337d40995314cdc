"""What every runner's file gives."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

CaseOutcome = Literal["passed", "failed", "skipped"]


@dataclass
class Suite:
    """What one call of a runner did."""

    cases: list[tuple[str, CaseOutcome]] = field(default_factory=list)
    whole: bool = False  # it reached every test, and had nothing to complain of but the failed cases
    unloaded: list[str] = field(default_factory=list)  # files that did not import or compile
    more_passed: int = 0  # counted, but not named
    more_skipped: int = 0
    counted: bool = True  # whether its passes are known at all
    blind: bool = False  # its report would look the same had a fail-fast flag left tests out

    def count(self, outcome: CaseOutcome) -> int:
        more = {"passed": self.more_passed, "skipped": self.more_skipped}.get(outcome, 0)
        return more + sum(each == outcome for _, each in self.cases)

    def absorb(self, part: "Suite") -> None:
        self.cases += part.cases
        self.more_passed += part.more_passed
        self.more_skipped += part.more_skipped
        self.whole = self.whole and part.whole

    def settle(self, passed: int, failed: int, skipped: int) -> None:
        """Hold the names read from text against the runner's own sums."""
        self.more_passed += max(passed - self.count("passed"), 0)
        self.more_skipped += max(skipped - self.count("skipped"), 0)
        self.whole = self.whole and self.count("failed") >= failed


@dataclass(frozen=True)
class Traces:
    """What a run of a check left to read."""

    lines: Sequence[str]
    reports: Path  # the folder into which the hooks write
    folder: Path

    def written(self, runner: str) -> Iterator[Any]:
        """The reports of a runner's calls, oldest first. That of a call that died is empty."""
        for file in sorted(self.reports.glob(f"{runner}-*.json")):
            report = {}
            with suppress(ValueError):
                report = json.loads(file.read_bytes())
            yield report

    def relative(self, path: str | Path) -> str:
        return os.path.relpath(os.path.realpath(self.folder / path), self.folder.resolve())

    def shows(self, pattern: str) -> bool:
        return any(map(re.compile(pattern).match, self.lines))


@dataclass(frozen=True)
class TestRunner:
    call: str  # a pattern for the words that start it, after any wrapper such as `uv run`
    read: Callable[[Traces], list[Suite]]
    # Given the call's arguments as written, its folder and test files: new arguments, or None if it cannot select.
    select: Callable[[list[str], Path, Sequence[str]], list[str] | None] = lambda *_: None


def from_python_hook(report: Any, traces: Traces) -> Suite:
    paths = {path: path and traces.relative(path) for path in {case[0] for case in report.get("cases", ())}}
    cases = [(paths[path] + name, outcome) for path, name, outcome in report.get("cases", ())]
    return Suite(cases, report.get("whole", False), [traces.relative(path) for path in report.get("unloaded", ())])


def numbers(line: str) -> Callable[..., int]:
    """For a line such as "2 failed, 3 passed": a function that sums the counts of the given words."""
    pairs = re.findall(r"(\d+) ([a-z]+(?: [a-z]+)?)", line)
    return lambda *words: sum(int(number) for number, word in pairs if word.removesuffix(" in") in words)
