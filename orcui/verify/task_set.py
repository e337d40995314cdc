"""Checking a set of landed tasks together: each distinct check among them, once, on the top."""

from collections.abc import Iterable
from dataclasses import dataclass
from threading import Event

from orcui.git.ledger import LandedTask
from orcui.git.subsets import Facts
from orcui.host.paths import Paths
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.text import gist
from orcui.verify.check import check_commit


@dataclass(frozen=True)
class SetChecker:
    paths: Paths
    settings: Settings
    facts: Facts
    cancel: Event

    def receipts(self, entries: Iterable[LandedTask], base: str, commit: str) -> list[Receipt]:
        every = [self.facts(entry.task).check for entry in entries]
        distinct = (check for at, check in enumerate(every) if check.command and check not in every[:at])
        return [check_commit(self.paths, self.settings, check, base, commit, self.cancel) for check in distinct]


def outcome(receipts: list[Receipt]) -> str:
    """The end of a sentence about those tasks."""
    said = []
    for run, receipt in ((each.run, each) for each in receipts if each.run):
        names = f" in {gist(', '.join(run.failures), 300)}" * bool(run.failures)
        old = ", as it does without them" * (bool(receipt.old_failures) and not receipt.red)
        words = {
            "passed": "passes",
            "failed": f"fails{names}{old}",
            "timeout": "times out",
            "no tests": "finds no test",
        }
        said.append(f"`{run.command}` {words.get(run.outcome, 'cannot run')}")
    return "; ".join(said) or "no check was run"
