"""`status` and `log`. They read the store, and take no lock."""

import json as jsonlib
import signal
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.overview import show_status
from orcui.cli.printing import iso
from orcui.client.reader import StoreReader
from orcui.host.paths import Paths, locate_agents
from orcui.model.durations import moment
from orcui.model.errors import OrcuiError
from orcui.model.event import Event
from orcui.model.text import gist, plain

FOLLOW_EVERY_S = 0.25


def status(
    project: ProjectOption = None,
    json: JsonOption = False,
    line: Annotated[bool, typer.Option("--line", help="One short line, for the tmux status bar.")] = False,
) -> None:
    """Show the teams, agents and tasks as they are now."""
    show_status(project, json, line)


def event_line(event: Event, as_json: bool = False, evidence: bool = False) -> str:
    if as_json:
        facts = {"seq": event.seq, "time": iso(event.time)}
        facts |= {key: getattr(event, key) for key in ("kind", "actor", "agent", "task", "text", "ref")}
        return jsonlib.dumps(facts | ({"evidence": event.evidence} if evidence else {}))
    by = f" (by {event.actor})" * (event.actor not in ("rule", event.agent))
    line = f"{moment(event.time):%m-%d %H:%M:%S}  {event.kind:<9} {event.agent or '-':<14} {gist(event.text, 400)}{by}"
    shown = (f"    {key}: " + text.replace("\n", "\n      ") for key, text in event.evidence.items() if evidence)
    return plain("\n".join([line, *shown]))


def log(
    follow_: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new events.")] = False,
    agent: Annotated[str | None, typer.Option("--agent", metavar="NAME", help="Only this agent's.")] = None,
    task: Annotated[str | None, typer.Option("--task", metavar="ID", help="Only this task's.")] = None,
    last: Annotated[int, typer.Option("--last", "-n", min=0, help="How many to show; 0 is all.")] = 1000,
    evidence: Annotated[bool, typer.Option("--evidence", help="Also what backs each event.")] = False,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Show what happened."""
    with closing(StoreReader(locate_agents(project))) as reader:
        events = reader.events(limit=last or -1, agent=agent, task=task)
        later = _coming(reader, events[-1].seq if events else 0, agent, task) if follow_ else ()
        for event in chain(events, later):
            print(event_line(event, json, evidence), flush=follow_)


def _coming(reader: StoreReader, after: int, agent: str | None = None, task: str | None = None) -> Iterator[Event]:
    while True:
        time.sleep(FOLLOW_EVERY_S)
        for event in reader.events(after=after, limit=-1, agent=agent, task=task):
            after = event.seq
            yield event


def follow(paths: Paths) -> None:
    """Print events from now on, beside an engine that reports its own faults."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])  # or `stty tostop` would stop it in the background
    with suppress(OrcuiError, OSError), closing(StoreReader(paths)) as reader:
        for event in _coming(reader, reader.snapshot().last_seq):
            print(event_line(event), flush=True)
