"""A project as it stands, through a read-only connection."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import json

from orcui.checks import live
from orcui.host.engine_lock import is_suspended, ring
from orcui.host.paths import Paths
from orcui.model.bounds import CAPTURE_LINES
from orcui.model.conversation import Note
from orcui.model.effect import Target
from orcui.model.errors import OrcuiError
from orcui.model.event import Tally
from orcui.model.profile import Profile, RoleFile
from orcui.model.secrets import MASK, Secrets
from orcui.model.state import Snapshot, State
from orcui.model.task import Task
from orcui.model.work import TaskCheck
from orcui.store.store import Store

if TYPE_CHECKING:
    from orcui.client.review import ReviewReader
    from orcui.client.timeline import Lanes
    from orcui.model.finished import ReviewList

CLOSED_SHOWN = 200
_SHOWN_CHECK_BYTES = 500_000


class StoreReader:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._store = Store(paths.database, write=False)
        self._state: State | None = None
        self._secrets = Secrets()
        self._latest: tuple[object, list[Task]] = None, []
        self._ordered: tuple[object, dict[str, Task]] = None, {}
        self._closed: tuple[object, list[Task]] = None, []  # all of them, for the review
        self.events = self._store.events

    def close(self) -> None:
        self._store.close()

    def snapshot(self) -> Snapshot:
        """With the latest closed tasks, which are read again only when another has closed."""
        now = self.open_work()
        if (mark := (self._store.last_closed(), self._secrets.values)) != self._latest[0]:
            self._latest = mark, self._store.closed_tasks(limit=CLOSED_SHOWN, mask=self._secrets.mask_json)
        if (parts := (self._latest[1], now.state.tasks)) != (known := self._ordered)[0]:
            self._ordered = known = parts, _in_order(parts[0], now.state)
        now.state.tasks = known[1].copy()
        return now

    def open_work(self) -> Snapshot:
        state = self._store.load(self._masker)
        running = state.pulse.supervising and ring(self.paths, quietly=True)
        if state.pulse.supervising and not running:  # it has died, unless it signed off just now
            state = self._store.load(self._masker)
        self._state, now = state, time.time()
        state.meta.root = state.meta.root or str(self.paths.root)
        _hide_env(state)
        return Snapshot(state, now, running, self._store.last_seq(), running and is_suspended(state.pulse))

    def _masker(self, state: State) -> Callable[[str], str] | None:
        if (secrets := Secrets.of(state)).values != self._secrets.values:  # or the store would mask each task again
            self._secrets = secrets
        return self._secrets.mask_json if self._secrets.values else None

    def _known(self) -> State:
        return self._state or self.open_work().state

    def closed_tasks(self, since: float) -> list[Task]:
        self._known()
        return self._store.closed_tasks(since=since, mask=self._secrets.mask_json)

    def tasks(self, source: str | None = None) -> dict[str, Task]:
        """Open and closed. With `source`, of the closed ones only those from that list."""
        # In this order, one that closes meanwhile is met twice, and not missed.
        state = self.open_work().state
        return _in_order(self._store.closed_tasks(source=source, mask=self._secrets.mask_json), state)

    def task(self, id: str) -> Task:
        state = self.open_work().state
        state.tasks = _in_order(self._store.closed_tasks(id=id, mask=self._secrets.mask_json), state)
        return state.task(id)

    def tasks_as_json(self, state: State) -> Iterator[str]:
        """The public forms of those in the state and of all closed ones. Joined by commas, they fill an array."""
        last, mask = 0, self._secrets.mask_json
        for task in sorted(state.tasks.values(), key=lambda task: task.number):
            yield from map(mask, self._store.closed_as_json(last, task.number))
            yield mask(json.encode(task.as_json()).decode())
            last = task.number
        yield from map(mask, self._store.closed_as_json(last))

    def tallies(self, since: float) -> list[Tally]:
        return self._store.tallies(since)

    def lanes(self, since: float) -> "Lanes":
        from orcui.client.timeline import lanes_of

        return lanes_of(self._store.spans(since))

    def output(self, pane: str, history: int = 0) -> str:
        """Only of a pane that orcui supervises or has listed, so that a watcher sees no other."""
        from orcui.host.tmux import Tmux

        state = self._known()
        tags = [state.tag(agent) for agent in state.agents.values() if agent.pane == pane]
        if not state.meta.socket or not (tags or any(found.pane == pane for found in state.meta.found)):
            raise OrcuiError(f"Pane {pane} holds no agent of this project.")
        tmux = Tmux(state.meta.socket, quick_start=True)
        screen = tmux.capture([pane], min(history, CAPTURE_LINES), next(iter(tags), "")).get(pane)
        if screen is None:
            raise OrcuiError(f"Pane {pane} has gone.")
        return self._secrets.mask_screen(screen.screen)

    def diff(self, task: str) -> str:
        from orcui.git import task_diff

        found = self.task(task)
        live = found.status in ("in_progress", "checking")
        if not (found.work and found.work.base and (live or found.tip)):
            return ""
        return self._secrets.mask(task_diff.patch(self.paths, found.work, found.tip, live=live))

    def finished(self) -> "ReviewList":
        state = self.open_work().state
        if (mark := (self._store.last_closed(), self._secrets.values)) != self._closed[0]:
            self._closed = mark, self._store.closed_tasks(mask=self._secrets.mask_json)
        return self._review.read(_in_order(self._closed[1], state).values())

    @cached_property
    def _review(self) -> "ReviewReader":
        from orcui.client.review import ReviewReader

        return ReviewReader(self.paths, self._store)

    def profile(self, agent: str) -> Profile:
        from orcui.config.roles import read_role

        found = self.open_work().state.agent(agent)
        role_file = found.spec.role_context
        role = read_role(self.paths.root, role_file) if role_file else RoleFile()
        # Old events are pruned, and the state keeps only the last few notes.
        logged = [Note(e.time, e.evidence.get("reply", e.text)) for e in self.events(agent=agent, kinds=("note",))]
        older = [note for note in found.conversation.notes if not logged or note.time < logged[0].time]
        return Profile(role_file, self._secrets.mask(role.fault or role.text), (*older, *logged))

    def live_check(self, task: Task) -> live.LiveCheck | None:
        """An engine that was killed leaves the file of a check that no longer runs."""
        found = live.read(self.paths.checks, task.id) if task.status == "checking" else None
        if found is None or not ring(self.paths, quietly=True):
            return None
        return found._replace(output=self._secrets.mask(found.output))

    def check_output(self, task: str) -> str:
        found = self.task(task)
        if running := self.live_check(found):
            return running.output
        run = found.run
        if run and run.log and Path(run.log).exists():
            return self._secrets.mask(Path(run.log).read_bytes()[-_SHOWN_CHECK_BYTES:].decode(errors="replace"))
        return run.excerpt if run else ""


def _in_order(closed: list[Task], state: State) -> dict[str, Task]:
    return {task.id: task for task in sorted([*closed, *state.tasks.values()], key=lambda task: task.number)}


def _hide_env(state: State) -> None:
    """Short values too, which are not masked in text."""
    effects = [job.effect for job in state.jobs.values()]
    targets: list[Target] = [effect.target for effect in effects if hasattr(effect, "target")]
    specs = [
        *state.settings.agents.values(),
        *(each.spec for each in state.agents.values()),
        *(t.spec for t in targets),
    ]
    arrivals = (arrival for effect in effects for arrival in getattr(effect, "arrivals", ()))
    checks: list[TaskCheck] = [each.check for each in (*effects, *arrivals) if hasattr(each, "check")]
    for env in [*(spec.env for spec in specs), *(check.env for check in checks)]:
        env.update(dict.fromkeys(env, MASK))
    state.settings.notify.command = state.settings.notify.command and MASK
