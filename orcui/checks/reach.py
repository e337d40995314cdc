"""Whether a red check got to its end, so that its tests alone can have made it red."""

import re
from collections import Counter
from pathlib import Path

from orcui.checks import runners
from orcui.checks.runners.suite import Suite, TestRunner
from orcui.checks.steps import SHELLS, Step, split

_SILENT = {"echo", "printf", "tee"}
_STOPS_EARLY = re.compile(
    r"--bail(?![= ](?:0|false))\b|(?<![\w-])--?(?:test\.)?fail-?fast(?!=false)\b|unittest .*-\w*f\b"
)
_TESTS = re.compile(r"(?:\S*[\W_])?(?:\w*tests?|r?specs?|check|verify|mocha|phpunit|tox|nox)(?:[\W_]\S*)?")


def _deciding(steps: list[Step]) -> list[Step]:
    """Without the last ones that only print, or only hand on a failure."""
    steps = list(steps)
    while steps and (steps[-1].program in _SILENT or (steps[-1].program, steps[-1].after) == ("exit", "||")):
        steps.pop()
    return steps


def stops_early(steps: list[Step]) -> bool:
    return any(_STOPS_EARLY.search(" ".join(step.raw)) for step in steps)


def ends_in_runner(steps: list[Step], suites: list[tuple[TestRunner, Suite]]) -> bool:
    """Its last step is a known runner's call, and each such call left a report."""
    calls = [runners.call_in(step) for step in _deciding(steps)]
    if not calls or not (last := calls[-1]):
        return False
    if Counter(call.runner for call in calls if call) != Counter(runner for runner, _ in suites):
        return False
    final = [suite for runner, suite in suites if runner is last.runner][-1]
    return bool(final.count("failed")) or not final.count("passed")


def ends_in_unknown_runner(command: str, folder: Path, steps: list[Step]) -> bool:
    """For a JUnit report, which does not say who wrote it: no step but the last can be taken for a run of tests."""
    written = list(split(command, folder))
    if any(step.program in SHELLS or "/" in "".join(step.words[:1]) for step in _deciding(written)[:-1]):
        return False
    return not stops_early(written + steps) and not _tests_before_the_end(steps)


def _tests_before_the_end(steps: list[Step]) -> bool:
    steps = _deciding(steps)
    earlier = [step for step in steps[:-1] if step.program not in (*_SILENT, "test", "[", "cd", "mkdir", "rm")]
    if any(runners.call_in(step) or step.program == steps[-1].program for step in earlier):
        return True
    return any(_TESTS.fullmatch(word) for step in earlier for word in step.words)
