"""The one answer to "is anything wrong?", for the header, `status`, the terminal's title and a watch.

It reads only what a summary keeps, so `watch --summary` gives the same answer.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct

from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.phase import Parked
from orcui.model.state import Snapshot, State
from orcui.model.text import counted

# From best to worst. `held`: work or a note waits. `warning`: orcui is pushing an agent. `down`: no engine is at work.
Level = Literal["clear", "held", "warning", "needs you", "down"]
LEVELS: tuple[Level, ...] = get_args(Level)
ALL_CLEAR = "all clear"
SILENT_S = 10
NAMED = 2  # more agents than this with one kind of concern are counted


class HealthConcern(Struct, frozen=True):
    level: Level
    text: str


class Health(Struct, frozen=True):
    concerns: tuple[HealthConcern, ...] = ()  # the worst first
    unread: int = 0  # notes, without those that are open questions

    @property
    def level(self) -> Level:
        return self.concerns[0].level if self.concerns else "clear"

    @property
    def phrases(self) -> list[str]:
        return [concern.text for concern in self.concerns]

    @property
    def text(self) -> str:
        return ", ".join(self.phrases) or ALL_CLEAR


def health(*snapshots: Snapshot) -> Health:
    """Of one project, or of several taken together."""
    states = [each.state for each in snapshots]
    needs = sum(len(state.attention) for state in states)
    unread = sum(map(_unread, states))
    parked = sum(type(task.phase) is Parked for state in states for task in state.tasks.values())
    found: dict[Level, list[str]] = {
        "down": list(dict.fromkeys(filter(None, map(engine_trouble, snapshots)))),
        "needs you": [f"{needs} need{'s' * (needs == 1)} you"] * bool(needs),
        "warning": [*_named(states, _strikes, "PMs with a strike"), *_named(states, _rungs, "workers on the ladder")],
        "held": [
            *dict.fromkeys(mode for state in states for mode in _modes(state)),
            *_named(states, _held_up, "agents hold up work"),
            *[f"{parked} parked"] * bool(parked),
            *[counted(unread, "unread note")] * bool(unread),
        ],
    }
    return Health(tuple(HealthConcern(level, text) for level, texts in found.items() for text in texts), unread)


def engine_trouble(now: Snapshot) -> str:
    pulse = now.state.pulse
    if not now.running:
        return "not running" + " (the engine died)" * pulse.supervising
    if now.suspended:
        return "engine suspended"
    age = now.time - pulse.time
    return f"engine silent for {format_duration(age)}" if age > SILENT_S else ""


def _unread(state: State) -> int:
    asked = {item.note for item in state.attention.values()}
    return sum(note.id not in asked for note in state.meta.notes)


def strike_of(state: State, agent: Agent) -> int:
    """Zero for none, as is the next."""
    team = state.teams.get(agent.spec.team)
    return team.strikes.level if team and agent.is_pm and agent.teamed else 0


def rung_of(state: State, agent: Agent) -> int:
    task = state.task_of(agent)
    # With no task, nothing ends a ladder: it counts while the agent works on the last push.
    pushed = agent.conversation.heard == "push" and agent.state != "idle"
    rungs = task.ladder.rungs if task else agent.conversation.ladder.rungs if pushed else []
    return rungs[-1].attempt if rungs and agent.want == "running" else 0


def hold_of(state: State, agent: Agent) -> str:
    """`paused`, `limited` or `stopped`, if it is so while there is work for it."""
    if agent.paused:
        why = "paused"
    elif agent.state == "limited":
        why = "limited"
    elif agent.lifecycle.stays_down and (
        agent.is_pm or all(w.want != "running" for w in state.workers(agent.spec.team))
    ):
        why = "stopped"
    else:
        return ""
    return why if _has_work(state, agent) else ""


def _has_work(state: State, agent: Agent) -> bool:
    if agent.task:
        return True
    team = state.teams.get(agent.spec.team) if agent.teamed and agent.spec.role != "sentry" else None
    if team and agent.is_pm and team.goal:
        return True
    for task in state.tasks.values():
        if task.status == "pending" or task.wanted:
            if team and task.team == team.name and not state.unmet(task):
                return True
        elif task.assignee == agent.name and (task.status == "assigned" or task.reason == "preempted"):
            return True
    return False


def _strikes(state: State, agent: Agent) -> str:
    return f"at strike {level}" if (level := strike_of(state, agent)) else ""


def _rungs(state: State, agent: Agent) -> str:
    return f"at rung {rung}" if (rung := rung_of(state, agent)) else ""


def _held_up(state: State, agent: Agent) -> str:
    return f"{why} while work waits" if (why := hold_of(state, agent)) else ""


def _named(states: Iterable[State], concern: Callable[[State, Agent], str], many: str) -> list[str]:
    agents = ((state, agent) for state in states for agent in state.agents.values())
    found = [f"{agent.name} {text}" for state, agent in agents if (text := concern(state, agent))]
    return found if len(found) <= NAMED else [f"{len(found)} {many}"]


def _modes(state: State) -> Iterator[str]:
    meta = state.meta
    yield from ["paused"] * meta.paused + ["dry run"] * meta.dry_run + ["budget spent"] * bool(meta.over_budget)
    yield from (f"team {team.name} paused" for team in state.teams.values() if team.paused)
