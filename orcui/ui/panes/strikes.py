"""A PM's strike clock: in words for its row, as an axis under it, and with its latest marks on its page."""

from orcui.model.durations import format_duration
from orcui.model.team import Team
from orcui.ui.content import Row
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span, joined, runs, width_of
from orcui.ui.symbols import clock

_NEXT = ("strike 1", "strike 2", "replaced")
_TONES = ("muted", "warn", "bad")
_MARKS = {
    "strike 1": ("▲", "warn"),
    "strike 2": ("▲", "bad"),
    "replaced": ("↻", "bad"),
    "extended": ("+", "info"),
    "cleared": ("✓", "ok"),
}


def strike_spans(source: DataSource, team: Team, width: int) -> list[Span]:
    """Nothing while it has no strike and its clock stands."""
    strikes, level = team.strikes, min(team.strikes.level, 2)
    has = (f"▲ strike {strikes.level}" * bool(level), f"bold {_TONES[level]}")
    if _standing(source, team):
        return [has]
    left = strikes.due(source.state.settings.strikes.deadlines) - strikes.elapsed
    when = f"in {format_duration(left)}" if left > 0 and strikes.level < 3 else "now"
    whole: list[Span] = [has, (f"{_NEXT[level]} {when}", _TONES[level])]
    return whole if width_of(joined(whole)) <= width else [has, (f"{format_duration(left)} left", _TONES[level])]


def _standing(source: DataSource, team: Team) -> str:
    return team.standing if source.snapshot.running else "nothing is supervising"


def clock_line(source: DataSource, team: Team, width: int) -> Line:
    strikes, deadlines = team.strikes, source.state.settings.strikes.deadlines
    stops = [each + strikes.extension for each in (deadlines.first, deadlines.second, deadlines.replace)]
    level, standing = min(strikes.level, 2), _standing(source, team)
    stops[level] = strikes.due(deadlines)
    for mark in team.marks:  # a strike that has fallen stands where it fell; the latest of each kind is this round's
        if mark.kind in _NEXT[:level]:
            stops[_NEXT.index(mark.kind)] = mark.elapsed
    length = max(2, min(width // 2, 30))

    def column(seconds: float) -> int:
        return min(length - 1, round(seconds / (max(stops) or 1) * (length - 1)))

    run = column(strikes.elapsed) + bool(strikes.elapsed)
    cells: list[Span] = [("━", "muted" if standing else _TONES[level])] * run
    cells += [("─", "border")] * (length - run)
    for index, stop in enumerate(stops):
        passed = index < strikes.level
        cells[column(stop)] = (("▲▲✕" if passed else "△△✕")[index], _TONES[min(index + 1, 2)] if passed else "muted")
    idle = f"its team has idled {format_duration(strikes.elapsed)} of {format_duration(max(stops))}"
    return (*runs(cells), (f"  the clock stands: {standing}" if standing else f"  {idle}", "muted"))


def strike_rows(source: DataSource, team: Team, pm: str, width: int) -> list[Row]:
    now = joined(strike_spans(source, team, width))
    rows = [*([Row(now)] if now else []), Row(clock_line(source, team, width))]
    for mark in reversed(team.marks):
        glyph, tone = _MARKS[mark.kind]
        line = (
            (clock(mark.time, source.now) + " ", "muted"),
            (f"{glyph} {mark.kind}", tone),
            (f" at {format_duration(mark.elapsed)}", "muted"),
        )
        story = ActionTarget(source, pm, refs=(mark.ref,) if mark.ref else (), about=f"{pm}: {mark.kind}")
        rows.append(Row(line, story, (source.label, team.name, mark)))
    return rows
