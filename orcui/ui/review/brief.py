"""What is said of a finished task: its row in the list, and the facts above its diff."""

from collections.abc import Iterator, Sequence

from orcui.model.finished import FinishedTask
from orcui.model.receipt_text import evidence, meaning
from orcui.model.text import first_of, gist
from orcui.ui.review.diff_lines import counts
from orcui.ui.spans import Line, Span, cell, fit, joined, spread, width_of, wrap

_LEVELS = {"waits": ("◆", "bold warn"), "unverified": ("▲", "warn"), "notable": ("●", "info")}
_TONES = {"Doubts": "warn", "Refused": "bad", "Failing": "bad", "Failed before": "warn", "Commit": "muted"}
_MARGIN = 14
_MOST_NAMES = 8  # of tests, which the check's output lists in full


def _mark(item: FinishedTask) -> tuple[str, str]:
    if item.kept:
        return "✓", "ok"
    return _LEVELS[item.cautions[0].level] if item.cautions else ("○", "muted")


def list_row(item: FinishedTask, name: str, width: int, why_width: int | None) -> list[Line]:
    """`name` is its id, padded like the others'. With no column for why it is there, that takes a second line."""
    glyph, tone = _mark(item)
    title: Line = ((f"{glyph} ", tone), (f"{name} ", "muted"), (item.task.title, "muted" * item.kept))
    why: Span = ("kept" if item.kept else item.why, tone.removeprefix("bold "))
    size = counts(item.size.added, item.size.removed) if item.size else ()
    if why_width is None:
        return [title, spread(((" " * (len(name) + 3), ""), why), size, width)]
    size = ((" " * (11 - width_of(size)), ""), *size) if width >= 60 else ()
    right = ((" ", ""), (cell(why[0], min(why_width, width // 3)), why[1]), *size)
    return [(*fit(title, width - width_of(right)), *right)]


def brief(item: FinishedTask, width: int) -> list[Line]:
    task = item.task
    lines: list[Line] = [((line, "bold"),) for line in wrap(task.title, width)]
    lines += [((line, ""),) for line in wrap(task.detail, width)] if task.detail.strip() else []
    lines.append(())
    margin = _MARGIN if width >= 50 else 2
    for label, texts, tone in _facts(item):
        values = [line for text in texts if text.strip() for line in wrap(text, width - margin)]
        if values and margin < _MARGIN:
            lines.append(((label, "muted"),))
            label = ""
        lines += [((cell("" if at else label, margin), "muted"), (line, tone)) for at, line in enumerate(values)]
    return lines


def _facts(item: FinishedTask) -> Iterator[tuple[str, Sequence[str], str]]:
    task, receipt = item.task, item.receipt
    yield "You added", task.amendments, ""
    means = f": {meaning(receipt)}" if receipt.result == item.result else ""
    yield "Result", [item.result + means], "ok" if task.verified else "warn"
    shown = dict(evidence(receipt))
    commit = shown.pop("Commit", ())
    for label, texts in shown.items():
        if label == "Review":
            yield "Reviewer", [": ".join(texts[:2]), *texts[2:]], "" if texts[0] == "APPROVE" else "warn"
        elif label in ("Failing", "Failed before", "Proven by"):
            yield label, first_of(texts, _MOST_NAMES), _TONES.get(label, "")
        else:
            yield label, texts, _TONES.get(label, "")
    yield "Setbacks", [f"{rung.cause}: {gist(rung.text, 120)}" for rung in task.rungs], ""
    if item.place == "waiting" and not receipt.review:
        yield "Waits because", [task.summary], ""
    yield "Its report", [item.report], ""
    yield "Its notes", item.notes, ""
    yield "Shared", ["Other tasks worked in its folder, so its diff may hold their edits too." * task.shared], "warn"
    yield "Cost", [" · ".join(filter(None, (item.cost.words, task.assignee)))], ""
    yield "Where", [", ".join((item.where, *(f"checked as {each.split()[0].rstrip(',')}" for each in commit)))], ""


def tally(items: Sequence[FinishedTask], left_out: int) -> Line:
    kept = sum(each.kept for each in items)
    unread = len(items) - kept + left_out
    return joined([(f"{unread} to read" * bool(unread), "muted"), (f"{kept} kept" * bool(kept), "ok")])
