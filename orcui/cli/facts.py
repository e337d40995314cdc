"""`status`, `log` and `inbox`. They read the store, and take no lock."""

import json as jsonlib
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Annotated, Any

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import iso, moment, print_json, print_lines, table
from orcui.cli.tasks import rows, summary
from orcui.client.reader import StoreReader
from orcui.host.paths import Paths, locate
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.errors import OrcuiError
from orcui.model.event import Event
from orcui.model.state import Snapshot, State
from orcui.model.team import Team
from orcui.model.text import gist, plain

FOLLOW_EVERY_S = 0.25


def status(
    project: ProjectOption = None,
    json: JsonOption = False,
    line: Annotated[bool, typer.Option("--line", help="One short line, for the tmux status bar.")] = False,
) -> None:
    """Show the teams, agents and tasks as they are now."""
    paths = locate(project)
    with closing(StoreReader(paths)) as reader:
        now = reader.snapshot()
    if not paths.database.exists() and paths.config.exists():
        _show_as_configured(now.state, paths)
    if json:
        print_json(_status_json(now))
    else:
        print_lines([_one_line(now)] if line else _status_lines(now))


def _show_as_configured(state: State, paths: Paths) -> None:
    from orcui.host.config import load_config

    for number, (name, spec) in enumerate(load_config(paths).settings.agents.items(), 1):
        state.agents[name] = Agent(f"a{number}", name, spec, want="stopped")
        state.teams.setdefault(spec.team, Team(spec.team))


def _agent_json(now: Snapshot, agent: Agent) -> dict[str, Any]:
    spec, alive = agent.spec, agent.process and agent.seen.state != "exited"
    return {
        "id": agent.id,
        "name": agent.name,
        "kind": spec.kind,
        "role": spec.role,
        "team": spec.team if agent.teamed else None,
        "state": agent.state,
        "since": iso(agent.since_time or None),
        "pane": agent.pane,
        "pid": agent.process.pid if agent.process and alive else None,
        "generation": agent.generation,
        "permanent": agent.permanent,
        "adopted": agent.adopted,
        "paused": agent.paused,
        "human_present": now.state.human_present(agent, now.time),
        "role_context": spec.role_context,
        "folder": agent.folder,
        "task": agent.task,
        "resets_at": iso(agent.resets_time) if agent.state == "limited" else None,
        "artifact": agent.artifact,
    }


def _status_json(now: Snapshot) -> dict[str, Any]:
    state, meta = now.state, now.state.meta
    engine = {
        "running": now.running,
        "pid": state.pulse.pid if now.running else None,
        "last_tick": iso(state.pulse.time or None),
    }
    return {
        "engine": engine | {"paused": meta.paused, "dry_run": meta.dry_run},
        "teams": [
            {"name": team.name, "goal": team.goal, "strikes": team.strikes.level, "clock": team.standing or "running"}
            | {"paused": bool(team.paused), "failing": team.red}
            for team in state.teams.values()
        ],
        "agents": [_agent_json(now, agent) for agent in state.agents.values()],
        "tasks": [summary(task) for task in state.tasks.values()],
        "attention": [
            {"agent": item.agent, "task": item.task, "text": f"{item.text} Remedy: {item.command}", "kind": item.kind}
            | {"remedy": item.command, "time": iso(item.time)}
            for item in state.attention.values()
        ],
        "found": [{key: getattr(each, key) for key in each.__struct_fields__} for each in meta.found],
    }


def _one_line(now: Snapshot) -> str:
    state = now.state
    counts = Counter(agent.state for agent in state.agents.values() if agent.state != "stopped")
    tasks = [task for task in state.tasks.values() if task.status != "cancelled"]
    parts = [f"{len(state.attention)} need you"] * bool(state.attention)
    parts += ["not running"] if not now.running else ["paused"] * state.meta.paused + ["dry run"] * state.meta.dry_run
    parts += [f"{count} {name}" for name, count in counts.most_common(3) if now.running]
    parts += [f"{sum(not task.open for task in tasks)}/{len(tasks)} done"] * bool(tasks)
    return "orcui: " + (", ".join(parts) or "no agents")


