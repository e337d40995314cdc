"""What `status` prints."""

import json as jsonlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

from orcui.cli.printing import iso, print_lines, table
from orcui.client.health import health, hold_of, rung_of, strike_of
from orcui.client.reader import StoreReader
from orcui.host.engine_lock import SUSPENDED
from orcui.host.paths import Paths, locate_agents
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.receipt import Result
from orcui.model.state import Snapshot, State
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.model.text import gist


def show_status(project: Path | None, json: bool, line: bool) -> None:
    paths = locate_agents(project)
    with closing(StoreReader(paths)) as reader:
        now = reader.open_work()
        if not paths.database.exists() and paths.config.exists():
            _show_as_configured(now.state, paths)
        if json:
            print(jsonlib.dumps(_status_json(now), indent=2).removesuffix("\n}"), end=',\n  "tasks": [')
            for at, part in enumerate(reader.tasks_as_json(now.state)):
                print("," if at else "", part, sep="", end="")
            print("]\n}")
        else:
            print_lines([_one_line(now)] if line else _status_lines(now))


def _show_as_configured(state: State, paths: Paths) -> None:
    from orcui.config.loader import load_config

    for number, (name, spec) in enumerate(load_config(paths).settings.agents.items(), 1):
        state.agents[name] = Agent(f"a{number}", name, spec)
        state.teams.setdefault(spec.team, Team(spec.team))


def _agent_json(now: Snapshot, agent: Agent) -> dict[str, Any]:
    spec = agent.spec
    return {
        "id": agent.id,
        "name": agent.name,
        "kind": spec.kind,
        "role": spec.role,
        "team": spec.team if agent.teamed else None,
        "state": agent.state,
        "since": iso(agent.observed.since_time or None),
        "pane": agent.pane,
        "pid": agent.process.pid if agent.process and agent.alive else None,
        "generation": agent.generation,
        "permanent": agent.permanent,
        "adopted": agent.adopted,
        "paused": agent.paused,
        "human_present": now.state.human_present(agent, now.time),
        "role_context": spec.role_context,
        "folder": agent.folder,
        "task": agent.task,
        "resets_at": iso(agent.limits.resets_time) if agent.state == "limited" else None,
        "role_file": agent.lifecycle.role_file if spec.role_context else None,
        "artifact": agent.lifecycle.artifact,
    }


def _status_json(now: Snapshot) -> dict[str, Any]:
    state, meta = now.state, now.state.meta
    engine = {
        "running": now.running,
        "pid": state.pulse.pid if now.running else None,
        "last_tick": iso(state.pulse.time or None),
    }
    standing = health(now)
    return {
        "health": {"level": standing.level, "phrases": standing.phrases, "unread": standing.unread},
        "engine": engine | {"paused": meta.paused, "dry_run": meta.dry_run, "suspended": now.suspended},
        "teams": [
            {"name": team.name, "goal": team.goal, "strikes": team.strikes.level, "clock": team.standing or "running"}
            | {"paused": bool(team.paused), "failing": team.red}
            for team in state.teams.values()
        ],
        "agents": [_agent_json(now, agent) for agent in state.agents.values()],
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
    done = state.closed("done")
    total = done + sum(task.open for task in state.tasks.values())
    parts = health(now).phrases
    parts += [f"{count} {name}" for name, count in counts.most_common(3) if now.running and not now.suspended]
    parts += [f"{done}/{total} done"] * bool(total)
    return "orcui: " + (", ".join(parts) or "no agents")


def _note(now: Snapshot, agent: Agent) -> str:
    state, resets = now.state, agent.limits.resets_time if agent.state == "limited" else None
    strike, rung, role_file = strike_of(state, agent), rung_of(state, agent), agent.lifecycle.role_file
    notes = {
        f"strike {strike}": strike,
        f"rung {rung}": rung,
        f"resets in {format_duration((resets or now.time) - now.time)}": resets,
        "paused": agent.paused,
        "work waits": hold_of(state, agent),
        "you are typing there, so rules leave it alone": state.human_present(agent, now.time),
        f"role file {role_file}": role_file != "same",
    }
    return ", ".join(note for note, holds in notes.items() if holds)


def _status_lines(now: Snapshot) -> Iterator[str]:
    state, meta = now.state, now.state.meta
    age, standing = now.time - state.pulse.time, health(now)
    if not now.running:
        last = f" This is how things stood {format_duration(age)} ago." * bool(state.pulse.time)
        yield f"Nothing is supervising {meta.root}.{last}"
    elif now.suspended:
        yield f"Nothing is supervising {meta.root}. {SUSPENDED}"
    else:
        yield f"Supervising {meta.root}" + ", paused" * meta.paused + ", as a dry run" * meta.dry_run + "."
    yield f"Now: {standing.text}." + " See `orcui inbox`." * bool(standing.unread)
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
                    format_duration(now.time - agent.observed.since_time) if agent.observed.since_time else "",
                    agent.task or "",
                    _note(now, agent),
                )
                for agent in agents
            ],
        )
        if team.red:
            yield f"  The check still fails: {gist(', '.join(team.red), 300)}"
    done, results = _counts(state, "done"), ", ".join(_counts(state, *get_args(Result)))
    closed = [*(each + f" ({results})" * bool(results) for each in done), *_counts(state, "cancelled")]
    yield from table("Open tasks", rows([task for task in state.tasks.values() if task.open]))
    if closed:
        yield "\n" + ", ".join(closed) + ". See `orcui task list`."
    found = [(each.pane, each.kind, each.state, each.session, each.folder) for each in meta.found]
    yield from table("Not supervised (`orcui adopt PANE --name NAME`)", found)


def _counts(state: State, *names: str) -> list[str]:
    return [f"{count} {name}" for name in names if (count := state.closed(name))]


def status_of(each: Task) -> str:
    note = each.outcome if each.status == "done" else each.reason or each.step
    return each.status + f" ({note})" * bool(note)


def _title(each: Task) -> str:
    return gist(each.title, 100) + (f" (waits for {each.parked.waits_for})" if each.parked else "")


def rows(tasks: list[Task]) -> list[tuple[str, ...]]:
    return [(each.id, status_of(each), each.priority, each.assignee or "-", _title(each)) for each in tasks]
