"""The board's filter, and its search of the closed tasks that a snapshot lacks."""

from msgspec.structs import replace

from orcui.client.interface import Reader
from orcui.model.state import Snapshot, State
from orcui.model.task import Task
from orcui.ui.content import matches

MATCHES_SHOWN = 200


def task_matches(search_text: str, task: Task) -> bool:
    return matches(search_text, task.id, task.title, task.status, task.priority, task.assignee, task.team, task.role)


def count_earlier(state: State) -> int:
    return state.closed("done") + state.closed("cancelled") - sum(not task.open for task in state.tasks.values())


class EarlierTasks:
    """They are read once, and held for as long as there is a filter."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._closed: dict[str, Task] | None = None
        self._search_text, self._found = "", dict[str, Task]()

    def add_matches(self, snapshot: Snapshot, search_text: str) -> tuple[Snapshot, int | None]:
        """Also returns how many more match, or None if there was no search."""
        state = snapshot.state
        if not search_text or count_earlier(state) <= 0:
            self._closed, self._search_text, self._found = None, "", {}
            return snapshot, None
        if self._closed is None:
            self._closed = {task.id: task for task in self._reader.closed_tasks(0)}
        latest = {id: task for id, task in state.tasks.items() if not task.open}  # each will be an earlier one in time
        self._closed |= latest
        unsearched = latest
        if search_text != self._search_text:
            self._search_text, self._found, unsearched = search_text, {}, self._closed
        self._found |= {id: task for id, task in unsearched.items() if task_matches(search_text, task)}
        found = sorted((task for id, task in self._found.items() if id not in state.tasks), key=lambda t: -t.changed)
        tasks = {task.id: task for task in found[:MATCHES_SHOWN]} | state.tasks
        return replace(snapshot, state=replace(state, tasks=tasks)), len(found[MATCHES_SHOWN:])
