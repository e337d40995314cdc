"""The adapter for orcui's own loop, which takes messages from a file and never from the keyboard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Event

import msgspec

from orcui.adapters import claude, journal
from orcui.adapters.argv import invocation
from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.claude import command_line
from orcui.adapters.claude.command_line import PICKS_CONVERSATION
from orcui.adapters.loop.prompt import THINK_WORD, LoopSetup
from orcui.adapters.loop.screen import read_screen
from orcui.adapters.support import Support
from orcui.model.effect import Advice
from orcui.model.observation import Reading, Screen, Traits
from orcui.model.settings import AgentSpec

_MODULE = "orcui.adapters.loop"
_PRINTING = ("--output-format", "--verbose")


class Loop(journal.JournalAdapter):
    kind = "loop"
    program = ("claude", "-p")
    traits = Traits(takes_role=True, queues=True, think_word=THINK_WORD)
    interrupt_keys = ("C-c",)
    same_login = staticmethod(claude.ADAPTER.same_login)

    def support(
        self, spec: AgentSpec, folder: Path, env: Mapping[str, str], cancel: Event, *, review: bool = False
    ) -> Support:
        return claude.ADAPTER.support(spec, folder, env, cancel) if _is_claude(self.command(spec)) else Support()

    def launch(self, plan: Plan) -> Launch:
        command = self.command(plan.spec)
        setup, files = LoopSetup(command, command, plan.role, plan.spec.pause), {}
        if _is_claude(command):
            launcher, args = command_line.split(command)
            spec = AgentSpec(command=launcher, args=[word for word in args if word not in ("-p", "--print")])
            usual, deep = (
                claude.ADAPTER.launch(replace(plan, spec=spec, resume=None, deep=on)) for on in (False, True)
            )
            setup, files = LoopSetup(_one_shot(usual.argv), _one_shot(deep.argv), "", plan.spec.pause), usual.files
        path = plan.home / "loop.json"
        login = self.same_login(plan.env) if _is_claude(command) else {}
        return journal.launch(plan, _MODULE, path, {**files, path: msgspec.json.encode(setup).decode()}, **login)

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        return invocation(argv).path == _MODULE

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return read_screen(screen, now)

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        return False

    def takes_posts(self, spec: AgentSpec) -> bool:
        return True

    def post(self, spec: AgentSpec, home: Path, message: str, text: str) -> bool:
        journal.post(home, message, text)
        return True

    def reports(self, spec: AgentSpec | None) -> tuple[str, ...]:
        return claude.ADAPTER.reported if _is_claude(self.command(spec or AgentSpec())) else ()

    def reviewer(self, spec: AgentSpec | None, scratch: Path) -> Launch | None:
        """Claude Code's. No other command is known to have a way to run read-only."""
        spec = spec or AgentSpec()
        return claude.ADAPTER.reviewer(spec, scratch) if _is_claude(self.command(spec)) else None

    def fit_review(self, argv: list[str], spec: AgentSpec, support: Support) -> list[str]:
        return claude.ADAPTER.fit_review(argv, spec, support)

    def read_review(self, output: str) -> Advice:
        return claude.ADAPTER.read_review(output)


def _is_claude(command: Sequence[str]) -> bool:
    return command_line.is_session(command_line.split(command)[0][-1:])


def _one_shot(session: Sequence[str]) -> list[str]:
    launcher, args = command_line.split(session)
    options = command_line.options(args)
    kept, prompt = options.without(args, {*PICKS_CONVERSATION, *_PRINTING}), options.positionals(args)
    printing = ["--print", "--output-format=stream-json", "--verbose"]
    return [*launcher, *kept, *printing, *(["--", *prompt] if prompt else [])]
