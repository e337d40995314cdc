"""The adapter for a CLI that is typed into, made from a description of its command line and its screen."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from threading import Event
from typing import ClassVar

from orcui.adapters import tried
from orcui.adapters.base import Adapter, Launch, Plan
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.command_line import CommandLine
from orcui.adapters.support import Support, learn
from orcui.host.run import words
from orcui.model.errors import OrcuiError
from orcui.model.observation import Reading, Screen
from orcui.model.settings import AgentSpec


class InteractiveAdapter(Adapter):
    command_line: ClassVar[CommandLine]
    screen_reader: Callable[[Screen, datetime], Reading]
    # From the user's arguments, their spec and a scratch folder: the arguments and files of a read-only run.
    read_only_run: Callable[[list[str], AgentSpec, Path], Launch] | None = None
    review_subcommand: ClassVar[tuple[str, ...]] = ()
    # None if orcui gives it no options. Else those that it can do without, none of which keeps a reviewer from writing.
    dispensable: ClassVar[Collection[str] | None] = None

    def support(
        self, spec: AgentSpec, folder: Path, env: Mapping[str, str], cancel: Event, *, review: bool = False
    ) -> Support:
        launcher, _ = self.command_line.split(words(spec.command or self.program))
        # Another program might take --help for a prompt, or ignore it and set to work.
        if self.dispensable is None or not self.command_line.names_it(launcher[-1]):
            return Support()
        return learn(launcher, self.review_subcommand if review else (), folder, env, cancel)

    def fit_launch(self, launch: Launch, plan: Plan) -> Launch:
        """A help may hide an option that works, so only a version that is known to be too old is refused."""
        argv, lacking = self._fitted(launch.argv, plan.spec, plan.support)
        if lacking and tried.is_too_old(self.kind, plan.support.version):
            raise OrcuiError(
                f"{self.kind} {plan.support.version} is too old: it has no {', '.join(lacking)}. "
                f"Update it, then run `orcui spawn {plan.name}`."
            )
        return replace(launch, argv=argv)

    def fit_review(self, argv: list[str], spec: AgentSpec, support: Support) -> list[str]:
        argv, lacking = self._fitted(argv, spec, support)
        if lacking:
            raise OrcuiError(
                f"{self.kind} {support.version} has no {', '.join(lacking)}, so it cannot be trusted to change nothing "
                "as a reviewer; update it, or configure another reviewer"
            )
        return argv

    def _fitted(self, argv: list[str], spec: AgentSpec, support: Support) -> tuple[list[str], list[str]]:
        """Without what it lacks and can do without, and what else it lacks. The user's options are their affair."""
        theirs = support.lacking(self.command(spec))
        kept = support.without_lacking(argv, {*(self.dispensable or ())} - {*theirs})
        return kept, [option for option in support.lacking(kept) if option not in theirs]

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
