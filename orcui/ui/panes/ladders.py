"""Retry ladders: the rungs for each subject, with the last advice."""

from orcui.model.ladder import LAST_ATTEMPT, ULTRATHINK, Ladder, Rung
from orcui.model.text import gist
from orcui.ui.content import PaneContent, RoomContext, Row, facts, heading, matches
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, joined, spread, wrap
from orcui.ui.symbols import rung_marks, score_span, status_span

CLOSED_SHOWN_S = 600
_STAGES = {ULTRATHINK: "told to think harder", LAST_ATTEMPT: "blocked"}
_CAUSES = {
    "unclear": "unclear reply",
    "blocked": "said it was stuck",
    "silent": "stopped with no report",
    "check": "check failed",
    "audit": "work refused",
    "conflict": "merge conflict",
}


def ladders_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    ladders: list[tuple[bool, float, ActionTarget, Ladder]] = []
    for source in context.sources:
        for task in source.index.laddered:
            if task.open or source.now - task.changed < CLOSED_SHOWN_S:
                ladders.append(
                    (not task.open, _latest(task.ladder), ActionTarget(source, task_id=task.id), task.ladder)
                )
        for agent in source.state.agents.values():
            if agent.conversation.ladder.rungs or agent.conversation.setback:
                ladders.append(
                    (
                        False,
                        _latest(agent.conversation.ladder),
                        ActionTarget(source, agent.name),
                        agent.conversation.ladder,
                    )
                )
    ladders.sort(key=lambda each: (each[0], -each[1]))
    rows = [
        row for _, _, target, ladder in ladders for row in _ladder_rows(context, target, ladder, width, search_text)
    ]
    return PaneContent("Retry ladders", rows)


def _ladder_rows(context: RoomContext, target: ActionTarget, ladder: Ladder, width: int, search_text: str) -> list[Row]:
    task, agent = target.task if target.task_id else None, target.agent
    owner = agent.name if agent else ""
    name, title = (task.id, task.title) if task else (owner, "no task")
    if not matches(search_text, owner, name, title, *(rung.subject for rung in ladder.rungs)):
        return []
    right: Line = ()
    if task:
        ended = task.needs_human or not task.open
        right = joined([score_span(task), status_span(task) if ended else (owner * (width >= 50), "muted")], " ")
    line = spread(((context.titled(target.source, name) + " ", "bold"), (title, "")), right, width)
    rows = [Row(line, target, (target.source.label, name)), *_subject_rows(target, ladder, width)]
    advice = ladder.last_advice
    if setback := task.setback if task else agent and agent.conversation.setback:
        rows.append(Row((("◌ with the reviewer: ", "special"), (setback.subject, ""))))
    elif advice and (not task or task.open):
        for index, text in enumerate(wrap(gist(advice, 2 * width - 16), width - 2)[:2]):
            rows.append(Row((("  " if index else "↳ ", "special"), (text, "italic muted"))))
    return rows


def _latest(ladder: Ladder) -> float:
    return ladder.rungs[-1].time if ladder.rungs else float("inf")


def _stage(ladder: Ladder, last: Rung) -> str:
    return _STAGES.get(ladder.attempts(last.subject)) or _CAUSES.get(last.cause, last.cause)


def latest_line(ladder: Ladder) -> Line:
    """For under its worker's row."""
    last = ladder.rungs[-1]
    return (*rung_marks(last.attempt), *joined([(" " + gist(last.subject, 60), ""), (_stage(ladder, last), "muted")]))


def ladder_section(owner: ActionTarget, ladder: Ladder, width: int) -> list[Row]:
    """For the page of a task or an agent."""
    if not ladder.rungs:
        return []
    advice = facts([("Advice", ladder.last_advice)], width)
    return [*heading("Retry ladder", width), *_subject_rows(owner, ladder, width), *advice]


def _subject_rows(owner: ActionTarget, ladder: Ladder, width: int) -> list[Row]:
    subjects: dict[str, list[Rung]] = {}
    for rung in ladder.rungs:
        subjects.setdefault(rung.subject, []).append(rung)
    rows, solved = [], bool(owner.task_id and owner.task and owner.task.verified)
    for subject, rungs in subjects.items():
        attempts = len(rungs)
        stage = "solved" if solved else _stage(ladder, rungs[-1])
        left = (*rung_marks(attempts), (f"{attempts}/{LAST_ATTEMPT} ", "bold"), (subject, ""))
        refs = tuple(rung.ref for rung in rungs if rung.ref)
        target = ActionTarget(owner.source, owner.agent_name, owner.task_id, refs=refs, about=f"Ladder for {subject}")
        key = (owner.source.label, owner.task_id or owner.agent_name, subject)
        rows.append(Row(spread(left, ((stage, "muted"),) if width >= 50 else (), width), target, key))
    return rows
