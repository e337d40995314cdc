"""What an effect is given."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from orcui.adapters.base import Adapter
from orcui.host.paths import Paths
from orcui.host.processes import Processes
from orcui.host.tmux import Tmux
from orcui.model.secrets import Secrets
from orcui.model.settings import AgentSpec, Settings

T = TypeVar("T")
# An effect that has to wait yields the seconds, so that a simulation can run it on a fake clock.
Steps = Generator[float, None, T]


@dataclass(frozen=True)
class Host:
    paths: Paths
    tmux: Tmux
    processes: Processes
    adapter: Callable[[str], Adapter]
    time: Callable[[], float]


@dataclass(frozen=True)
class Context:
    host: Host
    settings: Settings
    cancel: Event  # pass it to each command that may take long
    repeated: bool = False  # an earlier engine may have begun this effect

    def secrets(self, *specs: AgentSpec) -> Secrets:
        """Those of the config, and of agents that it may not define."""
        return Secrets.of_settings(self.settings, specs, str(self.host.paths.root))
