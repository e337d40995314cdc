"""What was shown about one commit, and the result that follows from it."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from orcui.model.checks import CheckRun

Result = Literal["accepted", "unchanged", "old-failures", "unchecked", "proven", "passed", "failed", "doubted"]


VerdictWord = Literal["APPROVE", "CHANGES", "NEEDS HUMAN"]


class Doubt(Struct, frozen=True):
    """Something that only the reviewer or the human can settle. A refusal has the same shape."""

    kind: str
    path: str
    text: str
    line: int | None = None  # in the candidate's file


class Verdict(Struct, frozen=True):
    verdict: VerdictWord
    text: str = ""


class Receipt(Struct, frozen=True):
    commit: str | None = None  # None outside git
    base: str | None = None
    files: tuple[str, ...] = ()
    refusals: tuple[Doubt, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    clean_checkout: bool = False
    run: CheckRun | None = None
    old_failures: tuple[str, ...] = ()  # of the run's, those that the base has too; empty unless both runs are complete
    owed: tuple[str, ...] = ()  # old failures that this task must mend all the same
    red_base: bool = False  # the base is red too, and not every test ran, so old failures cannot be told from new
    base_passed: int | None = None
    untested: bool = False  # the check loads none of the changed source
    turned_green: bool = False  # it mends a failure of the base with no new test
    proven_by: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for a person, such as which run was skipped and why
    runs: int = 0  # of the whole check, cached ones aside

    review: Verdict | None = None
    overruled: bool = False  # the reviewer has used up its returns of work that has no doubt
    accepted: bool = False

    @property
    def new_failures(self) -> tuple[str, ...]:
        """The named failures that hold it back."""
        failures = self.run.failures if self.run else ()
        return tuple(name for name in failures if name not in self.old_failures or name in self.owed)

    @property
    def red(self) -> bool:
        """The check holds it back."""
        if self.run is None or not self.run.red:
            return False
        return bool(self.new_failures) or not self.old_failures

    @property
    def result(self) -> Result:
        approved = self.review is not None and self.review.verdict == "APPROVE"
        if self.accepted:
            return "accepted"
        if self.refusals or self.red:
            return "failed"
        if self.base and not self.files:
            return "unchanged"
        if self.doubts and not approved:
            return "doubted"
        if self.review and not approved and not self.overruled:
            return "failed"
        if self.old_failures:
            return "old-failures"
        if self.run is None or self.run.outcome == "no tests" or self.untested:
            return "unchecked"
        return "proven" if self.proven_by else "passed"

    @property
    def lands(self) -> bool:
        return self.result not in ("unchanged", "failed", "doubted")

    @property
    def verified(self) -> bool:
        return self.result in ("proven", "passed")

    def with_note(self, note: str) -> "Receipt":
        return replace(self, notes=(*self.notes, note))

    def as_json(self) -> dict[str, Any]:
        """The public form."""
        run = self.run
        check = run and {
            "command": run.command,
            "outcome": run.outcome,
            "passed": run.passed,
            "skipped": run.skipped,
            "failures": list(run.failures),
            "old_failures": list(self.old_failures),
        }
        return {
            "result": self.result,
            "lands": self.lands,
            "commit": self.commit,
            "base": self.base,
            "files": list(self.files),
            "clean_checkout": self.clean_checkout,
            "check": check,
            "proven_by": list(self.proven_by),
            "doubts": [doubt_json(each) for each in self.doubts],
            "refusals": [doubt_json(each) for each in self.refusals],
            "review": self.review and {"verdict": self.review.verdict, "text": self.review.text},
            "notes": list(self.notes),
            "runs": self.runs,
        }


def doubt_json(doubt: Doubt) -> dict[str, Any]:
    return {"kind": doubt.kind, "path": doubt.path, "text": doubt.text, "line": doubt.line}
