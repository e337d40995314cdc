"""Jest: its JSON report, or its text where the check replaces NODE_OPTIONS or asks for that report itself."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from orcui.checks.runners import javascript
from orcui.checks.runners.suite import Suite, TestRunner, Traces, numbers

_FILE = re.compile(r" ?(?:PASS|FAIL) +(?:.* )?(\S+\.\w+)(?: \(.*\))?")
_HEADING = re.compile(r"  ● (?!Console$)(.+)")
_OTHER_FAULT = r"Jest: .*(?:threshold|Coverage data)|  ● Test suite failed to run|.* Cannot log after tests are done"


def read(traces: Traces) -> list[Suite]:
    suites = javascript.reported("jest", traces, _from_text)
    for suite in suites:
        suite.whole = suite.whole and not traces.shows(_OTHER_FAULT)
    return suites


def _from_text(traces: Traces) -> list[Suite]:
    suites, suite, file, repeating = [], Suite(), "", False
    for line in traces.lines:
        if found := _FILE.fullmatch(line):
            file = traces.relative(found[1])
        elif line == "Summary of all failing tests":
            repeating = True
        elif (found := _HEADING.fullmatch(line)) and file and not repeating:
            if found[1] == "Test suite failed to run":
                suite.unloaded.append(file)
            elif (case := (f"{file}::{found[1].replace(' › ', ' > ')}", "failed")) not in suite.cases:
                suite.cases.append((case[0], "failed"))
        elif line.startswith("Test Suites: "):
            part = re.search(r"(\d+) of (\d+) total", line)
            suite.whole = not part or int(part[1]) + numbers(line)("skipped") >= int(part[2])
        elif re.match(r"Tests: +\d.* total$", line):
            count = numbers(line)
            suite.settle(count("passed"), count("failed"), count("skipped", "todo"))
            suites.append(suite)
            suite, file, repeating = Suite(), "", False
        elif line.startswith("No tests found, exiting with code"):
            suites.append(Suite(whole=True))
    return suites


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    if any(arg.startswith(("--testPathPattern", "--runTestsByPath", "--findRelated", "--shard")) for arg in args):
        return None
    try:
        options, chosen = javascript.narrowed(args, files, lambda pattern, file: re.search(pattern, f"/{file}", re.I))
    except re.error:
        return None
    # The files come first, since an option that takes a list would swallow them.
    return [*(shlex.quote(f"/{re.escape(file)}$") for file in chosen), *options, "--coverage=false"] if chosen else None


RUNNER = TestRunner(r"jest(?:\.js)?", read, select)
