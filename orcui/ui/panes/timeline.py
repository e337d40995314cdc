"""A lane for each agent, with what its time went to and the events that marked it."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from rich.cells import cell_len

from orcui.client.timeline import Stretch
from orcui.model.event import Event
from orcui.ui.content import PaneContent, RoomContext, Row, Spot, matches
from orcui.ui.history import History
from orcui.ui.panes.team import SORTS
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span, cell, joined, runs, width_of
from orcui.ui.symbols import MARKS, USES

SPANS = {  # in seconds, each with what it is "the last" of
    120: "2 minutes",
    600: "10 minutes",
    1800: "30 minutes",
    3600: "hour",
    10_800: "3 hours",
    43_200: "12 hours",
    86_400: "24 hours",
}
_LONGEST_UNASKED = 43_200
_TICKS_S = (60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400)
_TICK_CELLS = 10
_INSTANT_S = 0.001  # a stretch that ends at a cell's edge has no part in the next
_GRAVITY = list(MARKS)


@dataclass(frozen=True)
class Axis:
    """Its cells begin at whole multiples of their length, so that the picture moves by whole cells."""

    until: float
    span: int
    cells: int

    @property
    def step(self) -> float:
        return self.span / self.cells

    @property
    def start(self) -> float:
        return (self.until // self.step + 1 - self.cells) * self.step

    def column(self, moment: float) -> int:
        return min(self.cells - 1, int((moment - self.start) // self.step))


def span_for(seconds: float) -> int:
    """The shortest that holds so much, up to a night."""
    return next(span for span in SPANS if span >= min(seconds, _LONGEST_UNASKED))


def timeline_content(
    context: RoomContext, histories: Mapping[DataSource, History], span: int, width: int, search_text: str
) -> PaneContent:
    read = {source: history for source, history in histories.items() if history.reach.span}
    lanes = [(source, name) for source, history in read.items() for name in _names(context, source, history)]
    margin = min(max((cell_len(context.titled(*lane)) for lane in lanes), default=0), max(8, width // 5)) + 2
    span = next((each.reach.span for each in read.values()), span)  # what was read, until the new span has been
    axis = Axis(max((each.until for each in read.values()), default=0), span, max(1, width - margin))
    marks: dict[tuple[DataSource, str | None], list[Event]] = defaultdict(list)
    for source, history in read.items():
        for event in history.marks:
            if event.time >= axis.start:
                marks[source, event.agent].append(event)
    rows = []
    for source, name in lanes:
        if matches(search_text, name, source.label):
            own, label = marks[source, name], cell(context.titled(source, name), margin - 2) + "  "
            spots = tuple(
                Spot(margin + axis.column(each.time), ActionTarget(source, name, each.task, event=each), each.seq)
                for each in own
            )
            draw = partial(_lane, label, axis, read[source].lanes.get(name, []), own)
            rows.append(Row((), ActionTarget(source, name), (source.label, name), draw, spots))
    legend = _legend(list(read.values()), axis, width - 4)
    fault = next((each.error for each in read.values() if each.error), "")
    return PaneContent(
        "Timeline",
        rows,
        note=joined([(f"the last {SPANS[span]}", "muted"), (fault, "bad")]),
        foot=legend[0] if len(legend) == 1 else (),
        empty="No agent has run in this time." + context.hint("farther", "for a longer one") if read else "Reading…",
        heading=(*(legend if len(legend) > 1 else ()), ((" " * margin + _ticks(axis), "muted"),)) if rows else (),
    )


def _names(context: RoomContext, source: DataSource, history: History) -> list[str]:
    """In the team pane's order, and then those that have gone."""
    active = history.lanes.keys() | {event.agent for event in history.marks if event.agent}
    present = sorted(source.state.agents.values(), key=lambda agent: (agent.spec.team, SORTS[context.sort](agent)))
    return [agent.name for agent in present if agent.name in active] + sorted(active - source.state.agents.keys())


def _lane(label: str, axis: Axis, stretches: list[Stretch], marks: list[Event]) -> Line:
    """A cell shows what took most of its time, or its gravest mark."""
    start, step = axis.start, axis.step
    shares: list[dict[str, float]] = [defaultdict(float) for _ in range(axis.cells)]
    for each in stretches:
        for at in range(max(0, axis.column(each.start)), axis.column(each.end - _INSTANT_S) + 1):
            shares[at][each.use] += min(each.end, start + (at + 1) * step) - max(each.start, start + at * step)
    cells: list[Span] = [
        USES.get(max(share, key=share.__getitem__), USES["other"])[:2] if share else (" ", "") for share in shares
    ]
    for event in sorted(marks, key=lambda each: -_GRAVITY.index(each.kind)):
        glyph, tone, _ = MARKS[event.kind]
        cells[axis.column(event.time)] = glyph, f"bold {tone}"
    return ((label, ""), *runs(cells))


def _ticks(axis: Axis) -> str:
    every = next((each for each in _TICKS_S if each / axis.step >= _TICK_CELLS), _TICKS_S[-1])
    local = axis.start + time.localtime(axis.start).tm_gmtoff
    moment, text = axis.start + -local % every, ""
    while moment <= axis.until:
        label, at = time.strftime("╷%H:%M", time.localtime(moment)), axis.column(moment)
        if len(text) <= at <= axis.cells - len(label) - len(" now"):
            text = text.ljust(at) + label
        moment += every
    return text.ljust(axis.cells - len("now")) + "now"


def _legend(histories: list[History], axis: Axis, width: int) -> list[Line]:
    """Of what the lanes hold, in as few lines as it fits."""
    start = axis.start
    used = {each.use for history in histories for lane in history.lanes.values() for each in lane if each.end > start}
    kinds = {each.kind for history in histories for each in history.marks if each.time >= start}
    marks = {word: (glyph, tone) for kind, (glyph, tone, word) in MARKS.items() if kind in kinds}
    keys = [key for use, key in USES.items() if use in used or (use == "other" and used - USES.keys())]
    keys += [(glyph, f"bold {tone}", word) for word, (glyph, tone) in reversed(marks.items())]
    lines: list[Line] = [()]
    for glyph, tone, word in keys:
        entry = (glyph, tone), (f" {word}  ", "muted")
        if width_of(lines[-1] + entry) > width + 2:
            lines.append(())
        lines[-1] += entry
    return [(*line[:-1], (line[-1][0].rstrip(), "muted")) for line in lines if line]
