"""The engine that a room holds: starting it, taking over from one that died, and stopping it."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from orcui.model.errors import OrcuiError
from orcui.model.state import Snapshot
from orcui.ui.bars import STARTING
from orcui.ui.pollers import CallDone, Post

STOP_PATIENCE_S = 60

Ending = Literal["background", "stop", "declined"]


class EngineRunner(Protocol):
    def run(self) -> None:
        """Blocks until it is stopped. It may raise OrcuiError."""

    def stop(self) -> None:
        """Safe from any thread and from a signal handler, more than once, and before `run` has begun."""


class Engines(Protocol):
    """What a room that may supervise can start."""

    def successor(self) -> EngineRunner:
        """It goes on with the stored settings, and does nothing unless the last engine died."""

    def from_config(self) -> tuple[EngineRunner, Sequence[str]]:
        """With the commands that the human must agree to first, if any. It may block, and raise OrcuiError."""


class Supervision:
    def __init__(self, post: Post, engines: Engines | None, ended: Callable[[str], None]) -> None:
        self._post, self.engines, self._ended = post, engines, ended
        self._engine: EngineRunner | None = None
        self._dead = {os.getpid()}  # each death is answered once, and our own never, so there is no restart loop
        self._idle = threading.Event()
        self._idle.set()
        self.stopping = False
        self.note = ""  # why nothing supervises
        self.ending: Ending = "stop"  # what holds if the room ends now, however it ends

    @property
    def holds_engine(self) -> bool:
        return not self._idle.is_set()

    def start(self, engine: EngineRunner) -> None:
        if not (self.stopping or self.holds_engine):
            self._engine, self.note, self.ending = engine, STARTING, "background"
            self._idle.clear()
            threading.Thread(target=self._run, args=(engine,), name="engine", daemon=True).start()

    def _run(self, engine: EngineRunner) -> None:
        fault = ""
        try:
            if not self.stopping:
                engine.run()
        except Exception as error:
            fault = str(error) if isinstance(error, OrcuiError) else f"The engine failed: {error!r}."
        finally:
            if not self.stopping:
                self.ending = "stop"
            self.note = fault or "The engine has stopped."
            self._idle.set()
        self._post(CallDone(lambda: self._ended(fault)))

    def follow(self, snapshot: Snapshot) -> None:
        pulse = snapshot.state.pulse
        if snapshot.running:
            if self.note == STARTING or pulse.pid != os.getpid():  # our own may have failed since this was read
                self.note = ""
        elif self.engines and pulse.supervising and pulse.pid not in self._dead and self.ending == "stop":
            self._dead.add(pulse.pid)
            self.start(self.engines.successor())

    def stop(self) -> None:
        self.stopping = True
        if self._engine:
            self._engine.stop()

    def wait(self) -> None:
        self._idle.wait(STOP_PATIENCE_S)