def _note(now: Snapshot, agent: Agent) -> str:
    if agent.state == "limited" and agent.resets_time:
        return f"resets in {format_duration(agent.resets_time - now.time)}"
    if now.state.human_present(agent, now.time):
        return "you are typing there, so rules leave it alone"
    return "paused" * agent.paused


def _status_lines(now: Snapshot) -> Iterator[str]:
    state, meta = now.state, now.state.meta
    modes = ", paused" * meta.paused + ", as a dry run" * meta.dry_run
    age = now.time - state.pulse.time
    if not now.running:
        last = f" This is how things stood {format_duration(age)} ago." * bool(state.pulse.time)
        yield f"Nothing is supervising {meta.root}.{last}"
    else:
        yield f"Supervising {meta.root}{modes}." + f" The last tick was {format_duration(age)} ago." * (age > 10)
    if state.attention:
        yield "\nNeeds you"
        yield from (f"  {gist(item.text, 600)}\n    {item.command}" for item in state.attention.values())
    for team in state.teams.values():
        agents = [agent for agent in state.agents.values() if agent.spec.team == team.name]
        goal = f": {gist(team.goal)}" if team.goal else ""
        strikes = f" (strike {team.strikes.level})" * bool(team.strikes.level)
        yield from table(
            f"Team {team.name}{strikes}{goal}",
            [
                (
                    agent.name + "*" * agent.permanent,
                    agent.spec.role,
                    agent.state,
                    format_duration(now.time - agent.since_time) if agent.since_time else "",
                    agent.task or "",
                    _note(now, agent),
                )
                for agent in agents
            ],
        )
        if team.red:
            yield f"  The check still fails: {gist(', '.join(team.red), 300)}"
    closed = Counter(task.status for task in state.tasks.values() if not task.open)
    yield from table("Open tasks", rows([task for task in state.tasks.values() if task.open]))
    if closed:
        yield "\n" + ", ".join(f"{count} {name}" for name, count in closed.items()) + ". See `orcui task list`."
    found = [(each.pane, each.kind, each.state, each.session, each.folder) for each in meta.found]
    yield from table("Not supervised (`orcui adopt PANE --name NAME`)", found)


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
    with closing(StoreReader(locate(project))) as reader:
        after, limit = 0, last or -1
        while True:
            for event in reader.events(after=after, limit=limit, agent=agent, task=task):
                print(event_line(event, json, evidence), flush=follow_)
                after = event.seq
            if not follow_:
                return
            limit = -1
            time.sleep(FOLLOW_EVERY_S)


def follow(paths: Paths) -> None:
    """Print events from now on, beside an engine that reports its own faults."""
    with suppress(OrcuiError, OSError), closing(StoreReader(paths)) as reader:
        after = reader.snapshot().last_seq
        while True:
            for event in reader.events(after=after, limit=-1):
                print(event_line(event), flush=True)
                after = event.seq
            time.sleep(FOLLOW_EVERY_S)


def inbox(project: ProjectOption = None, json: JsonOption = False) -> None:
    """Show your latest messages."""
    from orcui.cli.giving import caller_of

    with closing(StoreReader(locate(project))) as reader:
        state = reader.snapshot().state
        caller = caller_of(state)
        name = next((agent.name for agent in state.agents.values() if caller and agent.id == caller.id), "?")
        events = reader.events(limit=20, agent=name, kinds=("message",)) if caller else reader.events(kinds=("letter",))
    if json:
        print_json(
            [{"id": e.ref, "time": iso(e.time), "from": e.actor, "text": e.evidence.get("sent")} for e in events]
        )
    else:
        letters = [f"{moment(e.time):%m-%d %H:%M} from {e.actor}:\n{e.evidence.get('sent', '')}\n" for e in events]
        print_lines(letters or ["There is no message."])
