"""Each PM's strike clock: a countdown, a time axis, and the latest marks."""

from itertools import groupby

from orcui.model.durations import format_duration
from orcui.model.settings import Deadlines
from orcui.model.team import Team
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span
from orcui.ui.symbols import clock

_NEXT = ("strike 1", "strike 2", "replacement")
_TONES = ("info", "warn", "bad")
_MARKS = {
    "strike 1": ("▲", "warn"),
    "strike 2": ("▲", "bad"),
    "replaced": ("↻", "bad"),
    "extended": ("+", "info"),
    "cleared": ("✓", "ok"),
}
MARKS_SHOWN = 4


def strikes_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    led = [
        (source, team, lead.name)
        for source in context.sources
        for team in source.state.teams.values()
        if (lead := source.state.pm(team.name)) and matches(search_text, team.name, lead.name, source.label)
    ]
    rows = []
    for source, team, pm in sorted(led, key=lambda each: (-each[1].strikes.level, bool(each[1].standing))):
        deadlines = source.state.settings.strikes.deadlines
        refs = tuple(mark.ref for mark in team.marks[-MARKS_SHOWN:] if mark.ref)
        target = ActionTarget(source, pm, team_name=team.name, refs=refs, about=f"Strikes of {pm}")
        line = ((context.titled(source, pm) + "  ", "bold"), _countdown(source, team, deadlines))
        rows.append(Row(line, target, (source.label, team.name)))
        if len(led) == 1 or team.strikes.elapsed or not team.standing:
            rows += [Row(each) for each in _axis(team, deadlines, width)]
        for mark in team.marks[::-1][: MARKS_SHOWN if len(led) == 1 else 1]:
            glyph, tone = _MARKS[mark.kind]
            line_of_mark = (
                (clock(mark.time, source.now) + " ", "muted"),
                (f"{glyph} {mark.kind}", tone),
                (f" at {format_duration(mark.elapsed)}", "muted"),
            )
            story = ActionTarget(source, pm, refs=(mark.ref,) if mark.ref else (), about=f"{pm}: {mark.kind}")
            rows.append(Row(line_of_mark, story, (source.label, team.name, mark)))
    return PaneContent("PM strikes", rows)


def _countdown(source: DataSource, team: Team, deadlines: Deadlines) -> Span:
    standing = team.standing if source.snapshot.running else "nothing is supervising"
    if standing:
        return f"‖ {standing}", "muted"
    level = min(team.strikes.level, 2)
    left = team.strikes.due(deadlines) - team.strikes.elapsed
    return f"{_NEXT[level]} {f'in {format_duration(left)}' if left > 0 else 'is due'}", f"bold {_TONES[level]}"


def _axis(team: Team, deadlines: Deadlines, width: int) -> tuple[Line, Line]:
    strikes = team.strikes
    stops = [each + strikes.extension for each in (deadlines.first, deadlines.second, deadlines.replace)]
    level = min(strikes.level, 2)
    stops[level] = strikes.due(deadlines)
    for mark in team.marks:  # a strike that has fallen stands where it fell; the latest of each kind is this round's
        if mark.kind in _NEXT[:level]:
            stops[_NEXT.index(mark.kind)] = mark.elapsed
    width = max(width, 2)

    def column(seconds: float) -> int:
        return min(width - 1, round(seconds / (max(stops) or 1) * (width - 1)))

    run = column(strikes.elapsed) + bool(strikes.elapsed)
    cells = [("━", "muted" if team.standing else _TONES[level])] * run + [("─", "border")] * (width - run)
    labels = "0"
    for index, stop in enumerate(stops):
        passed = index < strikes.level
        cells[column(stop)] = (("▲▲✕" if passed else "△△✕")[index], _TONES[min(index + 1, 2)] if passed else "muted")
        label = format_duration(stop)
        start = min(column(stop) - len(label) // 2, width - len(label))
        labels = labels.ljust(start) + label if start > len(labels) else labels
    axis = tuple(("".join(glyph for glyph, _ in same), tone) for tone, same in groupby(cells, lambda each: each[1]))
    return axis, ((labels, "muted"),)
