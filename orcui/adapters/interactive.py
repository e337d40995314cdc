"""The adapter for a CLI that is typed into, made from a description of its command line and its screen."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import ClassVar

from orcui.adapters.base import Adapter, Launch
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.command_line import CommandLine
from orcui.host.run import words
from orcui.model.observation import Reading, Screen
from orcui.model.settings import AgentSpec


class InteractiveAdapter(Adapter):
    command_line: ClassVar[CommandLine]
    screen_reader: Callable[[Screen, datetime], Reading]
    # From the user's arguments, their spec and a scratch folder: the arguments and files of a read-only run.
    read_only_run: Callable[[list[str], AgentSpec, Path], Launch] | None = None

    def placeholder(self, paste: str) -> str | None:
        """What the input box shows in place of a large paste."""
        return None

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        return self.command_line.is_session(argv)

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        return self.command_line.restart(argv)

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return self.screen_reader(screen, now)

    def owns(self, draft: str, text: str) -> bool:
        """The whole, or what the first pastes have made of it."""
        return any(shows_whole_or_end(draft, part) for part in accumulate(self._shown(text)))

    def clear_keys(self, text: str) -> list[str]:
        return super().clear_keys("".join(self._shown(text)))

    def reviewer(self, spec: AgentSpec | None, scratch: Path) -> Launch | None:
        if not self.read_only_run:
            return None
        spec = spec or AgentSpec()
        launcher, args = self.command_line.split(words(spec.command or self.program))
        run = self.read_only_run([*args, *spec.args], spec, scratch)
        return Launch([*launcher, *run.argv], dict(spec.env), run.files)

    def _shown(self, text: str) -> list[str]:
        return [self.placeholder(paste) or paste for paste in self.pastes(text)]
