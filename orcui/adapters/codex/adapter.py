"""The adapter for Codex, and how text gets into and out of its input box."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from orcui.adapters.base import Adapter, Launch, Plan, Running
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.codex import command_line, config, review
from orcui.adapters.codex.launch import launch
from orcui.adapters.codex.screen import read_screen
from orcui.adapters.codex.session import session
from orcui.adapters.codex.transcript import read_transcript
from orcui.host.run import words
from orcui.model.observation import Reading, Screen, Traits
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

    restart_command = staticmethod(command_line.restart_command)
    stalls = staticmethod(config.stalls)
    session = staticmethod(session)
    read_transcript = staticmethod(read_transcript)
    read_review = staticmethod(review.read_review)

    def launch(self, plan: Plan) -> Launch:
        return launch(plan, self.command(plan.spec))

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        return command_line.is_session(argv)

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return read_screen(screen, now)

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
