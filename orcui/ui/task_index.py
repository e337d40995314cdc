"""What the panes need to know of a project's tasks, worked out only when a task has changed."""

from collections import Counter, defaultdict

from orcui.model.phase import Assigned, Preempted, Queued
from orcui.model.state import State
from orcui.model.task import Task


class TaskIndex:
    def __init__(self, state: State) -> None:
        self.tasks = state.tasks
        self.ready: Counter[str] = Counter()  # by team
        self.landing: dict[str, list[str]] = defaultdict(list)  # by team
        self.queued: dict[str | None, list[Task]] = defaultdict(list)  # by worker
        self.parked: dict[str | None, list[Task]] = defaultdict(list)  # by worker
        self.laddered: list[Task] = []
        for task in state.tasks.values():
            if type(task.phase) is Queued:
                self.ready[task.team] += not (task.after and state.unmet(task))
            elif isinstance(task.phase, (Assigned, Preempted)):
                self.queued[task.assignee].append(task)
            elif task.parked:
                self.parked[task.assignee].append(task)
            elif task.merging:
                self.landing[task.team].append(task.id)
            if task.ladder.rungs or task.setback:
                self.laddered.append(task)
