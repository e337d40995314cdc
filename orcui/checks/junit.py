"""JUnit XML reports, from any runner."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from orcui.checks.output import EXCERPT_CHARS
from orcui.checks.runners.suite import Suite
from orcui.git.snapshots import stamp, walk
from orcui.model.text import clip


@dataclass(frozen=True)
class JunitReport:
    files: set[Path]
    suite: Suite
    details: str


def candidates(folder: Path, pattern: str | None, command: str) -> dict[Path, object]:
    """The files that may be reports, each with a stamp by which to tell that a run wrote it."""
    if pattern:
        files = [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)]
    else:
        files = [file for file in walk(folder) if file.suffix == ".xml"]
        files += (folder / name for name in re.findall(r"""[^\s='"]+\.xml\b""", command))
    return {file.resolve(): stamp(file) for file in files}


def read(files: list[Path]) -> JunitReport:
    reports, suite, details = set(), Suite(whole=True), []
    for file in sorted(files):
        try:
            root = ElementTree.parse(file).getroot()
        except (OSError, ElementTree.ParseError, ValueError, LookupError):
            continue
        if root.tag not in ("testsuites", "testsuite"):
            continue
        reports.add(file)
        for group in root.iter():
            for case in group.iterfind("testcase"):
                name = "::".join(filter(None, (case.get("classname") or group.get("name"), case.get("name"))))
                if faults := [child for child in case if child.tag in ("failure", "error")]:
                    suite.cases.append((name, "failed"))
                    details.append(f"{name}: {faults[0].get('message') or faults[0].text or 'failed'}")
                else:
                    suite.cases.append((name, "passed" if case.find("skipped") is None else "skipped"))
    return JunitReport(reports, suite, clip("\n".join(details), EXCERPT_CHARS))
