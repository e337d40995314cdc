"""The report: what was done, where each agent's time went, and what orcui did about trouble."""

from collections.abc import Mapping

from msgspec import structs

from orcui.client.hours import WORDS
from orcui.client.report import Report
from orcui.client.usage import Usage
from orcui.model.durations import format_duration
from orcui.model.event import Event
from orcui.model.text import gist, rounded
from orcui.model.wording import REASONS
from orcui.ui.content import Row, facts, heading, paragraph
from orcui.ui.panes.log import event_words
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, cell, joined, spread
from orcui.ui.symbols import EVENT_TONES, USES, clock, kind_words

LISTED = 100
_TONES = {"complete": "ok", "open": "accent", "blocked": "bad", "failing": "bad", "nothing done": "muted"}
_SHADES = {use: (glyph, tone) for use, (glyph, tone, _) in USES.items() if use in WORDS}


def report_rows(source: DataSource, report: Report, events: Mapping[int, Event], width: int) -> list[Row]:
    """`events` are those behind the latest interventions, by `seq`."""
    rows = paragraph(report.headline, width, f"bold {_TONES[report.standing]}")
    rows += _questions(source, report, width) + _notes(source, report, width)
    lost = structs.asdict(report.lost)
    rows += facts(
        [
            ("Failing", "\n".join(f"{team}: {', '.join(names)}" for team, names in report.red.items())),
            ("Lost", ", ".join(f"{format_duration(spent)} to {cause}" for cause, spent in lost.items() if spent >= 1)),
            ("Spent", "\n".join([_spent(report.total).strip(), *report.gaps]).strip()),
        ],
        width,
    )
    rows += _time(report, width)
    rows += heading("Parked", width) if report.parked else []
    for parked in report.parked[:LISTED]:
        line = spread(
            ((parked.id + " ", "bold"), (parked.title, "")),
            ((REASONS.get(parked.reason, parked.reason), "warn"),),
            width,
        )
        rows.append(Row(line, ActionTarget(source, task_id=parked.id), (source.label, parked.id)))
        rows += paragraph(f"Waits for {parked.waits_for}", width, "muted")
    rows += heading("Failovers", width) if report.failovers else []
    for moved in report.failovers[::-1][:LISTED]:
        rows += paragraph(f"{clock(moved.time, report.until)} {moved.text}", width)
    for title, results in (("Blocked", report.blocked), ("Done", report.done)):
        rows += heading(title, width) if results else []
        for task in results[::-1][:LISTED]:
            verdict = (
                (REASONS.get(task.reason, task.reason), "bad")
                if task.reason
                else (task.outcome, "ok" if task.verified else "warn")
            )
            line = spread(((task.id + " ", "bold"), (task.title, "")), (verdict,), width)
            rows.append(Row(line, ActionTarget(source, task_id=task.id), (source.label, task.id)))
            rows += paragraph(task.pull_request, width, "muted") if task.pull_request else []
    rows += heading("What orcui did", width) if report.interventions else []
    for each in report.interventions[::-1][:LISTED]:
        left = (
            (clock(each.time, report.until) + " ", "muted"),
            (cell(kind_words(each.kind), 10), EVENT_TONES.get(each.kind, "info")),
            (f"{each.agent}: " if each.agent and each.agent not in each.text else "", "muted"),
            (gist(event_words(each.text)), ""),
        )
        line = spread(left, ((each.outcome, "muted"),) if width >= 70 else (), width)
        target = ActionTarget(source, each.agent, each.task, event=events[each.seq]) if each.seq in events else None
        rows.append(Row(line, target, (source.label, each.seq)))
    rows += heading("Permanent workers", width) if report.break_even else []
    for worker in report.break_even:
        rows += paragraph(f"{worker.name}: {worker.verdict}. {worker.why}", width)
    return rows


def _questions(source: DataSource, report: Report, width: int) -> list[Row]:
    rows = heading("Questions", width) if report.questions else []
    for each in report.questions[:LISTED]:
        who = " on ".join(filter(None, (each.agent, each.task))) + " (parked)" * each.parked
        line = spread(((who, "bold"),), ((f"{format_duration(report.until - each.time)} ago", "warn"),), width)
        target = ActionTarget(source, each.agent, each.task)
        rows.append(Row(line, target, (source.label, f"question {who}")))
        rows += [*paragraph(each.text, width), *paragraph(each.command, width, "accent")]
    return [*rows, Row()] if rows else []


def _notes(source: DataSource, report: Report, width: int) -> list[Row]:
    rows = heading("Notes", width) if report.notes else []
    for each in report.notes[::-1][:LISTED]:
        who = " on ".join(filter(None, (each.sender, each.task)))
        when = joined([("unread" * each.unread, "info"), (clock(each.time, report.until), "muted")])
        target = ActionTarget(source, each.sender, each.task, note=each)
        rows.append(Row(spread(((who, "bold"),), when, width), target, (source.label, "note", each.id, each.time)))
        rows += paragraph(gist(each.text, 600), width)
    return [*rows, Row()] if rows else []


def _time(report: Report, width: int) -> list[Row]:
    """A bar for each worker. The others have only their figures."""
    timed = [usage for usage in report.agents if usage.seconds or usage.tokens.total]
    if not timed:
        return []
    hours = {each.name: each.seconds for each in report.hours}
    name_width = min(max(len(usage.name) for usage in timed), width // 4)
    rows = [*heading("Time", width), *(Row(_bar(each, hours.get(each.name, {}), name_width, width)) for each in timed)]
    keys = [(f"{glyph} {WORDS[use]}", tone) for use, (glyph, tone) in _SHADES.items()]
    step = len(keys) if width >= 100 else 4 if width >= 56 else 2
    return rows + [Row(joined(keys[at : at + step], "  ")) for at in range(0, len(keys), step)]


def _spent(usage: Usage) -> str:
    total, lacks = usage.tokens.total, "tokens" in usage.unknown
    tokens = f"{rounded(total) + '+' * lacks:>6} tokens" if total else "tokens unknown" * lacks
    return f"{tokens:>14} {'$ ' * (usage.dollars == 'unknown') + usage.dollars:>9}" if tokens or usage.dollars else ""


def _bar(usage: Usage, hours: Mapping[str, float], name_width: int, width: int) -> Line:
    total = sum(hours.values())
    figures = f" {hours['working'] / total:4.0%} working" if total else f" {format_duration(usage.busy)} busy"
    figures = figures.rjust(13) + (" " + _spent(usage).ljust(24)) * (width >= 70)
    room = width - name_width - 1 - len(figures)
    spans, drawn, passed = [], 0, 0.0
    for use, (glyph, tone) in _SHADES.items() if total else ():
        passed = total if use == "other" else passed + hours[use]
        edge = round(room * passed / total)
        spans.append((glyph * (edge - drawn), tone))
        drawn = edge
    return ((cell(usage.name, name_width) + " ", ""), *spans, (" " * (room - drawn) + figures, "muted"))
