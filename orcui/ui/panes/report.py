"""The report: what was done, where each agent's time went, and what orcui did about trouble."""

from collections.abc import Mapping

from orcui.client.report import Report
from orcui.client.usage import Usage
from orcui.model.durations import format_duration
from orcui.model.event import Event
from orcui.model.text import gist
from orcui.ui.content import Row, facts, heading, paragraph
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, cell, joined, spread
from orcui.ui.symbols import EVENT_TONES, clock

LISTED = 100
_TONES = {"complete": "ok", "open": "accent", "blocked": "bad", "failing": "bad", "nothing done": "muted"}
_SHADES = {"busy": ("█", "ok"), "idle": ("░", "muted"), "limited": ("▒", "special"), "other": ("▓", "warn")}


def report_rows(source: DataSource, report: Report, events: Mapping[int, Event], width: int) -> list[Row]:
    """`events` are those behind the latest interventions, by `seq`."""
    rows = paragraph(report.headline, width, f"bold {_TONES[report.standing]}")
    lost = {"sleep": report.lost.sleep, "dialogs": report.lost.dialogs, "limits": report.lost.limits}
    rows += facts(
        [
            ("Failing", "\n".join(f"{team}: {', '.join(names)}" for team, names in report.red.items())),
            ("Lost", ", ".join(f"{format_duration(spent)} to {cause}" for cause, spent in lost.items() if spent >= 1)),
            ("Spent", _spent(report.total).strip()),
        ],
        width,
    )
    timed = [usage for usage in report.agents if usage.seconds or usage.tokens.total]
    if timed:
        legend = joined(((f"{glyph} {name}", tone) for name, (glyph, tone) in _SHADES.items()), "  ")
        name_width = min(max(len(usage.name) for usage in timed), width // 4)
        longest = max(sum(usage.seconds.values()) for usage in timed) or 1
        rows += [*heading("Time", width), *(Row(_bar(usage, name_width, longest, width)) for usage in timed)]
        rows.append(Row(((" " * (name_width + 1) * (width >= 56), ""), *legend)))
    for title, results in (("Blocked", report.blocked), ("Done", report.done)):
        rows += heading(title, width) if results else []
        for task in results[::-1][:LISTED]:
            verdict = (task.reason, "bad") if task.reason else (task.outcome, "ok" if task.verified else "warn")
            line = spread(((task.id + " ", "bold"), (task.title, "")), (verdict,), width)
            rows.append(Row(line, ActionTarget(source, task_id=task.id), (source.label, task.id)))
    rows += heading("What orcui did", width) if report.interventions else []
    for each in report.interventions[::-1][:LISTED]:
        left = (
            (clock(each.time, report.until) + " ", "muted"),
            (cell(each.kind, 8), EVENT_TONES.get(each.kind, "info")),
            (f"{each.agent}: " if each.agent and each.agent not in each.text else "", "muted"),
            (gist(each.text), ""),
        )
        line = spread(left, ((each.outcome, "muted"),) if width >= 70 else (), width)
        target = ActionTarget(source, each.agent, each.task, event=events[each.seq]) if each.seq in events else None
        rows.append(Row(line, target, (source.label, each.seq)))
    rows += heading("Permanent workers", width) if report.break_even else []
    for worker in report.break_even:
        rows += paragraph(f"{worker.name}: {worker.verdict}. {worker.why}", width)
    return rows


def _spent(usage: Usage) -> str:
    total = usage.tokens.total
    tokens = f"{total / 1e6:.1f}M" if total >= 1e6 else f"{total / 1e3:.0f}k" if total >= 1e3 else str(total)
    cost = "" if usage.cost_usd is None else f"${usage.cost_usd:.2f}"
    return f"{tokens:>6} tokens {cost:>7}" if total or cost else ""


def _bar(usage: Usage, name_width: int, longest: float, width: int) -> Line:
    total = sum(usage.seconds.values())
    figures = f" {usage.busy / total:4.0%} busy" if total else ""
    figures = figures.ljust(10) + (" " + _spent(usage).ljust(21)) * (width >= 70)
    room = width - name_width - 1 - len(figures)
    shares = (usage.busy, usage.idle, usage.limited, total - usage.busy - usage.idle - usage.limited)
    spans, drawn, passed = [], 0, 0.0
    for (glyph, tone), seconds in zip(_SHADES.values(), shares, strict=True):
        passed += seconds
        edge = round(room * passed / longest)
        spans.append((glyph * (edge - drawn), tone))
        drawn = edge
    return ((cell(usage.name, name_width) + " ", ""), *spans, (" " * (room - drawn) + figures, "muted"))
