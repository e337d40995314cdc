"""Team status: every agent under its team, then the agents that nobody supervises."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from orcui.client.health import rung_of, strike_of
from orcui.model.agent import Agent
from orcui.model.message import Message
from orcui.model.task import Task
from orcui.model.text import counted, gist
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.panes.agent_row import AgentTable
from orcui.ui.panes.ladders import latest_line
from orcui.ui.panes.strikes import clock_line
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span, cell, joined, spread
from orcui.ui.symbols import STATES, state_span

_URGENCY = list(STATES)
_UNDER: Span = ("  └ ", "border")
SORTS: dict[str, Callable[[Agent], tuple[object, ...]]] = {
    "role": lambda agent: (not agent.is_pm, not agent.permanent, len(agent.id), agent.id),
    "state": lambda agent: (_URGENCY.index(agent.state), agent.name),
    "time in state": lambda agent: (agent.observed.since_time, agent.name),
    "name": lambda agent: (agent.name.casefold(),),
}


def team_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    everyone = [agent for source in context.sources for agent in source.state.agents.values()]
    table = AgentTable(context, width)
    rows: list[Row] = []
    for source in context.sources:
        held, parked = defaultdict(list), source.index.parked
        for message in source.state.messages.values():
            if message.status == "held" and message.why:
                held[message.to].append(message)
        for team, agents in _groups(source, search_text).items():
            rows += _team_rows(context, source, team, agents, width)
            for agent in sorted(agents, key=SORTS[context.sort]):
                draw = partial(table.line, source, agent)
                rows.append(Row((), ActionTarget(source, agent.name), (source.label, agent.name), draw))
                rows += _pushed_rows(source, agent, width)
                rows += [_held_row(held[agent.name])] if agent.name in held else []
                rows += [_parked_row(parked[agent.name])] if parked.get(agent.name) else []
        rows += _found_rows(context, source, width, search_text)
    first = next((row.key for row in rows if row.target and not row.target.team_name), None)
    loading = not all(source.loaded or source.error for source in context.sources)
    empty = "No agents yet. One that you start in tmux appears here, and `orcui init` sets up a team."
    return PaneContent(
        "Team",
        rows,
        note=_state_counts(everyone),
        foot=((f"by {context.sort}", "muted"),) if context.sort != "role" else (),
        empty="Reading…" if loading else empty + context.hint("spawn", "to start one now"),
        start=first,
        heading=(table.heading,) if everyone else (),
    )


def _groups(source: DataSource, search_text: str) -> dict[str, list[Agent]]:
    """By team. Adopted agents with none come last, under the empty name."""
    groups = defaultdict(list)
    for agent in source.state.agents.values():
        task, spec = source.state.task_of(agent), agent.spec
        team = spec.team if agent.teamed else ""
        words = (agent.name, agent.state, spec.role, spec.kind, team, agent.task, task.title if task else None)
        if matches(search_text, *words, source.label):
            groups[team].append(agent)
    return dict(sorted(groups.items(), key=lambda group: (not group[0], group[0])))


def _state_counts(agents: Iterable[Agent]) -> Line:
    counts = Counter(agent.state for agent in agents)
    return joined((f"{counts[state]} {state}", tone) for state, (_, tone) in STATES.items() if counts[state])


def _team_rows(context: RoomContext, source: DataSource, name: str, agents: list[Agent], width: int) -> list[Row]:
    team = source.state.teams.get(name)
    parts: list[Span] = [
        (context.titled(source, name or "no team"), "bold accent"),
        ("STALE" * bool(source.stale), "bold bad"),
    ]
    index = source.index
    if ready := index.ready.get(name):
        parts.append((f"{counted(len(ready), 'task')} ready", "info"))
    if team:
        parts += [
            (f"‖ paused: {team.paused}" if team.paused else "", "bold warn"),
            (f"✕ {counted(len(team.red), 'test')} failing" if team.red else "", "bad"),
            (" ".join(f"landing {id}" for id in index.landing.get(name, ())), "info"),
            (gist(team.goal or ""), "italic muted"),
        ]
    line = spread(joined(parts, "  "), _state_counts(agents) if len(agents) > 8 and width >= 70 else (), width)
    return [Row(line, ActionTarget(source, team_name=name) if team else None, (source.label, "team", name))]


def _pushed_rows(source: DataSource, agent: Agent, width: int) -> list[Row]:
    """How far its strikes or rungs have come."""
    state = source.state
    if agent.is_pm and strike_of(state, agent) and not agent.cycle:
        return [Row((_UNDER, *clock_line(source, state.teams[agent.spec.team], width)))]
    if rung_of(state, agent):
        return [Row((_UNDER, *latest_line(state.ladder_of(agent))))]
    return []


def _held_row(messages: list[Message]) -> Row:
    return Row((_UNDER, (f"{counted(len(messages), 'message')} held: ", "warn"), (messages[0].why, "muted")))


def _parked_row(tasks: list[Task]) -> Row:
    which = " ".join(task.id for task in tasks) if len(tasks) <= 3 else f"{len(tasks)} tasks"
    waits_for = "; ".join(dict.fromkeys(task.parked.waits_for for task in tasks if task.parked))
    return Row((_UNDER, (f"{which} parked: ", "info"), (f"waiting for {waits_for}", "muted")))


def _found_rows(context: RoomContext, source: DataSource, width: int, search_text: str) -> list[Row]:
    found = [
        each
        for each in source.state.meta.found
        if matches(search_text, each.pane, each.kind, each.session, each.folder, each.state)
    ]
    if not found:
        return []
    hint = f"  {context.keys['adopt']} adopts" if context.keys.get("adopt") else ""
    rows = [Row(((context.titled(source, "not supervised"), "bold special"), (hint, "muted")))]
    place_width = min(max(len(each.session + each.pane) + 1 for each in found), width // 3)
    for each in sorted(found, key=lambda each: (each.session, len(each.pane), each.pane)):
        line = (
            (f"  {cell(f'{each.session} {each.pane}', place_width)}  ", ""),
            state_span(each.state, 11),
            (f"{each.kind:<9}", ""),
            (each.folder, "muted"),
        )
        rows.append(Row(line, ActionTarget(source, found_pane=each.pane), (source.label, each.pane)))
    return rows
