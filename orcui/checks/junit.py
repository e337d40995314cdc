"""JUnit XML reports, from any runner."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from orcui.checks.output import EXCERPT_CHARS, Tally
from orcui.git.snapshots import stamp, walk
from orcui.model.text import clip


@dataclass(frozen=True)
class Report:
    files: set[Path]
    tally: Tally
    failures: list[str]
    details: str


def candidates(folder: Path, pattern: str | None, command: str) -> dict[Path, object]:
    """The files that may be reports, each with a stamp by which to tell that a run wrote it."""
    if pattern:
        files = [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)]
    else:
        files = [file for file in walk(folder) if file.suffix == ".xml"]
        files += (folder / name for name in re.findall(r"""[^\s='"]+\.xml\b""", command))
    return {file.resolve(): stamp(file) for file in files}


def read(files: list[Path], folder: Path) -> Report:
    reports, passed, failures, details = set(), 0, [], []
    for file in sorted(files):
        try:
            root = ElementTree.parse(file).getroot()
        except (OSError, ElementTree.ParseError, ValueError, LookupError):
            continue
        if root.tag not in ("testsuites", "testsuite"):
            continue
        reports.add(file)
        for suite in root.iter():
            for case in suite.iterfind("testcase"):
                faults = [child for child in case if child.tag in ("failure", "error")]
                if faults:
                    parts = (case.get("classname") or suite.get("name"), case.get("name"))
                    # The same test has to have the same name in another checkout.
                    failures.append("::".join(filter(None, parts)).replace(f"{folder}/", ""))
                    details.append(f"{failures[-1]}: {faults[0].get('message') or faults[0].text or 'failed'}")
                elif case.find("skipped") is None:
                    passed += 1
    return Report(reports, Tally(passed, len(failures)), failures, clip("\n".join(details), EXCERPT_CHARS))
