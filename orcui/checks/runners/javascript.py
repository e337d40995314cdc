"""What Jest and Vitest share: the form of their JSON report, and arguments that filter files."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from orcui.checks.runners.suite import CaseOutcome, Suite, Traces

_OUTCOMES: dict[str, CaseOutcome] = {"passed": "passed", "failed": "failed"}
_SWITCH = re.compile(
    r"--(?:no-.*|.*=.*|ci|run|globals|coverage|verbose|silent|runInBand|forceExit|passWithNoTests|detectOpenHandles)|-i"
)
_SOURCE = re.compile(r".*\.[cm]?[jt]sx?")


def is_used(command: str, folder: Path) -> bool:
    packages = (file for depth in range(3) for file in folder.glob("*/" * depth + "package.json"))
    texts = (
        file.read_text(errors="replace") for file in packages if file.is_file() and "node_modules" not in file.parts
    )
    return any("jest" in text or "vitest" in text for text in (command, *texts))


def from_json(report: Any, traces: Traces) -> Suite:
    suite = Suite(whole=not report.get("wasInterrupted"))
    for result in sorted(report["testResults"], key=lambda result: result["name"]):
        file = traces.relative(result["name"])
        cases = [
            (f"{file}::" + " > ".join(filter(None, [*each["ancestorTitles"], each["title"]])), each["status"])
            for each in result["assertionResults"]
        ]
        suite.cases += [(name, _OUTCOMES.get(status, "skipped")) for name, status in cases]
        if result["status"] == "failed" and not cases:
            suite.unloaded.append(file)
        elif result["status"] == "failed" and all(status != "failed" for _, status in cases):
            suite.whole = False
    return suite


def reported(runner: str, traces: Traces, from_text: Callable[[Traces], list[Suite]]) -> list[Suite]:
    reports = list(traces.written(runner))
    if reports and all(reports):
        return [from_json(report, traces) for report in reports]
    suites = from_text(traces)
    return suites + [Suite(counted=False) for _ in reports[len(suites) :]]


def narrowed(
    args: list[str], files: Sequence[str], matches: Callable[[str, str], object]
) -> tuple[list[str], list[str]]:
    """The options but for coverage, whose thresholds a part cannot meet, and the files that the filters let through."""
    options: list[str] = []
    filters, is_value = [], False
    for arg in args:
        if arg.startswith("-") or is_value:
            options.append(arg)
        else:
            filters.append(arg.strip("'\"").removeprefix("./"))
        is_value = arg.startswith("-") and not _SWITCH.fullmatch(arg)
    chosen = [file for file in files if not filters or any(matches(each, file) for each in filters)]
    return [each for each in options if each != "--coverage"], list(filter(_SOURCE.fullmatch, chosen))
