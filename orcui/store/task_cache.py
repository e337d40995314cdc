"""The open tasks as a reader last decoded them, so that a long board costs it nothing until a task changes."""

from collections.abc import Callable, Sequence
from threading import Lock

from msgspec import json

from orcui.model.task import Task

Hide = Callable[[str], str] | None
_decode = json.Decoder(Task).decode


class TaskCache:
    """Successive states share the tasks that have not changed, so no reader may change one."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._made_from: tuple[Sequence[str], Hide] = (), None
        self._by_record: dict[str, Task] = {}
        self._tasks: dict[str, Task] = {}

    def decoded(self, records: Sequence[str], hide: Hide) -> dict[str, Task]:
        with self._lock:
            if records is not self._made_from[0] or hide != self._made_from[1]:
                known = self._by_record if hide == self._made_from[1] else {}
                self._by_record = {each: known.get(each) or _decode(hide(each) if hide else each) for each in records}
                self._tasks = {task.id: task for task in self._by_record.values()}
                self._made_from = records, hide
            return self._tasks.copy()
