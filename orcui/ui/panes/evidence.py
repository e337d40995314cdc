"""Why orcui did what it did: the pages behind an event, a strike, a rung, an agent, a task and a team."""

from collections.abc import Callable, Iterable

from orcui.client.inbox import inbox
from orcui.model.durations import format_duration
from orcui.model.event import Event, EvidenceKey
from orcui.model.receipt import Receipt
from orcui.model.receipt_text import doubt_line, meaning
from orcui.model.task import Task
from orcui.model.wording import pull_words, reason_words, step_words
from orcui.ui.content import Row, facts, heading, paragraph
from orcui.ui.panes.agent_page import agent_rows, profile_rows
from orcui.ui.panes.inbox import note_rows
from orcui.ui.panes.ladders import ladder_section
from orcui.ui.panes.log import event_row, event_words
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, joined, rewrap, screen_lines
from orcui.ui.symbols import EVENT_TONES, clock, kind_words, score_span, state_span, status_span

LEFT_OUT = "This is a summary: screens, replies and diffs are left out."
_PARTS: dict[EvidenceKey, str] = {
    "rule": "The rule",
    "reply": "The agent's reply",
    "sent": "What was sent",
    "result": "The result",
}

Layout = Callable[[int], list[Row]]


def title_of(target: ActionTarget) -> str:
    if target.event:
        return f"Evidence: {kind_words(target.event.kind)}"
    if target.note:
        return f"{'Question' if target.item else 'Note'} from {target.note.sender}"
    if target.item:
        return "Needs you"
    return target.about or target.task_id or target.agent_name or target.team_name or target.found_pane or ""


def fetch(target: ActionTarget) -> Layout:
    """Read the events behind a target. It blocks."""
    source, reader = target.source, target.source.reader
    if target.event or target.refs is not None:
        refs = (target.event.ref,) if target.event else target.refs or ()
        told = (sorted(reader.events(ref=ref), key=_cause_first) for ref in reversed(dict.fromkeys(refs)) if ref)
        story = [event for events in told for event in events]
        story = story or ([target.event] if target.event else [])
        return lambda width: story_rows(source, story, width)
    if target.events:
        return lambda width: [event_row(source, event, width) for event in reversed(target.events)]
    recent = []
    if target.task_id or target.agent_name:
        recent = reader.events(task=target.task_id, agent=None if target.task_id else target.agent_name, limit=40)
    named = not (target.task_id or target.note) and target.agent
    profile = reader.profile(named.name) if named else None

    def rows(width: int) -> list[Row]:
        listed = [event_row(source, event, width) for event in reversed(recent)]
        own = profile_rows(target, target.agent, profile, width) if profile and target.agent else []
        return describe(target, width) + own + (heading("Recent events", width) + listed if listed else [])

    return rows


def _cause_first(event: Event) -> tuple[float, bool]:
    return event.time, "rule" not in event.evidence


def _quoted(lines: Iterable[Line]) -> list[Row]:
    return [Row((("│ ", "border"), *line)) for line in lines]


def story_rows(source: DataSource, events: list[Event], width: int) -> list[Row]:
    """The screens come last, since each is long enough to push the rest out of sight."""
    rows: list[Row] = []
    for event in events:
        about = [(event.agent or "", ""), (event.task or "", ""), (f"by {event.actor}", "muted")]
        chip = (f" {kind_words(event.kind)} ", f"chip-{EVENT_TONES.get(event.kind, 'muted')}")
        rows += [Row(), Row((chip, (f" {clock(event.time, source.now)}  ", "muted"), *joined(about)))]
        rows += (
            paragraph(event_words(event.text), width, "bold") if event.kind != "message" or not event.evidence else []
        )
        for key, label in _PARTS.items():
            if text := event.evidence.get(key):
                rows += [Row(((label, "accent"),)), *_quoted(row.line for row in paragraph(text, width - 2))]
    for event in events:
        if screen := event.evidence.get("screen"):
            rows += heading(f"The screen at {clock(event.time, source.now).strip()}", width)
            rows += _quoted(part for line in screen_lines(screen) for part in rewrap(line, width - 2))
    return rows[1:] or paragraph("No events are recorded for this.", width, "muted")


