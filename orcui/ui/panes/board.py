"""The task board."""

from collections import Counter
from functools import partial

from orcui.model.ladder import LAST_ATTEMPT
from orcui.model.state import State
from orcui.model.task import Task
from orcui.model.text import counted
from orcui.model.wording import reason_words, step_words
from orcui.ui.content import PaneContent, RoomContext, Row
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, Span, cell, joined, spread, width_of
from orcui.ui.symbols import STATUSES, score_span, status_span
from orcui.ui.task_search import count_earlier, task_matches

_ORDER = list(STATUSES)
_PRIORITIES = {"critical": ("‼", "bold bad"), "high": ("↑", "warn"), "medium": (" ", ""), "low": ("↓", "muted")}


def board_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    rows = []
    counts: Counter[str] = Counter()
    for source in context.sources:
        state = source.state
        counts.update(open=sum(task.open for task in state.tasks.values()))
        counts.update(done=state.closed("done"), cancelled=state.closed("cancelled"))
        tasks = [task for task in state.tasks.values() if not search_text or task_matches(search_text, task)]
        id_width = max((len(task.id) for task in tasks), default=0)
        teams = sorted({task.team for task in tasks})
        for team in teams:
            if len(teams) > 1 or len(context.sources) > 1:
                rows.append(Row(((context.titled(source, team), "bold accent"),)))
            own = [task for task in tasks if task.team == team]
            opened = sorted(
                (task for task in own if task.open), key=lambda task: (_ORDER.index(task.status), task.rank)
            )
            closed = sorted((task for task in own if not task.open), key=lambda task: -task.changed)
            for task in opened + closed:
                draw = partial(_line, state, task, id_width, width)
                rows.append(Row((), ActionTarget(source, task_id=task.id), (source.label, task.id), draw))
        earlier = source.left_out if search_text and source.left_out is not None else count_earlier(state)
        if earlier > 0:
            rows.append(Row(((f"and {earlier} closed earlier; `orcui task list` shows them", "muted"),)))
    total = counts.total() - counts["cancelled"]
    filled = 12 * counts["done"] // max(1, total)
    note = (("━" * filled, "ok"), ("─" * (12 - filled), "border"), (f" {counts['done']} of {total} done", "muted"))
    empty = "No tasks yet." + context.hint("add", "to add one") + context.hint("import", "to import a checklist")
    return PaneContent("Tasks", rows, note=note if total else (), empty=empty)


def _line(state: State, task: Task, id_width: int, width: int) -> Line:
    status, tone = status_span(task, 14)
    left = (
        (f"{task.id:<{id_width}} ", "bold" if task.open else "muted"),
        (status if width >= 56 else status[:2], tone),
        _PRIORITIES[task.priority],
        (" " + task.title, "" if task.open else "muted"),
    )
    unread = any(note.task == task.id for note in state.meta.notes)
    right = joined([("✉ note" * unread, "warn"), *_remarks(state, task)])
    right = right if width_of(right) <= width // 3 else right[:1]
    return spread(left, (*right, (" " + cell(task.assignee or "", 13), "muted")) if width >= 70 else right, width)


def _remarks(state: State, task: Task) -> list[Span]:
    found = len(task.receipt.doubts) if task.receipt else 0
    doubts = (counted(found, "doubt") if found else "", "warn")
    if task.status == "done":
        return [(task.outcome, "ok" if task.verified else "warn"), doubts]
    if not task.open:
        return []
    unmet, rungs = state.unmet(task), task.ladder.rungs
    return [
        (reason_words(task), "bad" if task.needs_human else "info"),
        (step_words(task), "info"),
        (f"rung {rungs[-1].attempt}/{LAST_ATTEMPT}" if rungs and not task.needs_human else "", "warn"),
        score_span(task),
        doubts,
        (f"after {' '.join(unmet[:3])}" if unmet else "", "muted"),
    ]
