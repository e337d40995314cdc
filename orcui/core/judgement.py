"""What a receipt calls for next. The engine and `orcui verify` both ask here."""

import re

from msgspec.structs import replace

from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.text import gist


def names(text: str, failure: str) -> bool:
    """Whether the text names a failing test, or, naming no test in it, its file."""
    path, _, inner = failure.partition("::")
    test = (inner or path).partition("[")[0].split("::")[-1]
    if re.search(rf"(?<!\w){re.escape(test)}(?!\w)", text) and not test.isalpha():
        return True
    if failure in text:
        return True
    file = path.rpartition("/")[2]
    named = re.search(rf"(?<!\w){re.escape(file)}(?!\w|::)", text)
    return bool(inner and "." in file and named and not re.search(r"\btest_\w+\b(?!\.)", text))


def scoped(receipt: Receipt, words: str, settings: Settings) -> Receipt:
    """With the old failures that the task owes: those that its words name, or all under `require_green`."""
    owed = (each for each in receipt.old_failures if settings.checks.require_green or names(words, each))
    return replace(receipt, owed=tuple(owed))


def still_approved(receipt: Receipt, earlier: Receipt | None) -> Receipt:
    """With the approval of the same edits, unless there is something new for the reviewer to settle."""
    if earlier is None or earlier.review is None or earlier.review.verdict != "APPROVE":
        return receipt
    doubts = {(each.kind, each.path, each.text) for each in earlier.doubts}
    known = all((each.kind, each.path, each.text) in doubts for each in receipt.doubts)
    return (
        replace(receipt, review=earlier.review)
        if known and set(receipt.old_failures) <= set(earlier.old_failures)
        else receipt
    )


def needs_review(receipt: Receipt, settings: Settings) -> bool:
    if receipt.review or receipt.result in ("accepted", "failed", "unchanged") or settings.review.when == "never":
        return False
    return settings.review.when == "always" or bool(receipt.doubts or receipt.old_failures or receipt.turned_green)


def without_verdict(receipt: Receipt, why: str) -> Receipt:
    return receipt.with_note(f"No verdict was given: {gist(why, 300).rstrip('.')}.")
