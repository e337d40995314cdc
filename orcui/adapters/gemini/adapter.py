"""The adapter for Gemini CLI, and how text gets into and out of its input box."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from orcui.adapters.base import Adapter, Launch, Plan, Running
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.gemini import command_line, config, review
from orcui.adapters.gemini.launch import launch
from orcui.adapters.gemini.screen import read_screen
from orcui.adapters.gemini.session import session
from orcui.adapters.gemini.transcript import read_transcript
from orcui.host.run import words
from orcui.model.observation import Reading, Screen, Traits
from orcui.model.settings import AgentSpec
from orcui.model.text import last_lines

_MENTION = re.compile(r"(?<!\\)@(?=\S)")
_MOST_LINES_SHOWN = 5
_LONGEST_SHOWN = 500  # in UTF-16 units


class Gemini(Adapter):
    kind = "gemini"
    program = ("gemini",)
    traits = Traits(takes_role=True, resumes=True, compacts=True, thinks_by_launch=True)
    compact_command = "/compress"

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
        """When it is quit, a summary takes the place of its input box."""
        tail = last_lines(screen.screen, 12)
        farewell = [at for at, row in enumerate(tail) if row.startswith("│") and "To resume this session" in row]
        return bool(farewell) and not any(row.startswith("────") for row in tail[farewell[-1] :])

    def pastes(self, text: str) -> list[str]:
        """A bare `@word` would be replaced by the name of any file that holds the word, and that file attached.

        The model sees the backslash.
        """
        return super().pastes(_MENTION.sub(r"\\@", text))

    def owns(self, draft: str, text: str) -> bool:
        if placeholder := self._placeholder(text):
            return draft.split() == placeholder.split()
        return shows_whole_or_end(draft, self.pastes(text)[0])

    def clear_keys(self, text: str) -> list[str]:
        return super().clear_keys(self._placeholder(text) or text)

    def reviewer(self, spec: AgentSpec | None, scratch: Path) -> Launch:
        spec = spec or AgentSpec()
        return review.reviewer(spec, words(spec.command or self.program), scratch)

    def _placeholder(self, text: str) -> str | None:
        """What the input box shows in place of a large paste."""
        (paste,) = self.pastes(text)
        if (lines := paste.count("\n") + 1) > _MOST_LINES_SHOWN:
            return f"[Pasted Text: {lines} lines]"
        length = len(paste.encode("utf-16-le")) // 2
        return f"[Pasted Text: {length} chars]" if length > _LONGEST_SHOWN else None
