"""cargo-nextest: its text, since its JSON is experimental and its JUnit report needs a settings file."""

import re

from orcui.checks.runners import cargo
from orcui.checks.runners.suite import CaseOutcome, Suite, TestRunner, Traces, numbers

_CASE = re.compile(r" *(?:TRY \d+ )?(?P<word>[A-Z][A-Z +-]*?)(?: \d+/\d+)? \[ *[\d.]+s\] (?:\(.*?\) )?(\S+) (\S.*)")
_SUMMARY = re.compile(r" +Summary \[.*?\] (?P<part>\d+/)?\d+ tests? run: (?P<sums>.*)")


def read(traces: Traces) -> list[Suite]:
    suites: list[Suite] = []
    cases: dict[str, CaseOutcome] = {}
    is_open = False
    for line in traces.lines:
        if re.match(r" +Starting \d+ tests? across", line):
            suites.append(Suite())
            cases, is_open = {}, True
        elif is_open and (found := _SUMMARY.fullmatch(line)):
            count = numbers(found["sums"])
            suites[-1].cases, suites[-1].whole, is_open = list(cases.items()), not found["part"], False
            suites[-1].settle(count("passed"), count("failed", "timed out", "exec failed"), count("skipped"))
        elif is_open and (found := _CASE.fullmatch(line)) and found["word"] not in ("SLOW", "SETUP PASS"):
            cases[f"{found[2]}::{found[3]}"] = "passed" if found["word"] in ("PASS", "LEAK", "FLAKY") else "failed"
    return suites


RUNNER = TestRunner(r"cargo(?: \+\S+)? nextest (?:run|r)", read, cargo.select)
