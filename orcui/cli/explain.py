"""`orcui explain`: why orcui reads an agent, or a recorded sample, as it does."""

import json as jsonlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import iso, print_json, print_lines
from orcui.host.paths import locate_agents
from orcui.model.durations import moment
from orcui.model.errors import UsageError
from orcui.model.observation import Reading, Screen, Seen
from orcui.model.settings import AgentSpec, Kind, Patterns
from orcui.model.text import gist

Row = dict[str, Any]


def explain(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="An agent.")] = None,
    screens: Annotated[Path | None, typer.Option("--screens", metavar="F", help="Screens, as JSON Lines.")] = None,
    replies: Annotated[Path | None, typer.Option("--replies", metavar="F", help="Replies, as JSON Lines.")] = None,
    bundle: Annotated[Path | None, typer.Option(metavar="FILE", help="Write what a bug report needs.")] = None,
    expect: Annotated[str | None, typer.Option(metavar="STATE", help="For the bundle: its true state.")] = None,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Say why orcui reads an agent, or recorded samples, as it does."""
    if sum(each is not None for each in (name, screens, replies)) != 1:
        raise UsageError("Give one of NAME, --screens F and --replies F.")
    if (bundle and not name) or (expect and not bundle):
        raise UsageError("--bundle goes with NAME, and --expect with --bundle.")
    if expect not in (None, *get_args(Seen)):
        raise UsageError(f"--expect takes one of: {', '.join(get_args(Seen))}.")
    if screens or replies:
        for result in _each_row(screens or replies or Path(), _screen if screens else _reply):
            print(jsonlib.dumps(result))
        return
    facts = _agent(name or "", project)
    if bundle:
        from orcui.cli import bundle as report
        from orcui.cli.submit import human_only

        human_only(paths := locate_agents(project))
        report.write(report.bundle(paths, name or "", facts, expect, time.time()), bundle)
        typer.echo(
            f"Wrote {bundle}. Known secrets are masked, but it shows your work: read it before you share it.", err=json
        )
    if json:
        print_json(facts)
    elif not bundle:
        print_lines([f"{key.replace('_', ' ')}: {text}" for key, value in facts.items() if (text := _in_words(value))])


def _in_words(value: str | bool | list[str] | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return gist("; ".join(value) if isinstance(value, list) else value or "", 600)


def _each_row(path: Path, read: Callable[[Row], Row]) -> Iterator[Row]:
    try:
        lines = path.read_text("utf-8-sig", errors="replace").split("\n")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = msgspec.convert(jsonlib.loads(line), Row)
                yield {"id": row.get("id"), **read(row)}
        except (ValueError, msgspec.ValidationError) as error:
            raise UsageError(f"{path}, line {number}: {error}.") from None


class _Recorded(msgspec.Struct):
    kind: Kind = "claude"
    now: str | float | None = None
    patterns: Patterns = msgspec.field(default_factory=Patterns)


def _reading(reading: Reading) -> Row:
    facts: Row = {"state": reading.state, "draft": bool(reading.draft), "accepts_text": reading.accepts_text}
    return facts | {"last_reply": reading.last_reply, "resets_at": iso(reading.resets_at), "why": reading.why}


def _screen(row: Row) -> Row:
    from orcui.adapters import adapter_for

    given = {key: value for key, value in row.items() if value is not None}
    about = msgspec.convert(given, _Recorded)
    now = datetime.fromisoformat(about.now) if isinstance(about.now, str) else moment(about.now or time.time())
    screen = msgspec.convert(given, Screen, strict=False)
    spec = AgentSpec(about.kind, patterns=about.patterns)
    return _reading(adapter_for(about.kind).read_screen(screen, now if now.tzinfo else now.astimezone(), spec))


class _Said(msgspec.Struct):
    text: str


def _reply(row: Row) -> Row:
    from orcui.replies import read_reply

    return msgspec.structs.asdict(read_reply(msgspec.convert(row, _Said).text))


def _agent(name: str, project: Path | None) -> Row:
    from orcui.adapters import adapter_for
    from orcui.client.reader import StoreReader
    from orcui.engine.world_setup import world_of
    from orcui.replies import read_reply
    from orcui.rules import gate

    paths = locate_agents(project)
    with closing(StoreReader(paths)) as reader:
        now = reader.snapshot()
    agent = now.state.agent(name)
    world = world_of(now.state, paths, now.time, adapter_for, lambda _: "")
    world.automatic = now.running
    verdict = read_reply(agent.conversation.last_reply) if agent.conversation.last_reply else None
    return {
        "name": name,
        **_reading(agent.seen),
        "state": agent.state,
        "seen_at": iso(now.state.pulse.time),
        "last_reply": agent.conversation.last_reply or agent.seen.last_reply,
        "verdict": verdict and f"{verdict.verdict}: {verdict.why}",
        "turns_from": "its transcript" if agent.observed.cursor.live else "its screen",
        "status_file": agent.observed.session.status,
        "rules": f"leave it alone: {why}" if (why := gate.closed(world, agent)) else "may act on it",
        "strike_clock": (world.team(agent.spec.team).standing or "running") if agent.is_pm else None,
        "messages": [
            f"{each.id} is {each.status}" + f", as {each.why}" * bool(each.why)
            for each in world.state.waiting_for(agent)
        ],
    }
