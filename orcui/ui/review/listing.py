"""The tasks under review, which is selected, and its diff. All reading is done off the UI thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from msgspec.structs import replace

from orcui.client import patch
from orcui.client.interface import Commander
from orcui.model.command import KeepTasks, Reply
from orcui.model.errors import OrcuiError
from orcui.model.finished import FinishedTask, ReviewList
from orcui.model.phase import Done
from orcui.ui.content import RoomContext
from orcui.ui.pollers import CallDone, Post, in_background
from orcui.ui.review.document import TaskDocument
from orcui.ui.source import DataSource

REREAD_S = 5  # a merge by hand leaves no event
_DIFFS_KEPT = 8


class Listed(NamedTuple):
    source: DataSource
    item: FinishedTask

    @property
    def id(self) -> str:
        return self.item.task.id

    @property
    def key(self) -> tuple[DataSource, str, str | None]:
        """A task that was rejected and has finished again is another."""
        return self.source, self.id, self.item.task.tip


class Change(NamedTuple):
    text: str
    document: TaskDocument
    fault: str = ""


class Listing:
    def __init__(self, context: RoomContext, post: Post, changed: Callable[[], None]) -> None:
        self._context, self._post, self._changed = context, post, changed
        self.rows: list[Listed] = []
        self.cursor = 0
        self.lists: dict[DataSource, ReviewList] = {}
        self.faults: dict[DataSource, str] = {}
        self.kept_here: list[Listed] = []
        self._read_at: dict[DataSource, tuple[int, float]] = {}
        self._reading: set[DataSource] = set()
        self._changes: dict[object, Change] = {}
        self._loading = False
        self._keeper = ThreadPoolExecutor(1)  # one thread, so that keeps arrive in order
        self._keeps: list[Future[Reply]] = []

    @property
    def selected(self) -> Listed | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def change(self) -> Change | None:
        """Of the selected task, once it has been read."""
        return self._changes.get(self.selected.key) if self.selected else None

    def select(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self._load()

    def refresh(self) -> None:
        """Read again where something may have happened."""
        for source in self._context.sources:
            seq, when = self._read_at.get(source, (-1, 0))
            due = seq != source.snapshot.last_seq or time.monotonic() - when > REREAD_S
            if due and source not in self._reading and all(keep.done() for keep in self._keeps[-1:]):
                self._read(source)

    def _read(self, source: DataSource) -> None:
        keeps = len(self._keeps)

        def taken(result: ReviewList | OrcuiError) -> None:
            self._reading.discard(source)
            if keeps != len(self._keeps):  # it may be from before one
                return
            self._read_at[source] = seq, time.monotonic()
            if isinstance(result, OrcuiError):
                self.faults[source] = str(result)
            else:
                self._take(source, result)
            self._changed()

        seq = source.snapshot.last_seq
        self._reading.add(source)
        in_background(self._post, source.reader.finished, taken)

    def _take(self, source: DataSource, found: ReviewList) -> None:
        self.faults.pop(source, None)
        self.lists[source] = found
        self._sort([Listed(own, item) for own, each in self.lists.items() for item in each.tasks])
        keys = {each.key for each in self.rows}
        # One that landed and is no longer listed has been merged or rejected, so its keep is past taking back.
        self.kept_here = [each for each in self.kept_here if each.item.place != "landed" or each.key in keys]
        # A diff that could not be read is tried again when it is next selected.
        self._changes = {key: each for key, each in self._changes.items() if not each.fault or key == self._key}

    @property
    def _key(self) -> object:
        return self.selected and self.selected.key

    def _sort(self, rows: list[Listed], wanted: object = None) -> None:
        wanted = wanted or self._key
        self.rows = sorted(rows, key=lambda each: (each.item.rank, each.source.label))
        place = min(self.cursor, max(0, len(rows) - 1))
        self.cursor = next((at for at, each in enumerate(self.rows) if each.key == wanted), place)
        self._load()

    def _load(self) -> None:
        """One at a time, so that a held key starts no crowd of gits."""
        listed = self.selected
        if listed is None or self._loading or listed.key in self._changes:
            return

        def read() -> Change:
            text = "" if self._context.summary else listed.source.reader.diff(listed.id)
            return Change(text, TaskDocument(patch.parse(text), listed.item.receipt.doubts))

        def taken(result: Change | OrcuiError) -> None:
            self._loading = False
            change = Change("", TaskDocument((), ()), str(result)) if isinstance(result, OrcuiError) else result
            self._changes = dict(list(self._changes.items())[-_DIFFS_KEPT:]) | {listed.key: change}
            self._load()
            self._changed()

        self._loading = True
        in_background(self._post, read, taken)

    def _after(self, listed: Listed) -> Listed:
        """The next to read, or that one if it is the last."""
        ahead = (*self.rows[self.cursor :], *self.rows)
        return next((each for each in ahead if each.key != listed.key and not each.item.kept), listed)

    def pass_over(self, listed: Listed) -> None:
        """Go on from a task that was decided by way of a question. Safe from any thread."""

        def go_on() -> None:
            if self._key == listed.key:
                self._sort(self.rows, self._after(listed).key)
                self._changed()

        self._post(CallDone(go_on))

    def keep(self, listed: Listed, commander: Commander, refused: Callable[[str], None], *, undo: bool) -> None:
        """The list shows it at once, and is read again when the engine has answered."""
        task = listed.item.task
        assert isinstance(task.phase, Done)
        marked = Listed(
            listed.source, replace(listed.item, task=replace(task, phase=replace(task.phase, kept=not undo)))
        )
        others = [each for each in self.rows if each.key != listed.key]
        self._sort([*others, marked], (marked if undo else self._after(listed)).key)
        self.kept_here = [each for each in self.kept_here if each.key != listed.key] + [marked] * (not undo)

        def answered(result: Reply | OrcuiError) -> None:
            if isinstance(result, OrcuiError) or not result.ok:
                self.kept_here = [each for each in self.kept_here if each.key != listed.key]
                refused(str(result) if isinstance(result, OrcuiError) else result.text)
            self._read_at.clear()
            self.refresh()

        self._keeps.append(self._keeper.submit(commander.submit, KeepTasks((listed.id,), undo)))
        in_background(self._post, self._keeps[-1].result, answered)

    def await_keeps(self) -> None:
        """It blocks."""
        wait(self._keeps[-1:])
