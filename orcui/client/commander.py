"""Giving a command: put it in the inbox, ring the engine, and wait for the reply."""

import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from orcui.host.engine_lock import SUSPENDED, EngineRunningError, is_suspended, ring, wake
from orcui.host.paths import Paths, private
from orcui.host.run import ORCUI
from orcui.model.command import Caller, Command, Configure, Down, ImportIssues, Reply
from orcui.model.errors import OrcuiError, writing_state
from orcui.model.work import Rejection
from orcui.store.store import Store, stored

RECEIPT_S = 40  # an engine that has not answered by then is stuck
ENDING_S = 15
AGENT_PATIENCE_S = 20  # an agent's shell tool should not be kept waiting
UNSUPERVISED = "Nothing is supervising. Start that with `orcui` or `orcui run --detach`."
# Given a command and its id in the inbox, runs an engine for just as long as it takes.
Serve = Callable[[Command, int], None]


class InboxCommander:
    def __init__(self, paths: Paths, serve: Serve, caller: Caller | None = None) -> None:
        self.paths, self._serve, self._caller = paths, serve, caller

    def submit(self, command: Command, on_receipt: Callable[[Reply], None] | None = None) -> Reply:
        with writing_state(), closing(Store(self.paths.database, write=True)) as store:
            private(self.paths.database.parent)
            # First, since a suspended engine may hold the store locked.
            if not self._caller and self._is_suspended(store):
                if not isinstance(command, Down):
                    raise OrcuiError(f"Nothing was done. {SUSPENDED}")
                wake(self.paths, store.pulse())
            id = store.submit(command, self._caller, time.time())
            ring(self.paths)
            if self._caller:
                return self._agents_wait(store, id)
            reply = self._wait(store, id, command, on_receipt)
            if isinstance(command, Down) and reply.ok:
                self._wait_for_end(store, command)
            return reply

    def _is_suspended(self, store: Store) -> bool:
        return is_suspended(store.pulse()) and ring(self.paths, quietly=True)

    def _agents_wait(self, store: Store, id: int) -> Reply:
        """It never starts an engine, and a sandbox may hide the doorbell from it."""
        began, pulse = time.monotonic(), store.pulse()
        there = ring(self.paths) or (pulse.supervising and time.time() - pulse.time < 5)
        reply = None
        while there and time.monotonic() - began < AGENT_PATIENCE_S and not (reply and reply.final):
            _rest(began)
            reply = store.reply(id)
        waiting = "orcui is not running now. Your command waits for it; do not repeat it."
        return reply or Reply(True, waiting, {"status": "waiting"})

    def _wait(self, store: Store, id: int, command: Command, on_receipt: Callable[[Reply], None] | None) -> Reply:
        began, receipt = time.monotonic(), None
        server: _Server | None = None
        while not ((reply := store.reply(id)) and reply.final):
            if reply and reply != receipt and on_receipt:
                on_receipt(reply)
            receipt = reply
            if server and server.error and not server.is_alive():
                store.withdraw(id)
                raise server.error
            if not (server and server.is_alive()) and not ring(self.paths, quietly=True):
                if (reply := store.reply(id)) and reply.final:
                    break
                server = _Server(lambda: self._serve(command, id))
                server.start()
            elif not server and self._is_suspended(store):
                if isinstance(command, Down):
                    wake(self.paths, store.pulse())
                else:
                    raise OrcuiError(f"That waits for the engine. {SUSPENDED}")
            elif receipt is None and time.monotonic() - began > RECEIPT_S and store.withdraw(id):
                raise OrcuiError(f"The engine has not answered, so nothing was done. See {self.paths.engine_log}.")
            _rest(began)
        if server:
            server.join()
        return replace(reply, data={**reply.data, "supervising": "no"}) if server and server.served else reply

    def _wait_for_end(self, store: Store, down: Down) -> None:
        """An engine that has answered may yet stop again, or be killed for it, before it signs off."""
        began = time.monotonic()
        while ring(self.paths) and time.monotonic() - began < ENDING_S:
            if self._is_suspended(store):
                wake(self.paths, store.pulse())
            _rest(began)
        if store.pulse().supervising and not ring(self.paths, quietly=True):
            self._wait(store, store.submit(down, None, time.time()), down, None)

    def reload(self) -> Reply:
        from orcui.config.loader import load_config

        return self.submit(Configure(load_config(self.paths)))

    def import_tasks(self, path: str, sync: bool, in_order: bool = False, team: str | None = None) -> Reply:
        """The reply does not list the tasks, which the room shows."""
        from orcui.sources.lists import read_list

        file = (self.paths.root / Path(path).expanduser()).resolve()
        reply = self.submit(read_list(file, self.paths.root, in_order=in_order).as_command(sync, team))
        return replace(reply, text=reply.data.get("summary", reply.text))

    def import_issues(self, label: str, in_order: bool, team: str | None) -> Reply:
        """From the forge that the engine knows, since the project's file may name one that was never approved."""
        from orcui.client.issues import labelled_issues

        settings = stored(self.paths.database).settings.forge
        return self.submit(ImportIssues(labelled_issues(self.paths, settings, label), in_order, team))

    def rejection(self, task: str) -> Rejection:
        from orcui.client import landed

        return landed.rejection(self.paths, task)

    def examine(self) -> str:
        argv = [*ORCUI, "doctor", "--project", str(self.paths.root)]
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        return done.stdout + done.stderr

    def show_diff(self, task: str, patch: str, *, in_editor: bool) -> None:
        from orcui.client.viewers import show_from_room

        show_from_room(self.paths.root, task, patch, in_editor=in_editor)

    def _socket(self) -> str:
        return stored(self.paths.database).meta.socket or ""

    def attach(self, pane: str) -> None:
        from orcui.host.tmux import Tmux

        Tmux(self._socket()).attach(pane)

    @property
    def attach_takes_terminal(self) -> bool:
        from orcui.host.tmux import Tmux

        return not Tmux(self._socket()).holds_terminal


class _Server(threading.Thread):
    def __init__(self, serve: Callable[[], None]) -> None:
        super().__init__(name="one-off engine", daemon=True)
        self._serve, self.served = serve, False
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            with suppress(EngineRunningError):  # another has just begun, and will answer
                self._serve()
                self.served = True
        except Exception as error:
            self.error = error


def _rest(began: float) -> None:
    time.sleep(min(0.005 + (time.monotonic() - began) / 20, 0.1))
