"""The adapter for Codex, and how text gets into and out of its input box."""

import re

from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.codex import config, review
from orcui.adapters.codex.command_line import COMMAND_LINE
from orcui.adapters.codex.launch import launch
from orcui.adapters.codex.screen import read_screen
from orcui.adapters.codex.session import session
from orcui.adapters.codex.transcript import read_transcript
from orcui.adapters.interactive import InteractiveAdapter
from orcui.model.observation import Screen, Traits
from orcui.model.text import last_lines

_LONGEST_SHOWN = 1000
_FAREWELL = re.compile(r"^(To continue this session|Token usage: total|Session ID: )", re.MULTILINE)
_CRASH = re.compile(r"^(─{8}|Error\b)|panicked at|Killed|Terminated|Segmentation fault|Aborted", re.MULTILINE)


class Codex(InteractiveAdapter):
    kind = "codex"
    program = ("codex",)
    reported = ("tokens",)
    traits = Traits(takes_role=True, resumes=True, compacts=True, thinks_by_launch=True)
    compact_command = "/compact"
    shared_server = "app-server"
    review_subcommand = ("exec",)
    dispensable = ("--no-daemon", "--ephemeral")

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
        """When it is quit it removes its input box, and after a turn it also says how to resume."""
        tail = "\n".join(last_lines(screen.screen, 10))
        return not _CRASH.search(_FAREWELL.split(tail)[-1])

    def placeholder(self, paste: str) -> str | None:
        return f"[Pasted Content {len(paste)} chars]" if len(paste) > _LONGEST_SHOWN else None
