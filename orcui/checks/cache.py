"""The last result of each check on each tree."""

import hashlib
from pathlib import Path

import msgspec

from orcui.checks.running import Check
from orcui.host.files import read_json
from orcui.host.paths import write_private
from orcui.model.checks import CheckRun


def _file(check: Check, inside: Path, tree: str) -> Path:
    key = hashlib.sha256(ascii((check.command, str(inside), tree)).encode()).hexdigest()[:32]
    return check.store / "results" / f"{key}.json"


def load(check: Check, inside: Path, tree: str) -> CheckRun | None:
    """`inside` is the folder in which the check runs, from the top of its checkout."""
    return read_json(_file(check, inside, tree), CheckRun)


def save(check: Check, inside: Path, run: CheckRun) -> None:
    """A timeout, or a check that could not run, says nothing about the tree."""
    if run.outcome in ("passed", "failed"):
        write_private(_file(check, inside, run.tree), msgspec.json.encode(run))
