"""The adapter for Codex, and how text gets into and out of its input box."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from orcui.adapters.base import Adapter, Launch, Plan, Running
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.codex import command_line, config, review
from orcui.adapters.codex.launch import launch
from orcui.adapters.codex.screen import read_screen
from orcui.adapters.codex.session import session
from orcui.adapters.codex.transcript import read_transcript
from orcui.adapters.readiness import Setup, Stall
from orcui.host.run import words
from orcui.model.effect import Advice
from orcui.model.observation import Entry, Reading, Screen, Session, Traits
from orcui.model.settings import AgentSpec
from orcui.model.text import last_lines, squeezed

_LONGEST_SHOWN = 1000
_FAREWELL = re.compile(r"^(To continue this session|Token usage: total|Session ID: )", re.MULTILINE)
_CRASH = re.compile(r"^(─{8}|Error\b)|panicked at|Killed|Terminated|Segmentation fault|Aborted", re.MULTILINE)


class Codex(Adapter):
    kind = "codex"
    program = ("codex",)
    traits = Traits(takes_role=True, resumes=True, compacts=True, thinks_by_launch=True)
    compact_command = "/compact"
    shared_server = "app-server"

    def launch(self, plan: Plan) -> Launch:
        return launch(plan, self.command(plan.spec))

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        return command_line.is_session(argv)

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        return command_line.restart_command(argv)

    def stalls(self, setup: Setup) -> Iterator[Stall]:
        return config.stalls(setup)

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return read_screen(screen, now)

    def session(self, running: Running) -> Session:
        return session(running)

    def read_transcript(self, rows: Sequence[dict[str, Any]], memo: dict[str, str]) -> list[Entry]:
        return read_transcript(rows, memo)

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """When it is quit it removes its input box, and after a turn it also says how to resume."""
        tail = "\n".join(last_lines(screen.screen, 10))
        return not _CRASH.search(_FAREWELL.split(tail)[-1])

    def owns(self, draft: str, text: str) -> bool:
        (paste,) = self.pastes(text)
        if len(paste) > _LONGEST_SHOWN:
            return squeezed(draft) == f"[PastedContent{len(paste)}chars]"
        return shows_whole_or_end(draft, text)

    def clear_keys(self, text: str) -> list[str]:
        return super().clear_keys("" if len(self.pastes(text)[0]) > _LONGEST_SHOWN else text)

    def reviewer(self, spec: AgentSpec | None, scratch: Path) -> Launch:
        spec = spec or AgentSpec()
        return review.reviewer(spec, words(spec.command or self.program))

    def read_review(self, output: str) -> Advice:
        return review.read_review(output)
