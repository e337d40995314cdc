"""For the report: the questions that wait, the tasks that are parked, and those that moved."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from orcui.model.durations import format_duration
from orcui.model.event import Event, Tally
from orcui.model.phase import Parked
from orcui.model.state import State
from orcui.model.task import Task


class OpenQuestion(Struct, frozen=True):
    agent: str | None
    task: str | None
    time: float
    parked: bool
    text: str
    command: str  # that answers it


class ParkedTask(Struct, frozen=True):
    id: str
    title: str
    team: str
    time: float
    reason: str
    waits_for: str


class Failover(Struct, frozen=True):
    time: float
    task: str | None
    source: str | None
    target: str | None
    saved: float | None  # the seconds that the limit still had to run, if its end was known
    text: str


def questions(state: State) -> list[OpenQuestion]:
    found = []
    for item in state.attention.values():
        if item.kind == "question":
            task = state.tasks.get(item.task or "")
            parked = task.parked if task else None
            asked = (parked.asked_time if parked else 0) or item.time
            text = item.detail or item.text
            found.append(OpenQuestion(item.agent, item.task, asked, parked is not None, text, item.command))
    return sorted(found, key=lambda each: each.time)


def parked_tasks(tasks: Iterable[Task]) -> list[ParkedTask]:
    return [
        ParkedTask(task.id, task.title, task.team, task.changed, task.phase.reason, task.phase.waits_for)
        for task in tasks
        if isinstance(task.phase, Parked)
    ]


def failovers(events: Iterable[Event], tallies: Iterable[Tally], tasks: Mapping[str, Task]) -> list[Failover]:
    savings: dict[str | None, list[Tally]] = defaultdict(list)
    for tally in tallies:
        if tally.what == "saved":
            savings[tally.task].append(tally)
    found = []
    for event in (each for each in events if each.kind == "failover"):
        saving = min(savings[event.task], key=lambda each: abs(each.time - event.time), default=None)
        source, saved = (saving.agent, saving.amount or None) if saving else (None, None)
        gain = f"saving a wait of {format_duration(saved)}" if saved else "saving a wait of unknown length"
        task = tasks.get(event.task or "")
        done = "; it is done" if task and task.status == "done" else ""
        text = f"{event.task} moved{f' from {source}' * bool(source)} to {event.agent}, {gain}{done}."
        found.append(Failover(event.time, event.task, source, event.agent, saved, text))
    return found
