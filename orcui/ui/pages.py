"""Text that is read once, off the UI thread: evidence, a diff, check output, the report and the help."""

from collections.abc import Callable
from dataclasses import dataclass, field

from orcui.client.report import build_report
from orcui.model.errors import OrcuiError, RefusedError
from orcui.ui.content import PaneContent, RoomContext, Row, paragraph
from orcui.ui.panes import evidence
from orcui.ui.panes.evidence import LEFT_OUT, Layout
from orcui.ui.panes.report import LISTED, report_rows
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.task_actions import task_of

PERIODS = {"the last 24 hours": 86_400, "the last 7 days": 7 * 86_400, "all time": None, "the last hour": 3600}
LINES_SHOWN = 5_000


@dataclass(eq=False)
class Page:
    title: str
    read: Callable[[], Layout]
    target: ActionTarget | None = None
    note: str = ""
    empty: str = ""
    tail: bool = False
    live: bool = False  # its layout also draws on the latest snapshot
    grows: Callable[[], bool] = lambda: False  # whether reading it again would give more
    behind: bool = False  # it was still growing when it was read, and no other reading is under way
    layout: Layout | None = None
    _laid: dict[int, list[Row]] = field(default_factory=dict)

    def take(self, result: Layout | OrcuiError) -> None:
        self.layout = (lambda width: paragraph(str(result), width, "bad")) if isinstance(result, OrcuiError) else result
        self._laid = {}

    def content(self, width: int) -> PaneContent:
        if self.layout and (self.live or width not in self._laid):
            self._laid = {width: self.layout(width)}
        note = ((self.note, "muted"),) if self.note else ()
        empty = self.empty if self.layout else "Reading…"
        return PaneContent(self.title, self._laid.get(width, []), note, empty=empty, prose=True, tail=self.tail)


def evidence_page(context: RoomContext, target: ActionTarget) -> Page:
    live = not target.event and target.refs is None and not target.events
    return Page(
        evidence.title_of(target), lambda: evidence.fetch(target), target, LEFT_OUT * context.summary, live=live
    )


def diff_page(context: RoomContext, target: ActionTarget) -> Page:
    task = task_of(target)
    if context.summary:
        raise RefusedError(LEFT_OUT)

    def read() -> Layout:
        from orcui.client.patch import parse
        from orcui.ui.review.document import TaskDocument

        diff = TaskDocument(parse(target.source.reader.diff(task.id)), ())
        rows = range(diff.file_rows[0], len(diff)) if diff.files else range(0)
        more = [Row(((f"… and {len(rows) - LINES_SHOWN} more lines", "muted"),))] if rows[LINES_SHOWN:] else []
        return lambda width: [Row(line) for row in rows[:LINES_SHOWN] for line in diff.lines(row, width)] + more

    return Page(f"Diff of {task.id}", read, target, task.title, "It has changed nothing yet.")


def check_page(context: RoomContext, target: ActionTarget) -> Page:
    task = task_of(target)

    def read() -> Layout:
        lines = target.source.reader.check_output(task.id).splitlines()
        more = [f"… after {len(lines) - LINES_SHOWN} earlier lines"] if lines[LINES_SHOWN:] else []
        return lambda width: [row for line in more + lines[-LINES_SHOWN:] for row in paragraph(line, width)]

    def grows() -> bool:
        now = target.state.tasks.get(task.id)
        return now is not None and now.status == "checking"

    note = f"{task.run.command}: {task.run.outcome}" if task.run and not grows() else ""
    empty = LEFT_OUT if context.summary else "No check has printed anything for it yet."
    return Page(f"Check of {task.id}", read, target, note, empty, tail=True, grows=grows)


def doctor_page(examine: Callable[[], str]) -> Page:
    def read() -> Layout:
        text = examine()
        return lambda width: paragraph(text, width)

    return Page("orcui doctor", read)


def report_page(context: RoomContext, period: str) -> Page:
    def read_one(source: DataSource) -> Layout:
        seconds = PERIODS[period]
        try:
            report = build_report(source.reader, source.reader.snapshot().time - seconds if seconds else 0)
            kinds = tuple({each.kind for each in report.interventions})
            events = {event.seq: event for event in source.reader.events(kinds=kinds, limit=LISTED)}
        except OrcuiError as error:
            fault = str(error)
            return lambda width: paragraph(fault, width, "bad")
        return lambda width: report_rows(source, report, events, width)

    def read() -> Layout:
        parts = [(source.label, read_one(source)) for source in context.sources]
        if len(parts) == 1:
            return parts[0][1]
        return lambda width: [
            row for label, part in parts for row in (Row(((f" {label} ", "chip-accent"),)), *part(width), Row())
        ]

    return Page("Report", read, note=period)
