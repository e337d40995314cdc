"""One run of a check, judged from its exit status, its runners' reports and its text."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from orcui.checks import output, reach, runners
from orcui.checks.runners.suite import CaseOutcome, Suite, Traces
from orcui.checks.steps import Step
from orcui.model.checks import CheckRun

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+")
_NPM_PLACEHOLDER = [["echo", "Error: no test specified"], ["exit", "1"]]


@dataclass(frozen=True)
class Trial:
    run: CheckRun
    passed: frozenset[str] = frozenset()  # may be fewer than `run.passed`, where a runner only counts them
    unloaded: tuple[str, ...] = ()  # files that did not import or compile; they are among the failures too
    flaky: tuple[str, ...] = ()  # seen both to pass and to fail, and so neither passed nor failures
    reports: set[Path] = field(default_factory=set)  # JUnit files that the check wrote


def judge(
    run: CheckRun,
    status: int,
    traces: Traces,
    junit: Suite,
    steps: Callable[[], list[Step]],
    mask: Callable[[str], str],
) -> Trial:
    """`run` comes with the outcome that its exit alone gives."""
    known = runners.read(traces)
    suites = [suite for _, suite in known]
    # A known runner's own JUnit file tells of the same tests again.
    by_junit = bool(junit.cases) and not _ran(suites) and not any(suite.unloaded for suite in suites)
    suites = [junit] if by_junit else suites
    names = _named(suites, traces.folder, mask)
    unloaded = tuple(sorted({file for suite in suites for file in suite.unloaded}))
    passed, failed, skipped = (sum(suite.count(each) for suite in suites) for each in ("passed", "failed", "skipped"))
    whole = all(suite.whole for suite in suites) and not unloaded
    counted = bool(suites) and all(suite.counted for suite in suites)
    if counted:
        run = replace(run, passed=passed, total=passed + failed, skipped=skipped)
    text = "\n".join(traces.lines)
    if (tally := output.tally(text)) and tally.total > passed + failed and (by_junit or not passed + failed):
        run = replace(run, passed=tally.passed, total=tally.total)
        whole = whole and failed >= tally.failed
    empty = counted and not unloaded and not run.total

    if run.outcome == "passed":
        run = replace(run, outcome="no tests" if empty else "passed", complete=whole and not failed)
    elif status in (126, 127) or (not run.total and not failed and not unloaded and output.could_not_run(text)):
        run = replace(run, outcome="unrunnable")
    else:
        failures = {*names["failed"], *unloaded} or _named([junit], traces.folder, mask)["failed"]
        run = replace(run, failures=tuple(sorted(failures)))
        if run.outcome == "failed" and 0 < status < 128 and whole:
            found = steps() if suites or "no test specified" in text else []
            if by_junit:
                ended = reach.ends_in_unknown_runner(run.command, traces.folder, found)
            else:
                ended = reach.ends_in_runner(found, known)
            # 5 is the status by which pytest and unittest say that they found nothing.
            gave_up = status == 5 and sum(map(bool, map(runners.call_in, found))) <= len(known)
            if (empty and (ended or gave_up)) or [step.words for step in found[-2:]] == _NPM_PLACEHOLDER:
                run = replace(run, outcome="no tests", complete=ended)
            else:
                hidden = any(suite.blind for suite in suites) and reach.stops_early(found)
                run = replace(run, complete=ended and failed > 0 and not hidden)
    return Trial(run, frozenset(names["passed"]), unloaded)


def _ran(suites: list[Suite]) -> int:
    return sum(suite.count("passed") + suite.count("failed") for suite in suites)


def _named(suites: list[Suite], folder: Path, mask: Callable[[str], str]) -> dict[CaseOutcome, list[str]]:
    """The same in any checkout. Tests that share a name are numbered, or an old failure would hide a new one."""
    names: dict[CaseOutcome, list[str]] = {"passed": [], "failed": [], "skipped": []}
    seen: Counter[str] = Counter()
    roots = sorted({str(root) for root in (folder, folder.resolve(), top_of(folder))}, key=len, reverse=True)
    here = re.compile("(?:" + "|".join(map(re.escape, roots)) + r")(?:/|(?![\w.-]))")
    for suite in suites:
        for name, outcome in suite.cases:
            name = mask(_ADDRESS.sub("0x", here.sub("", name)))
            seen[name] += 1
            names[outcome].append(name if seen[name] == 1 else f"{name}[#{seen[name]}]")
    return names


def top_of(folder: Path) -> Path:
    """The checkout that the folder is in, or else the folder."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
