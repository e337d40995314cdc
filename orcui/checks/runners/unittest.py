"""unittest: the report of our hook, or its text where the check replaces PYTHONPATH."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from orcui.checks.runners.suite import Suite, TestRunner, Traces, from_python_hook

_FAULT = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?P<test>\w+) \((?P<owner>[\w.]+)\)(?: (?P<sub>.+))?")
_RAN = re.compile(r"Ran (\d+) tests? in [\d.]+s")


def read(traces: Traces) -> list[Suite]:
    if reports := list(traces.written("unittest")):
        return [from_python_hook(report, traces) for report in reports]
    # Under another runner, such text is what a test printed.
    return [] if any(traces.reports.glob("*.json")) else _from_text(traces)


def _from_text(traces: Traces) -> list[Suite]:
    suites, suite = [], Suite(whole=True, blind=True)
    for index, line in enumerate(traces.lines):
        if (fault := _FAULT.fullmatch(line)) and traces.lines[index - 1].startswith("====="):
            owner = fault["owner"].removesuffix(f".{fault['test']}")
            if "._FailedTest" in owner:
                suite.unloaded.append(fault["test"])
            else:
                suite.cases.append(
                    (f"{owner}::{fault['test']}" + (f"[{fault['sub']}]" if fault["sub"] else ""), "failed")
                )
                suite.whole = suite.whole and not fault["test"].startswith(("setUp", "tearDown"))
        elif ran := _RAN.fullmatch(line):
            sums = re.findall(r"(\w[\w ]*)=(\d+)", "".join(traces.lines[index + 1 : index + 3]))
            skipped = sum(int(count) for word, count in sums if word in ("skipped", "expected failures"))
            failed = sum(int(count) for _, count in sums) - skipped - len(suite.unloaded)
            red = len({name.partition("[")[0] for name, _ in suite.cases}) + len(suite.unloaded)
            suite.settle(int(ran[1]) - red - skipped, failed, skipped)
            suites.append(suite)
            suite = Suite(whole=True, blind=True)
    return suites


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    """By `-k`, which leaves discovery as the check has it."""
    modules = [Path(file).stem for file in files if file.endswith(".py")]
    if not modules or any(arg.startswith("-k") for arg in args):
        return None
    return [*args, *(f"-k {shlex.quote(f'{lead}{module}.*')}" for module in modules for lead in ("", "*."))]


RUNNER = TestRunner("unittest", read, select)
