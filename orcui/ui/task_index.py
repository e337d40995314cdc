"""What the panes need to know of a project's tasks, worked out only when a task has changed."""

from collections import defaultdict

from msgspec.structs import replace

from orcui.model.phase import Assigned, Preempted, Queued
from orcui.model.state import State
from orcui.model.task import Task


class TaskIndex:
    def __init__(self, state: State) -> None:
        self.tasks = state.tasks
        self.ready: dict[str | None, list[Task]] = defaultdict(list)  # by team, the next first
        self.landing: dict[str, list[str]] = defaultdict(list)  # by team
        self.queued: dict[str | None, list[Task]] = defaultdict(list)  # by worker
        self.parked: dict[str | None, list[Task]] = defaultdict(list)  # by worker
        self.laddered: list[Task] = []
        for task in state.tasks.values():
            if type(task.phase) is Queued:
                self.ready[task.team] += [] if task.after and state.unmet(task) else [task]
            elif isinstance(task.phase, (Assigned, Preempted)):
                self.queued[task.assignee].append(task)
            elif task.parked:
                self.parked[task.assignee].append(task)
            elif task.merging:
                self.landing[task.team].append(task.id)
            if task.ladder.rungs or task.setback:
                self.laddered.append(task)
        for ready in self.ready.values():
            ready.sort(key=lambda task: task.rank)

    def holds_for(self, tasks: dict[str, Task]) -> bool:
        """What a task has spent changes all the time, and no list shows it."""
        known = self.tasks
        if tasks is known or tasks == known:
            return True
        changed = ((task, known.get(id)) for id, task in tasks.items() if task is not known.get(id))
        same = (old and replace(old, tokens=task.tokens, dollars=task.dollars) == task for task, old in changed)
        return len(tasks) == len(known) and all(same)
