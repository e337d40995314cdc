"""`go test`: its verbose text. GOFLAGS cannot ask for JSON, since `go vet` and `go list` would heed that too."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from orcui.checks.runners.suite import CaseOutcome, Suite, TestRunner, Traces

_OUTCOMES: dict[str, CaseOutcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
# Not anchored: what a test prints need not end its line.
_VERDICT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_START = re.compile(r"=== RUN +(\S+)$")
_PACKAGE = re.compile(r"(ok  |FAIL|\?   )\t(\S+)(.*)")
_COMPILER = re.compile(r"(\S+\.go):\d+:\d+: ")
_TEST = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.M)


def flags(env: Mapping[str, str], reports: Path) -> str:
    """For GOFLAGS, which as a variable hides what `go env -w` saved."""
    own = env.get("GOFLAGS", "")
    home = Path(env.get("HOME", "/"))
    folders = (Path(env.get("XDG_CONFIG_HOME") or home / ".config"), home / "Library/Application Support")
    for file in [Path(env["GOENV"])] if env.get("GOENV") else [folder / "go/env" for folder in folders]:
        with suppress(OSError):
            own = own or "".join(re.findall(r"(?m)^GOFLAGS=(.*)", file.read_text(errors="replace")))
    if "failfast" in own:
        (reports / "failfast").touch()
    return f"-test.v {own}".strip()


def _plain(lines: Sequence[str]) -> Iterator[str]:
    """With the events of the check's own `-json` turned back into text, a package at a time."""
    packages: dict[str, str] = defaultdict(str)
    for line in lines:
        if line.startswith(('{"Time":', '{"ImportPath":')):
            with suppress(ValueError):
                event = json.loads(line)
                packages[event.get("Package", "")] += event.get("Output", "")
        else:
            yield line
    for text in packages.values():
        yield from text.splitlines()


def read(traces: Traces) -> list[Suite]:
    suite, packages, ended = Suite(whole=True, blind=True), 0, False
    started: set[str] = set()
    verdicts: dict[str, CaseOutcome] = {}
    faulty = []
    for line in _plain(traces.lines):
        if found := _VERDICT.search(line):
            if verdicts.get(found[2]) != "failed":  # -count runs it again
                verdicts[found[2]] = _OUTCOMES[found[1]]
        elif found := _START.search(line):
            started.add(found[1])
        elif found := _COMPILER.match(line):
            faulty.append(traces.relative(found[1]))
        elif line == "FAIL" or line.startswith(("panic: ", "fatal error: ")):
            ended = line == "FAIL"
        elif found := _PACKAGE.fullmatch(line):
            word, package, rest = found.groups()
            suite.cases += [(f"{package}::{test}", outcome) for test, outcome in verdicts.items()]
            if rest.endswith(("[build failed]", "[setup failed]")):
                suite.unloaded += faulty or [package]
            elif word == "FAIL":
                suite.whole = suite.whole and ended and "failed" in verdicts.values() and started <= set(verdicts)
            if word != "?   " and not started and "[no tests to run]" not in rest:
                suite.counted = False
            packages, ended, started, verdicts = packages + 1, False, set(), {}
    if suite.count("failed") and (traces.reports / "failfast").exists():
        suite.whole = False
    return [suite] if packages else []


def select(args: list[str], folder: Path, files: Sequence[str]) -> list[str] | None:
    patterns = [arg for arg in args if arg == "." or arg.startswith("./")]
    if not patterns or any(re.fullmatch(r"--?(?:run|args|C)(?:=.*)?", arg) for arg in args):
        return None
    chosen = [file for file in files if file.endswith("_test.go") and _is_reached(file, patterns, folder)]
    if not chosen or not all((folder / file).is_file() for file in chosen):
        return None
    tests = sorted({name for file in chosen for name in _TEST.findall((folder / file).read_text(errors="replace"))})
    packages = sorted({shlex.quote(f"./{PurePath(file).parent}") for file in chosen})
    return [*(arg for arg in args if arg not in patterns), "-run", shlex.quote(f"^({'|'.join(tests)})$"), *packages]


def _is_reached(file: str, patterns: list[str], folder: Path) -> bool:
    package = PurePath(file).parent
    for each in PurePath(file).parents[:-1]:
        if each.name == "testdata" or each.name.startswith(("_", ".")) or (folder / each / "go.mod").exists():
            return False
    return any(
        package.is_relative_to(pattern[:-3]) if pattern.endswith("/...") else package == PurePath(pattern)
        for pattern in patterns
    )


RUNNER = TestRunner("go test", read, select)
