"""What a control room may start. It runs no command from the project's file that the human has not seen."""

from contextlib import suppress
from typing import TYPE_CHECKING

from orcui.cli.startup import config_for_start, launches_of
from orcui.client.commander import InboxCommander
from orcui.client.interface import UnapprovedError
from orcui.host.engine_lock import EngineRunningError, ring
from orcui.host.paths import Paths
from orcui.model.command import Command, Configure, Reply
from orcui.store.store import stored

if TYPE_CHECKING:
    from orcui.engine.supervisor import Supervisor


class RoomCommander(InboxCommander):
    def __init__(self, paths: Paths) -> None:
        super().__init__(paths, self._serve_as_stored)

    def _serve_as_stored(self, command: Command, id: int) -> None:
        from orcui.engine.supervisor import Supervisor

        Supervisor(self.paths, serving=id).run()

    def reload(self) -> Reply:
        from orcui.config.loader import load_config

        config, state = load_config(self.paths), stored(self.paths.database)
        (lines, digest), in_force = launches_of(config), launches_of(state.config)[0]
        if digest != state.meta.approved and (new := [line for line in lines if line not in in_force]):
            raise UnapprovedError(Configure(config, approved=digest), new, [line for line in lines if line in in_force])
        return self.submit(Configure(config))


class RoomEngine:
    """It gives way to another room that was quicker. With no command to begin with, it follows an engine that died."""

    def __init__(self, paths: Paths, *first: Command) -> None:
        self._paths, self._first, self._stopped = paths, first, False
        self._supervisor: Supervisor | None = None

    def run(self) -> None:
        from orcui.engine.supervisor import Supervisor

        self._supervisor = Supervisor(self._paths, self._first)
        if not self._stopped and (self._first or self._last_one_died()):
            with suppress(EngineRunningError):
                self._supervisor.run()

    def _last_one_died(self) -> bool:
        """In this order, since one that ends as it should says so before it lets go of the doorbell."""
        return (
            not ring(self._paths, quietly=True)
            and (state := stored(self._paths.database)).pulse.supervising
            and not state.meta.ending
        )

    def stop(self) -> None:
        self._stopped = True
        if self._supervisor:
            self._supervisor.stop()


class RoomEngines:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def successor(self) -> RoomEngine:
        return RoomEngine(self._paths)

    def from_config(self) -> tuple[RoomEngine, list[str]]:
        config = config_for_start(self._paths)
        launches, digest = launches_of(config)
        engine = RoomEngine(self._paths, Configure(config, start=True, approved=digest))
        return engine, [] if digest == stored(self._paths.database).meta.approved else launches
