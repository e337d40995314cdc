"""An agent's row in the team pane, and the columns that the pane's width has room for."""

from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len

from orcui.client.health import hold_of, rung_of
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.ladder import LAST_ATTEMPT, ULTRATHINK
from orcui.model.resets import next_reset
from orcui.model.text import gist
from orcui.model.wording import cycle_words, step_words
from orcui.ui.content import RoomContext
from orcui.ui.panes.strikes import strike_spans
from orcui.ui.source import DataSource
from orcui.ui.spans import Line, Span, cell, fit, joined, width_of
from orcui.ui.symbols import STATES, age, score_span, state_span

GAP = "  "
# In this order, each column goes when it would leave the task fewer cells than this. Of the state, its glyph stays.
GIVE_WAY = {"KIND": 56, "FOR": 48, "ROLE": 40, "NEXT RESET": 24, "CONTEXT": 22, "STATE": 16}
_ROLE_FILE = {"same": ("", ""), "changed": ("role changed", "special"), "missing": ("role file missing", "bad")}


class Column(NamedTuple):
    title: str
    width: int
    value: Callable[[DataSource, Agent], Span]
    right: bool = False


class AgentTable:
    def __init__(self, context: RoomContext, width: int) -> None:
        pairs = [(source, agent) for source in context.sources for agent in source.state.agents.values()]
        agents = [agent for _, agent in pairs]
        self._grain_s = 1 if len(agents) <= 5 else 10 if len(agents) <= 30 else 30
        self._all_triggers = width >= 140
        self._name_width = min(max([5, *(cell_len(each.name) for each in agents)]), max(12, width // 4))
        roles = min(12, max([4, *(cell_len(each.spec.role) for each in agents)]))
        resets = max([0, *(len(self._reset(*pair)[0]) for pair in pairs if pair[1].permanent)])
        measured = any(each.observed.session.context_percent is not None for each in agents)
        states = len("↻ compacting" if any(each.compaction.began_at is not None for each in agents) else "↻ resetting")
        columns = [
            Column("ROLE", roles, lambda _, agent: (agent.spec.role, "muted")),
            Column("KIND", 8, lambda _, agent: (agent.spec.kind, "muted")),
            Column("STATE", states, lambda _, agent: state_span(agent.state)),
            Column("FOR", 5, self._lasted, right=True),
            # These two take no room while no agent has anything for them.
            *[Column("CONTEXT", 7, _context_used, right=True)] * measured,
            *[Column("NEXT RESET", max(resets, 20 if self._all_triggers else 10), self._reset)] * bool(resets),
        ]
        self._columns = {each.title: each for each in columns}
        self._width = width
        for title, least in GIVE_WAY.items():
            if title in self._columns and self._task_width < least:
                if title == "STATE":
                    self._columns[title] = Column("", 1, lambda _, agent: STATES[agent.state])
                else:
                    del self._columns[title]

    @property
    def _task_width(self) -> int:
        taken = sum(each.width + len(GAP) for each in self._columns.values())
        return self._width - len("★ ") - self._name_width - taken - len(GAP)

    @property
    def heading(self) -> Line:
        titles = self._laid(("  ", ""), ("AGENT", ""), lambda column: (column.title, ""), (("TASK", ""),))
        return tuple((text, "muted") for text, _ in titles)

    def line(self, source: DataSource, agent: Agent) -> Line:
        queued = len(source.index.queued.get(agent.name, ()))
        role = _ROLE_FILE[agent.lifecycle.role_file]
        pinned = joined([(f"+{queued} queued" * bool(queued), "info"), role])
        doing = joined(_doing(source, agent, self._task_width))
        if pinned and doing:  # the task gives way to them
            room = self._task_width - width_of(pinned) - len(GAP)
            doing = (*fit(doing, max(0, min(room, width_of(doing)))), (GAP, ""))
        star, name = ("★ " if agent.permanent else "  ", "warn"), (agent.name, "bold" * agent.is_pm)
        return self._laid(star, name, lambda column: column.value(source, agent), doing + pinned)

    def _laid(self, star: Span, name: Span, value: Callable[[Column], Span], doing: Line) -> Line:
        def padded(column: Column) -> Span:
            text, style = value(column)
            return GAP + (text.rjust(column.width) if column.right else cell(text, column.width)), style

        return (
            star,
            (cell(name[0], self._name_width), name[1]),
            *map(padded, self._columns.values()),
            (GAP, ""),
            *doing,
        )

    def _lasted(self, source: DataSource, agent: Agent) -> Span:
        grain_s = max(self._grain_s, 5 * (agent.state == "idle"))  # a quiet team costs a watcher next to nothing
        return age(source.now - agent.observed.since_time, grain_s) if agent.observed.since_time else "", "muted"

    def _reset(self, source: DataSource, agent: Agent) -> Span:
        triggers = next_reset(agent, source.state.settings.reset, source.state.pulse.clock)
        text = " or ".join(triggers[: 1 + self._all_triggers]).replace(" or in ", " or ")
        return text, "muted" if text.startswith("in ") else "info"


def _context_used(source: DataSource, agent: Agent) -> Span:
    share, most = agent.observed.session.context_percent, source.state.settings.reset.compact_at
    return ("", "") if share is None or not agent.alive else (f"{share:.0f}%", "warn" if 0 < most <= share else "muted")


def _doing(source: DataSource, agent: Agent, width: int) -> list[Span]:
    """The most pressing first, since the end may be cut off."""
    state, seen, task = source.state, agent.seen, source.state.task_of(agent)
    parts: list[Span] = [("‖ paused" * agent.paused, "bold warn")]
    if agent.is_pm and not agent.cycle and (team := state.teams.get(agent.spec.team)):
        parts += strike_spans(source, team, width)
    if attempt := rung_of(state, agent):
        parts.append((f"rung {attempt}/{LAST_ATTEMPT}", "bold bad" if attempt >= ULTRATHINK else "bold warn"))
    if state.human_present(agent, source.now):
        left = state.settings.timing.human - (source.now - (agent.observed.human_time or 0))
        parts.append((f"✎ yours for {age(left + 59)}", "accent"))
    parts += [_wait(source, agent), ("work waits" * bool(not task and hold_of(state, agent)), "warn")]
    if question := agent.conversation.question:
        parts.append((f"asked {'you' if question.to == 'human' else question.to}", "warn"))
    if task:
        parts += [(step_words(task), "info"), (f"{task.id} {task.title}", ""), score_span(task)]
    elif agent.conversation.setback:
        parts.append(("with the reviewer", "info"))
    if agent.state in ("waiting", "limited", "error"):
        parts.append((gist(seen.question or seen.notice, 80), "muted"))
    return parts


def _wait(source: DataSource, agent: Agent) -> Span:
    """What it is held up by, where that will pass."""
    if agent.cycle:
        return cycle_words(agent.cycle), "info"
    if agent.state == "limited" and agent.limits.resets_time:
        left = agent.limits.resets_time - source.now
        return f"back in {age(left, 5)}" if left > 0 else "due back", "special"
    if agent.state == "error" and agent.limits.retry_at is not None:
        return f"retry in {format_duration(agent.limits.retry_at - source.state.pulse.clock)}", "bad"
    return "", ""
