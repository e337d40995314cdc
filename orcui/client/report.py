"""The morning summary: what was done, what orcui did about trouble, and what it all cost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from orcui.client import hours, parking
from orcui.client.inbox import InboxItem, notes_since
from orcui.client.interface import Reader
from orcui.client.usage import UNITS, BreakEven, Usage, break_even, condense, usage
from orcui.model.agent import Agent
from orcui.model.event import Event, Tally
from orcui.model.state import State
from orcui.model.task import Task
from orcui.model.text import counted

MOST_EVENTS = 50_000

# For each kind of intervention: the later events, of its agent and of its task, that tell how it turned out.
_TOLD_BY: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "strike": (("cleared", "strike", "replace", "failed"), ()),
    "replace": (("cleared", "strike", "failed"), ()),
    "rung": ((), ("done", "blocked", "rung")),
    "nudge": ((), ("done", "blocked", "rung", "nudge")),
    "wake": (("wake", "failed"), ("done", "blocked")),
    "restart": (("restart", "failed"), ("done", "blocked")),
    "reset": ((), ()),
    "compact": ((), ()),
}
_RECEIPTS = ("delivered", "dropped", "ready", "failed")
_KINDS = (*_TOLD_BY, *_RECEIPTS, "cleared", "done", "blocked", "failover")


Standing = Literal["complete", "open", "blocked", "failing", "nothing done"]


class TaskResult(Struct, frozen=True):
    id: str
    title: str
    team: str
    assignee: str | None
    time: float
    verified: bool
    reason: str | None
    summary: str
    result: str | None = None
    kept: bool = False
    pull_request: str | None = None

    @property
    def outcome(self) -> str:
        return self.result or ("verified" if self.verified else "unverified")


class Lost(Struct, frozen=True):
    """Seconds. Sleep is the machine's; the others are summed over agents, or over questions."""

    sleep: float
    dialogs: float
    limits: float
    questions: float = 0


class Intervention(Struct, frozen=True):
    seq: int
    time: float
    kind: str
    actor: str
    agent: str | None
    task: str | None
    text: str
    receipt: str | None  # delivered, dropped, ready or failed
    result: str | None  # the kind of the event that followed it
    result_after: float | None  # seconds
    outcome: str  # those three, in words


class Report(Struct, frozen=True):
    since: float
    until: float
    standing: Standing
    headline: str
    questions: list[parking.OpenQuestion]
    notes: list[InboxItem]
    red: dict[str, list[str]]  # by team: what failed in the last check of its finished work
    done: list[TaskResult]
    blocked: list[TaskResult]
    parked: list[parking.ParkedTask]
    open_tasks: int  # neither finished nor blocked; parked ones count
    hours: list[hours.Hours]
    failovers: list[parking.Failover]
    lost: Lost
    interventions: list[Intervention]
    truncated: bool  # the oldest interventions are left out
    agents: list[Usage]  # the reviewer is last, if it ran
    total: Usage
    break_even: list[BreakEven]

    @property
    def gaps(self) -> list[str]:
        """What the total lacks, in words."""
        names = {unit: [each.name for each in self.agents if unit in each.unknown] for unit in self.total.unknown}
        return [f"The total lacks unknown {UNITS[unit]}: {', '.join(its)}." for unit, its in names.items()]


def build_report(reader: Reader, since: float) -> Report:
    # In this order, a span that is written meanwhile is not counted twice.
    tallies = condense(reader.tallies(since), since)
    snapshot = reader.snapshot()
    state = snapshot.state
    events = reader.events(kinds=_KINDS, since=since, limit=MOST_EVENTS)
    tallies += hours.unrecorded(state, since)
    began = min((each.time - each.amount * each.what.startswith("time:") for each in tallies[:1]), default=None)
    # With an engine, the time since its last tick is yet to be told.
    period = 0 if began is None else (state.pulse.time if snapshot.running else snapshot.time) - began
    by_agent: dict[str, list[Tally]] = defaultdict(list, {name: [] for name in state.agents})
    for tally in tallies:
        by_agent[tally.agent].append(tally)

    known = {task.id: task for task in reader.closed_tasks(since)} | state.tasks
    tasks = sorted(known.values(), key=lambda task: task.changed)
    done = [_result(task) for task in tasks if task.status == "done" and task.changed >= since]
    blocked = [_result(task) for task in tasks if task.needs_human]
    open_tasks = sum(task.open and not task.needs_human for task in tasks)
    red = {team.name: team.red for team in state.teams.values() if team.red}
    asleep = sum(tally.amount for tally in tallies if tally.what == "time:asleep")
    names = sorted(by_agent, key=lambda name: (name == "reviewer", name))
    agents = [usage(name, by_agent[name]) for name in names if name != "orcui" or name in state.agents]
    unknown = tuple(unit for unit in UNITS if any(unit in each.unknown for each in agents))
    total = usage("total", [tally for tally in tallies if tally.what != "time:asleep"], unknown)
    asked = sum(tally.amount for tally in tallies if tally.what == "questions")
    questions, parked = parking.questions(state), parking.parked_tasks(tasks)
    workers = [agent for team in state.teams for agent in state.workers(team) if _is_kept_warm(agent)]
    finished = {task.id for task in done}
    return Report(
        since=since,
        until=snapshot.time,
        standing=(standing := _standing(state, done)),
        headline=_headline(standing, done, len(blocked), open_tasks, len(parked), len(questions)),
        questions=questions,
        notes=notes_since(reader, state, since),
        red=red,
        done=done,
        blocked=blocked,
        parked=parked,
        open_tasks=open_tasks,
        hours=hours.account(state, by_agent, period, asleep),
        failovers=parking.failovers(events, tallies, known),
        lost=Lost(asleep, total.seconds.get("waiting", 0), total.limited, asked),
        interventions=_interventions(events),
        truncated=len(events) >= MOST_EVENTS,
        agents=agents,
        total=total,
        break_even=[break_even(agent.name, by_agent[agent.name], finished) for agent in workers],
    )


