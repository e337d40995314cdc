"""A receipt in words, for a person to read in ten seconds."""

from collections.abc import Iterator, Sequence

from orcui.model.receipt import Doubt, Receipt
from orcui.model.text import counted, first_of, gist, plain

_MOST_ROWS = 5
_MEANINGS = {
    "accepted": "you overrode the checks",
    "unchanged": "no file changed",
    "old-failures": "the only tests that fail also failed before",
    "proven": "the check is green, and a test fails without the change",
    "passed": "the check is green",
}
_OUTCOMES = {"timeout": "timed out", "unrunnable": "could not be run", "no tests": "found no tests"}


def lines(receipt: Receipt) -> list[str]:
    """The result and what it means, then a labelled row for each piece of evidence. Plain text, with no markup."""
    rows = [f"{receipt.result}: {meaning(receipt)}"]
    for label, texts in evidence(receipt):
        shown = [gist(plain(text), 300) for text in first_of(texts, _MOST_ROWS)]
        rows += (f"  {'' if at else label:<15}{text}" for at, text in enumerate(shown))
    return rows


def meaning(receipt: Receipt) -> str:
    run = receipt.run
    match receipt.result:
        case "failed" if receipt.refusals:
            return "it adds what must not be committed"
        case "failed" if run and receipt.red:
            return f"the check {_OUTCOMES.get(run.outcome, 'is red')}"
        case "failed" | "doubted" if receipt.review:
            return f"the reviewer asks for {'changes' if receipt.review.verdict == 'CHANGES' else 'a human'}"
        case "doubted":
            return f"nobody has settled {counted(len(receipt.doubts), 'doubt')}"
        case "unchecked" if run is None:
            return "no check was run"
        case "unchecked":
            return f"the check {'loads none of the changed source' if receipt.untested else 'found no tests'}"
    return _MEANINGS[receipt.result]


def check_line(receipt: Receipt) -> str:
    if (run := receipt.run) is None:
        return "none was run"
    counts = {"passed": run.passed, "failed": len(run.failures), "skipped": run.skipped}
    score = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    where = "in a clean checkout" if receipt.clean_checkout else "in the working folder"
    line = f"`{gist(run.command, 120)}` {_OUTCOMES.get(run.outcome, run.outcome)} {where}"
    return line + (f": {score}" if score else "") + (" (flaky)" if run.flaky else "")


def doubt_line(doubt: Doubt) -> str:
    place = f"{doubt.path}:{doubt.line}" if doubt.line else doubt.path
    return f"{doubt.kind}{f' in {place}' if place else ''}: {doubt.text}"


def evidence(receipt: Receipt) -> Iterator[tuple[str, Sequence[str]]]:
    run, review = receipt.run, receipt.review
    if receipt.commit:
        against = f" against {receipt.base[:8]}" if receipt.base else ""
        yield "Commit", [f"{receipt.commit[:8]}{against}, {counted(len(receipt.files), 'file')}"]
    yield "Refused", [doubt_line(each) for each in receipt.refusals]
    if run:
        yield "Check", [check_line(receipt)]
        yield "Failing", receipt.new_failures
        if receipt.red:
            yield "Output", [] if receipt.new_failures else _rows(run.excerpt)[-_MOST_ROWS:]
            yield "Log", [run.log] if run.log else []
    yield "Failed before", [name for name in receipt.old_failures if name not in receipt.owed]
    yield "Proven by", receipt.proven_by
    yield "Doubts", [doubt_line(each) for each in receipt.doubts]
    if review:
        yield "Review", [review.verdict, *_rows(review.text)]
    yield "Notes", receipt.notes


def _rows(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]
