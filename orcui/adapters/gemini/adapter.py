"""The adapter for Gemini CLI, and how text gets into and out of its input box."""

import re

from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.gemini import config, review
from orcui.adapters.gemini.command_line import COMMAND_LINE
from orcui.adapters.gemini.launch import launch
from orcui.adapters.gemini.screen import read_screen
from orcui.adapters.gemini.session import session
from orcui.adapters.gemini.transcript import read_transcript
from orcui.adapters.interactive import InteractiveAdapter
from orcui.model.observation import Screen, Traits
from orcui.model.text import last_lines

_MENTION = re.compile(r"(?<!\\)@(?=\S)")
_MOST_LINES_SHOWN = 5
_LONGEST_SHOWN = 500  # in UTF-16 units


class Gemini(InteractiveAdapter):
    kind = "gemini"
    program = ("gemini",)
    reported = ("tokens",)
    traits = Traits(takes_role=True, resumes=True, compacts=True, thinks_by_launch=True)
    compact_command = "/compress"
    dispensable = ("--skip-trust",)

    command_line = COMMAND_LINE
    screen_reader = staticmethod(read_screen)
    stalls = staticmethod(config.stalls)
    session = staticmethod(session)
    read_transcript = staticmethod(read_transcript)
    read_only_run = staticmethod(review.read_only_run)
    read_review = staticmethod(review.read_review)

    def launch(self, plan: Plan) -> Launch:
        return self.fit_launch(launch(plan, self.command(plan.spec)), plan)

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

    def placeholder(self, paste: str) -> str | None:
        if (lines := paste.count("\n") + 1) > _MOST_LINES_SHOWN:
            return f"[Pasted Text: {lines} lines]"
        length = len(paste.encode("utf-16-le")) // 2
        return f"[Pasted Text: {length} chars]" if length > _LONGEST_SHOWN else None
