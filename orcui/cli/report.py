"""`orcui report`: the morning summary, as text or JSON."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import table
from orcui.model.durations import format_duration, moment, parse_duration
from orcui.model.errors import UsageError
from orcui.model.text import clip, gist, plain

if TYPE_CHECKING:
    from orcui.client.report import Report
    from orcui.client.usage import Usage

SinceOption = Annotated[
    str, typer.Option("--since", metavar="WHEN", help="A duration such as 8h, or a time such as 2026-03-01T22:00.")
]


def report(project: ProjectOption = None, since: SinceOption = "24h", json: JsonOption = False) -> None:
    """Show what happened and what it cost."""
    import msgspec

    from orcui.client.reader import StoreReader
    from orcui.client.report import build_report
    from orcui.host.paths import locate_agents

    start = read_since(since, time.time())
    with closing(StoreReader(locate_agents(project))) as reader:
        made = build_report(reader, start)
    if json:
        data = msgspec.to_builtins(made)
        dated = ("questions", "notes", "done", "blocked", "parked", "failovers", "interventions")
        for row in (data, *(row for part in dated for row in data[part])):
            row.update({key: _moment(row[key]).isoformat() for key in row.keys() & {"since", "until", "time"}})
        print(msgspec.json.format(msgspec.json.encode(data)).decode())
    else:
        print(plain("\n".join(_lines(made))))


def read_since(text: str, now: float) -> float:
    with suppress(ValueError):
        return max(0, now - parse_duration(text))
    try:
        start = datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise UsageError(f"--since {text!r} is no duration or time. Write it as 8h or as 2026-03-01T22:00.") from None
    if start > now:
        raise UsageError(f"--since {text} is in the future. Give an earlier time, or a duration such as 8h.")
    return max(0, start)


def _moment(seconds: float) -> datetime:
    return moment(int(seconds))


def _lines(made: "Report") -> Iterator[str]:
    yield f"From {_moment(made.since):%Y-%m-%d %H:%M} to {_moment(made.until):%Y-%m-%d %H:%M %Z}"
    yield made.headline
    yield from _questions(made)
    yield from _notes(made)
    for team, failures in made.red.items():
        yield f"Failing in {team}: {gist(', '.join(failures))}"
    lost = made.lost
    sleep, dialogs, limits, asked = map(format_duration, (lost.sleep, lost.dialogs, lost.limits, lost.questions))
    yield f"Time lost: {sleep} to sleep, {dialogs} to dialogs, {limits} to usage limits, {asked} to questions."
    yield from table(
        "Done",
        [(t.id, t.outcome, t.assignee or "-", gist(t.title, 80), t.pull_request or "") for t in made.done],
    )
    yield from table(
        "Blocked",
        [(t.id, t.reason, gist(t.title, 60) + (t.summary and f": {gist(t.summary, 100)}")) for t in made.blocked],
    )
    yield from table(
        "Parked", [(t.id, t.reason, f"{gist(t.title, 60)}: waits for {gist(t.waits_for, 300)}") for t in made.parked]
    )
    yield from table("Failovers", [(f"{_moment(each.time):%a %H:%M}", each.text) for each in made.failovers])
    yield from _hours(made)
    yield from table(
        "Interventions" + " (only the newest)" * made.truncated,
        [
            (f"{_moment(each.time):%a %H:%M}", each.kind, each.agent or "-", f"{gist(each.text, 80)} → {each.outcome}")
            for each in made.interventions
        ],
    )
    if made.agents:
        header = ("", "busy", "idle", "limited", "input", "output", "cache read", "cache write", "cost")
        yield from table("Time and tokens", [header, *map(_usage, (*made.agents, made.total))], numbers=True)
        yield from (f"  {gap}" for gap in made.gaps)
    yield from table("Permanent workers", [(each.name, each.verdict, each.why) for each in made.break_even])


def _questions(made: "Report") -> Iterator[str]:
    if not made.questions:
        return
    yield "\nQuestions"
    for each in made.questions:
        who = " on ".join(filter(None, (each.agent, each.task))) + " (parked)" * each.parked
        yield f"  {who}, {format_duration(made.until - each.time)} ago:"
        yield from (f"    {line}" for line in plain(each.text).splitlines())
        yield f"  Answer with: {each.command}"
    yield ""


def _notes(made: "Report") -> Iterator[str]:
    yield from ["Notes" if made.questions else "\nNotes"] * bool(made.notes)
    for each in made.notes:
        who = " on ".join(filter(None, (each.sender, each.task))) + " (unread)" * each.unread
        yield f"  {who}, {_moment(each.time):%a %H:%M}:"
        yield from (f"    {line}" for line in clip(plain(each.text), 2000).splitlines())
    yield from [""] * bool(made.notes)


def _hours(made: "Report") -> Iterator[str]:
    from orcui.client.hours import USES, WORDS

    if not any(any(each.seconds.values()) for each in made.hours):
        return
    uses = [*USES[:5], *(use for use in USES[5:] if any(each.seconds[use] >= 1 for each in made.hours))]
    rows = [
        (each.name, *map(format_duration, (*(each.seconds[use] for use in uses), sum(each.seconds.values()))))
        for each in made.hours
    ]
    yield from table("Workers' hours", [("", *(WORDS[use] for use in uses), "in all"), *rows], numbers=True)


def _usage(used: "Usage") -> tuple[str, ...]:
    tokens, lacks = used.tokens, "tokens" in used.unknown
    counts = (tokens.input, tokens.output, tokens.cache_read, tokens.cache_write)
    return (
        used.name,
        *(format_duration(seconds) if used.seconds else "-" for seconds in (used.busy, used.idle, used.limited)),
        *(f"{count:,}{'+' * lacks}" if tokens.total else "unknown" if lacks else "-" for count in counts),
        used.dollars or "-",
    )
