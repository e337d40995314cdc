"""Team status: every agent under its team, then the agents that nobody supervises."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.message import Message
from orcui.model.task import Task
from orcui.model.text import gist
from orcui.ui.content import PaneContent, RoomContext, Row, matches
from orcui.ui.source import ActionTarget, DataSource
from orcui.ui.spans import Line, Span, cell, joined, spread
from orcui.ui.symbols import STATES, age, score_span, state_span

_URGENCY = list(STATES)
_AFTER = {"limit": "it has met a usage limit", "stall": "it has stalled twice"}
SORTS: dict[str, Callable[[Agent], tuple[object, ...]]] = {
    "role": lambda agent: (not agent.is_pm, not agent.permanent, len(agent.id), agent.id),
    "state": lambda agent: (_URGENCY.index(agent.state), agent.name),
    "time in state": lambda agent: (agent.observed.since_time, agent.name),
    "name": lambda agent: (agent.name.casefold(),),
}


def team_content(context: RoomContext, width: int, search_text: str) -> PaneContent:
    everyone = [agent for source in context.sources for agent in source.state.agents.values()]
    name_width = min(max((len(agent.name) for agent in everyone), default=0), max(12, width // 4))
    grain_s = 1 if len(everyone) <= 5 else 10 if len(everyone) <= 30 else 30
    rows: list[Row] = []
    for source in context.sources:
        held, parked = defaultdict(list), defaultdict(list)
        for task in source.state.tasks.values():
            if task.parked:
                parked[task.assignee].append(task)
        for message in source.state.messages.values():
            if message.status == "held" and message.why:
                held[message.to].append(message)
        for team, agents in _groups(source, search_text).items():
            rows += _team_rows(context, source, team, agents, width)
            for agent in sorted(agents, key=SORTS[context.sort]):
                line = _agent_line(source, agent, name_width, grain_s, width)
                rows.append(Row(line, ActionTarget(source, agent.name), (source.label, agent.name)))
                rows += [_held_row(held[agent.name])] if agent.name in held else []
                rows += [_parked_row(parked[agent.name])] if agent.name in parked else []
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
    if team:
        parts += [
            (f"‖ paused: {team.paused}" if team.paused else "", "bold warn"),
            (f"✕ {len(team.red)} failing" if team.red else "", "bad"),
            (" ".join(f"merging {task.id}" for task in source.state.open_tasks(team.name) if task.merging), "info"),
            (gist(team.goal or ""), "italic muted"),
        ]
    line = spread(joined(parts, "  "), _state_counts(agents) if len(agents) > 8 and width >= 70 else (), width)
    return [Row(line, ActionTarget(source, team_name=name) if team else None, (source.label, "team", name))]


def _agent_line(source: DataSource, agent: Agent, name_width: int, grain_s: int, width: int) -> Line:
    grain_s = max(grain_s, 5) if agent.state == "idle" else grain_s  # a quiet team costs a watcher next to nothing
    lasted = age(source.now - agent.observed.since_time, grain_s) if agent.observed.since_time else ""
    line: Line = (
        ("★ " if agent.permanent else "  ", "warn"),
        (cell(agent.name, name_width) + "  ", "bold" if agent.is_pm else ""),
        state_span(agent.state, 12),
        (f"{lasted:>5}  ", "muted"),
    )
    if width >= 96:
        line += ((f"{cell(agent.spec.role, 9)} {agent.spec.kind:<9}", "muted"),)
    return (*line, *joined(_doing(source, agent)))


def _doing(source: DataSource, agent: Agent) -> list[Span]:
    """The most pressing first, since the end may be cut off."""
    state, seen = source.state, agent.seen
    parts: list[Span] = [("‖ paused" * agent.paused, "bold warn")]
    if state.human_present(agent, source.now):
        left = state.settings.timing.human - (source.now - (agent.observed.human_time or 0))
        parts.append((f"✎ yours for {age(left + 59)}", "accent"))
    if agent.cycle:
        parts.append((_AFTER.get(agent.cycle.why) or f"{agent.cycle.why}: {agent.cycle.step}", "info"))
    elif agent.state == "limited" and agent.limits.resets_time:
        left = agent.limits.resets_time - source.now
        parts.append((f"resets in {age(left, 5)}" if left > 0 else "reset is due", "special"))
    elif agent.state == "error" and agent.limits.retry_at is not None:
        parts.append((f"retry in {format_duration(agent.limits.retry_at - state.pulse.clock)}", "bad"))
    elif agent.state in ("waiting", "limited", "error"):
        parts.append((gist(seen.question or seen.notice, 48), STATES[agent.state][1].removeprefix("bold ")))
    if state.setback_of(agent):
        parts.append(("with the reviewer", "special"))
    if agent.conversation.question:
        parts.append((f"asked {agent.conversation.question.to}", "warn"))
    if task := state.task_of(agent):
        parts += [score_span(task), (f"{task.id} {task.title}", "")]
    return parts


def _held_row(messages: list[Message]) -> Row:
    which = messages[0].id if len(messages) == 1 else f"{len(messages)} messages"
    return Row((("  └ ", "border"), (f"{which} held: ", "warn"), (messages[0].why, "muted")))


def _parked_row(tasks: list[Task]) -> Row:
    which = " ".join(task.id for task in tasks) if len(tasks) <= 3 else f"{len(tasks)} tasks"
    waits_for = "; ".join(dict.fromkeys(task.parked.waits_for for task in tasks if task.parked))
    return Row((("  └ ", "border"), (f"{which} parked: ", "info"), (f"waiting for {waits_for}", "muted")))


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