def _is_kept_warm(agent: Agent) -> bool:
    return agent.permanent and not agent.adopted and not agent.spec.standby


def _result(task: Task) -> TaskResult:
    return TaskResult(
        task.id,
        task.title,
        task.team,
        task.assignee,
        task.changed,
        task.verified,
        task.reason,
        task.summary,
        task.result,
        task.kept,
        task.pull,
    )


def _standing(state: State, done: Sequence[TaskResult]) -> Standing:
    if any(team.red for team in state.teams.values()):
        return "failing"
    if any(task.needs_human for task in state.tasks.values()):
        return "blocked"
    if any(task.open for task in state.tasks.values()) or any(team.goal for team in state.teams.values()):
        return "open"
    if _unchanged(done):
        return "open"
    return "complete" if done else "nothing done"


def _unchanged(done: Sequence[TaskResult]) -> list[str]:
    return [task.id for task in done if task.result == "unchanged" and not task.kept]


def _headline(
    standing: str, done: Sequence[TaskResult], blocked: int, open_tasks: int, parked: int, questions: int
) -> str:
    opening = {
        "failing": "The check is failing",
        "blocked": "Blocked work needs you",
        "open": "Work is still open",
        "complete": "The work is complete",
        "nothing done": "No task was finished",
    }[standing]
    ids = " ".join(_unchanged(done))
    unchanged = f" Some changed nothing; if that is right, run `orcui task keep {ids}`." * bool(ids)
    unverified = sum(not task.verified for task in done)
    note = f" ({unverified} unverified)" if unverified else ""
    aside = f" ({parked} parked)" * bool(parked)
    asks = f" Answer {counted(questions, 'question')}." * bool(questions)
    return f"{opening}: {len(done)} done{note}, {blocked} blocked, {open_tasks} open{aside}.{asks}{unchanged}"


def _interventions(events: Sequence[Event]) -> list[Intervention]:
    """Walks back from the newest event, so that each table holds the first event after the one at hand."""
    receipts: dict[str, Event] = {}
    of_agent: dict[tuple[str | None, str], Event] = {}
    of_task: dict[tuple[str | None, str], Event] = {}
    found = []
    for event in reversed(events):
        if event.kind in _TOLD_BY:
            agent_kinds, task_kinds = _TOLD_BY[event.kind]
            later = [of_agent.get((event.agent, kind)) for kind in agent_kinds]
            later += [of_task.get((event.task, kind)) for kind in task_kinds if event.task]
            result = min(filter(None, later), key=lambda each: each.seq, default=None)
            found.append(_intervention(event, receipts.get(event.ref or ""), result))
        elif event.kind in _RECEIPTS and event.ref:
            receipts[event.ref] = event
        of_agent[event.agent, event.kind] = of_task[event.task, event.kind] = event
    return found[::-1]


def _intervention(event: Event, receipt: Event | None, result: Event | None) -> Intervention:
    if result is receipt or (receipt and receipt.kind == "dropped"):
        result = None  # what followed was not its doing
    parts = [receipt.kind] if receipt else []
    if result and result.kind in _TOLD_BY:
        parts.append(f"then {'another ' * (result.kind == event.kind)}{result.kind}")
    elif result:
        parts.append(
            f"then {result.task} {result.kind}" if result.kind in ("done", "blocked") else f"then {result.kind}"
        )
    return Intervention(
        event.seq,
        event.time,
        event.kind,
        event.actor,
        event.agent,
        event.task,
        event.text,
        receipt.kind if receipt else None,
        result.kind if result else None,
        result.time - event.time if result else None,
        ", ".join(parts) or "no outcome recorded",
    )