def describe(target: ActionTarget, width: int) -> list[Row]:
    """What the snapshot alone says of a target."""
    if target.event:
        return story_rows(target.source, [target.event], width)
    if target.note:
        return note_rows(target, target.note, width)
    rows: list[Row] = []
    if item := target.item:
        rows += [*paragraph(item.text, width, "bold warn"), *facts([("Remedy", item.command)], width), Row()]
    if target.task_id and target.task:
        return rows + _task_rows(target, target.task, width)
    if target.agent:
        return rows + agent_rows(target, target.agent, width)
    if found := target.found:
        pairs = [
            ("Kind", found.kind),
            ("Session", found.session),
            ("Folder", found.folder),
            ("Process", str(found.pid)),
        ]
        return [Row((state_span(found.state), ("  orcui types nothing here", "muted"))), *facts([*pairs], width)]
    if team := target.state.teams.get(target.team_name or ""):
        ready = "\n".join(f"{task.id} {task.title}" for task in target.source.index.ready.get(team.name, [])[:20])
        return rows + facts(
            [
                ("Goal", team.goal or "none"),
                ("Paused", team.paused),
                (
                    "Strikes",
                    f"{team.strikes.level}; the clock " + (f"stands: {team.standing}" if team.standing else "runs"),
                ),
                ("Failing", "\n".join(team.red)),
                ("Ready", ready),
            ],
            width,
        )
    return rows or paragraph("It is gone.", width, "muted")


def _task_rows(target: ActionTarget, task: Task, width: int) -> list[Row]:
    run = task.run
    receipt = task.receipt or Receipt()
    notes = [note for note in inbox(target.state, target.source.events) if note.task == task.id]
    verdict = (task.outcome * (task.status == "done"), "ok" if task.verified else "warn")
    status = [
        status_span(task),
        (reason_words(task), "bad"),
        (step_words(task), "info"),
        verdict,
        score_span(task),
        (task.priority, "muted"),
    ]
    rows = [*paragraph(f"{task.id} {task.title}", width, "bold"), Row(joined(status))]
    rows += paragraph(detail, width) if (detail := task.withheld or task.detail) else []
    pairs = [
        ("Result", meaning(task.shown_receipt) if task.shown_receipt else None),
        ("Waits for", task.parked.waits_for if task.parked else None),
        ("Question", task.parked.question if task.parked else None),
        ("Trouble", task.trouble),
        ("Report", task.summary),
        ("Worker", task.assignee and task.assignee + (f", assigned by {task.assigned_by}" if task.assigned_by else "")),
        ("Role", task.role),
        ("After", ", ".join(task.after)),
        ("You added", "\n".join(task.amendments)),
        ("Branch", task.branch),
        ("Pull request", pull_words(task)),
        (
            "Check",
            f"{run.command}: {run.outcome} in {format_duration(run.seconds)}{', flaky' * run.flaky}"
            if run
            else task.check,
        ),
        ("Failing", "\n".join(run.failures[:20]) if run else None),
        ("Failed too", "before it began: " + ", ".join(receipt.old_failures[:20]) if receipt.old_failures else None),
        ("Proven by", "\n".join(receipt.proven_by[:20])),
        ("Refused", "\n".join(map(doubt_line, receipt.refusals))),
        ("Doubts", "\n".join(map(doubt_line, receipt.doubts))),
        ("Review", f"{receipt.review.verdict}\n{receipt.review.text}".strip() if receipt.review else None),
        ("Notes", "\n".join(receipt.notes)),
        ("For you", "\n".join(f"{note.sender}: {note.text}" for note in notes if not note.question)),
    ]
    return [*rows, Row(), *facts(pairs, width), *ladder_section(target, task.ladder, width)]
