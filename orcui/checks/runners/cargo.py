"""`cargo test`: its text, since its JSON needs a nightly compiler."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from orcui.checks.runners.suite import CaseOutcome, Suite, TestRunner, Traces, numbers

_TARGET = re.compile(r" +Running (?:unittests \S+ \(.*/(?P<crate>\S+)-\w+\)|(?P<file>\S+) \(.*\))| +Doc-tests \S+")
_CASE = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok$|ignored)")
_DOC = re.compile(r"(\S+) - (.*?) ?\(line (\d+)\).*")
_ERROR_AT = re.compile(r" *--> (\S+?):\d+")
_PICKS_TARGETS = re.compile(
    r"--(?:lib|bins?|tests?|doc|examples?|bench|benches|package|manifest-path|all-targets)(?:=|$)|-p"
)


def _own_lines(lines: Sequence[str]) -> Iterator[str]:
    """Without nextest's part, which quotes the same harness."""
    inside = False
    for line in lines:
        inside = bool(re.match(r" +Starting \d+ tests? across", line)) or (inside and " Summary [" not in line)
        if not inside:
            yield line


def read(traces: Traces) -> list[Suite]:
    suites: list[Suite] = []
    target, new_call, is_open, listing = "", True, False, False
    cases: dict[str, CaseOutcome] = {}
    red_targets = 0
    for line in _own_lines(traces.lines):
        if re.match(r" +Finished ", line):
            new_call = True
        elif found := _TARGET.fullmatch(line):
            target = found["crate"] or found["file"] or ""
        elif re.fullmatch(r"running \d+ tests?", line):
            if new_call:
                suites.append(Suite(whole=True))
            suites[-1].whole = suites[-1].whole and not is_open
            cases, new_call, is_open, listing = {}, False, True, False
        elif is_open and line == "failures:":
            # The last such heading is followed by the names, and the first by what the tests printed.
            cases, listing = {name: outcome for name, outcome in cases.items() if outcome != "failed"}, True
        elif is_open and line.startswith("test result: "):
            count, part = numbers(line), Suite(_named(cases, target), whole=True)
            part.settle(count("passed"), count("failed"), count("ignored"))
            suites[-1].absorb(part)
            is_open, red_targets = False, red_targets + bool(count("failed"))
        elif is_open and listing and re.match(r"    \S", line):
            cases[line.strip()] = "failed"
        elif is_open and not listing and (found := _CASE.match(line)):
            cases[found[1]] = "passed" if found[2] == "ok" else "skipped"
    if unloaded := _uncompiled(traces):
        return [*suites, Suite(unloaded=unloaded)]
    if suites:
        stops = sum(bool(re.match(r"error: (?:doc)?test failed, to rerun", line)) for line in traces.lines)
        # A package's doctests come last, so a stop there leaves nothing out.
        went_on = traces.shows(r"error: (?:\d+ targets? failed|doctest failed, to rerun pass `--doc`)")
        suites[-1].whole = suites[-1].whole and not is_open and stops <= red_targets and (went_on or not red_targets)
    return suites


def _named(cases: dict[str, CaseOutcome], target: str) -> list[tuple[str, CaseOutcome]]:
    """A doctest is named without its line, which any edit above it moves."""
    named = []
    for name, outcome in cases.items():
        doc = _DOC.fullmatch(name)
        full = f"{doc[1]}::{doc[2]}[doc]" if doc else "::".join(filter(None, (target, name)))
        named.append((full, int(doc[3]) if doc else 0, outcome))
    return [(name, outcome) for name, _, outcome in sorted(named)]


def _uncompiled(traces: Traces) -> list[str]:
    if not traces.shows("error: could not compile "):
        return []
    pairs = zip(traces.lines, traces.lines[1:], strict=False)
    return [at[1] for line, after in pairs if line.startswith("error") and (at := _ERROR_AT.match(after))]


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    """Only a file directly in tests/ is a target of its own."""
    targets = [re.fullmatch(r"tests/([^/]+)\.rs", file) for file in files if file.endswith(".rs")]
    if not targets or not all(targets) or any(map(_PICKS_TARGETS.match, args)):
        return None
    return [*(f"--test {shlex.quote(found[1])}" for found in targets if found), *args]


RUNNER = TestRunner(r"cargo(?: \+\S+)? (?:test|t)", read, select)
