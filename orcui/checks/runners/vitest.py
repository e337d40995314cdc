"""Vitest: its JSON report, or its text where the check replaces NODE_OPTIONS or has reports of its own written."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from orcui.checks.runners import javascript
from orcui.checks.runners.suite import Suite, TestRunner, Traces, numbers

_FAULT = re.compile(r" FAIL  (?:\|.*?\| | \S+  )?(?P<file>\S+)(?: > (?P<test>.+)| \[ .* \])")
_OTHER_FAULT = r"⎯+ (?:Failed Suites|Unhandled Errors?|Startup Error)|ERROR: Coverage for| +Errors  \d+ error"


def read(traces: Traces) -> list[Suite]:
    suites = javascript.reported("vitest", traces, _from_text)
    for suite in suites:
        # It reports the tests that `bail` left out as skipped.
        suite.blind = True
        bailed = suite.count("failed") and (traces.reports / "bail").exists()
        suite.whole = suite.whole and not bailed and not traces.shows(_OTHER_FAULT)
    return suites


def _from_text(traces: Traces) -> list[Suite]:
    suites, suite = [], Suite(whole=True)
    for line in traces.lines:
        if fault := _FAULT.fullmatch(line):
            if fault["test"]:
                suite.cases.append((f"{fault['file']}::{fault['test']}", "failed"))
            else:
                suite.unloaded.append(fault["file"])
        elif re.fullmatch(r" +Tests  (?:\d.*\(\d+\)|no tests)", line):
            count = numbers(line)
            suite.settle(count("passed"), count("failed"), count("skipped", "todo"))
            suites.append(suite)
            suite = Suite(whole=True)
        elif line.startswith("No test files found, exiting with code"):
            suites.append(Suite(whole=True))
    return suites


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    if args[:1] in (["related"], ["bench"], ["list"]) or any(arg.startswith(("--shard", "--changed")) for arg in args):
        return None
    args = args[1:] if args[:1] in (["run"], ["watch"]) else args
    options, chosen = javascript.narrowed(args, files, lambda part, file: part.lower() in file.lower())
    return ["run", *map(shlex.quote, chosen), *options, "--coverage.enabled=false"] if chosen else None


RUNNER = TestRunner(r"vitest(?:\.mjs)?", read, select)
