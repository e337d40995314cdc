"""An engine on the real machine: its lock, its files, and the loop that ticks it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from orcui.adapters import adapter_for
from orcui.core.world import RULE
from orcui.engine import pruning
from orcui.engine.context import Host
from orcui.engine.effects.start import write_program
from orcui.engine.engine import Engine
from orcui.engine.phone_line import PhoneLine
from orcui.engine.relocation import relocate
from orcui.engine.runner import ThreadRunner
from orcui.host.awake import KeepAwake
from orcui.host.engine_lock import Doorbell, ring, sole_engine
from orcui.host.paths import Paths, claim
from orcui.host.processes import Processes
from orcui.host.tmux import Tmux, socket_path
from orcui.model.command import Command, Configure, Request
from orcui.model.durations import moment
from orcui.model.errors import RefusedError, writing_state
from orcui.model.event import Event
from orcui.model.state import State
from orcui.store.database import DamagedStoreError, StoreError, verify
from orcui.store.store import Store

LOCK_PATIENCE_S = 4
LEAST_REST_S = 0.02
_log = logging.getLogger("orcui")


class Supervisor:
    """With `serving`, it runs with the automatic rules off, and only until that command has its final reply."""

    def __init__(self, paths: Paths, first: Sequence[Command] = (), *, serving: int | None = None) -> None:
        self.paths, self._first, self._serving = paths, first, serving
        self.on_notice: Callable[[str], None] = lambda text: None
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()
        ring(self.paths)

    def run(self) -> None:
        paths, automatic = self.paths, self._serving is None
        with (
            writing_state(),
            sole_engine(paths, LOCK_PATIENCE_S if automatic else 0) as doorbell,
            closing(Store(paths.database, write=True)) as store,
            _logging_to(paths),
        ):
            if automatic:
                verify(paths.database)
            store.share()
            store.migrate()
            host = Host(
                paths, Tmux(self._prepare(store), quick_start=not automatic), Processes(), adapter_for, time.time
            )
            with closing(ThreadRunner(host, lambda: ring(paths))) as runner:
                self._loop(Engine(host, store, runner, automatic=automatic), doorbell)

    def _prepare(self, store: Store) -> str:
        """Returns the tmux socket."""
        claim(self.paths)
        state = store.load()
        meta, given = state.meta, (each.config.settings for each in self._first if isinstance(each, Configure))
        closed = []
        if meta.root not in ("", str(self.paths.root)):
            relocate(state, closed := store.closed_tasks(), self.paths.root)
        meta.key, meta.root, meta.ending = meta.key or os.urandom(4).hex(), str(self.paths.root), None
        if not meta.socket or not any(agent.process or agent.cycle for agent in state.agents.values()):
            meta.socket_asked = next(given, state.settings).tmux.socket or ""
            meta.socket = socket_path(meta.socket_asked)
        elif meta.socket_asked is None:  # release 1 did not keep it
            meta.socket_asked = state.settings.tmux.socket or ""
        died = _note_death(state) if state.pulse.supervising else []
        state.pulse.pid, state.pulse.supervising = os.getpid(), False
        began = [Event(time.time(), "engine", "human", "supervision began")] if self._serving is None else []
        store.record(state, [*died, *began], [], {}, closed)
        write_program(self.paths)
        return meta.socket

    def _loop(self, engine: Engine, doorbell: Doorbell) -> None:
        given = [Request(-at, command) for at, command in enumerate(self._first, 1)]
        awake, pruned, fault, planned = KeepAwake(), 0.0, "", 0.0
        line = PhoneLine(self.paths, engine.store)
        try:
            while not self._stopping.is_set():
                began = time.monotonic()
                try:
                    replies = engine.tick(planned, given)
                    for request in given:
                        if request.id not in replies or not replies[request.id].ok:
                            raise RefusedError(replies[request.id].text if replies else f"See {self.paths.engine_log}.")
                    for note in engine.state.socket_note(engine.state.settings) if given else ():
                        self.on_notice(note)
                    given, fault = [], ""
                    if self._is_over(engine):
                        return
                    line.hold(engine.state.meta if engine.automatic else None)
                    if engine.automatic and time.time() - pruned >= pruning.EVERY_S:
                        pruning.prune(self.paths, engine.store, engine.state, pruned := time.time())
                except StoreError as error:
                    if isinstance(error, DamagedStoreError) or given or not engine.automatic:
                        raise
                    if str(error) != fault:
                        self.on_notice(f"{error} Until then orcui does nothing.")
                    fault = str(error)
                awake.hold(engine.automatic and engine.state.settings.keep_awake and _has_open_work(engine.state))
                planned = engine.rest
                self._stopping.wait(min(LEAST_REST_S, time.monotonic() - began))
                doorbell.wait(began + planned - time.monotonic())
        finally:
            awake.hold(False)
            line.hold(None)
            with suppress(StoreError):
                self._sign_off(engine)

    def _is_over(self, engine: Engine) -> bool:
        state = engine.state
        if self._serving is None and state.meta.ending is None:
            return False
        if self._serving is not None and not ((reply := engine.store.reply(self._serving)) and reply.final):
            return False
        starting = any(agent.cycle and agent.cycle.step != "ready" for agent in state.agents.values())
        unfinished = any(engine.takes_on(job) for job in state.jobs.values()) and self._serving is not None
        downing = any(wait.on == "down" for wait in state.meta.waits)
        return not (downing or unfinished or (starting and not {"tmux", "step:lifecycle"} & state.meta.faults.keys()))

    def _sign_off(self, engine: Engine) -> None:
        state = engine.store.load()
        state.pulse.supervising, state.meta.ending, state.meta.found = False, None, []
        ended = [Event(time.time(), "engine", "human", "supervision ended")] if engine.automatic else []
        engine.store.record(state, ended, [], {})


def _note_death(state: State) -> list[Event]:
    """Of the last engine, which no longer holds the lock and never signed off."""
    last = f"{moment(state.pulse.time):%Y-%m-%d %H:%M:%S}"
    text = (
        f"The engine (process {state.pulse.pid}) died, and nothing was supervising from {last} until it was replaced."
    )
    state.meta.news.append(("engine", text))
    return [Event(time.time(), "fault", RULE, text)]


def _has_open_work(state: State) -> bool:
    tasks = (task for task in state.tasks.values() if task.open and not task.needs_human)
    return not state.meta.paused and (any(team.goal for team in state.teams.values()) or any(tasks))


@contextmanager
def _logging_to(paths: Paths) -> Iterator[None]:
    with open(os.open(paths.engine_log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "a") as file:
        handler = logging.StreamHandler(file)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        _log.addHandler(handler)
        try:
            yield
        finally:
            _log.removeHandler(handler)
