"""The adapter for Claude Code, and how text gets into and out of its input box."""

import re
from pathlib import Path

from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.claude import config, first_screen, login, review
from orcui.adapters.claude.command_line import COMMAND_LINE
from orcui.adapters.claude.launch import launch
from orcui.adapters.claude.layout import HIDDEN
from orcui.adapters.claude.screen import read_screen
from orcui.adapters.claude.session import session, status_file
from orcui.adapters.claude.transcript import end_turn, read_transcript, tool_calls
from orcui.adapters.interactive import InteractiveAdapter
from orcui.model.observation import Screen, Session, Traits
from orcui.model.text import squeezed

# A paste of several lines, or of some 800 UTF-16 units, reaches the model marked as not the user's own words.
_PASTE = re.compile(r"[^\n]{1,380}\n?|\n")
# A paste that holds the path of an image attaches the image instead.
_IMAGE_SUFFIX = re.compile(r"(?<=\.)(?=(?:png|jpe?g|gif|webp)\b)", re.IGNORECASE)
_MARKER_CHARACTERS = len("[orcuim1]")
_UNMISTAKABLE = 24  # characters that nobody types by chance
_NARROWEST_ROW = 16


class Claude(InteractiveAdapter):
    kind = "claude"
    program = ("claude",)
    reported = ("tokens", "dollars")
    traits = Traits(takes_role=True, queues=True, resumes=True, compacts=True, think_word="ultrathink")
    compact_command = "/compact"
    dispensable = ("--effort", "--no-session-persistence")

    command_line = COMMAND_LINE
    screen_reader = staticmethod(read_screen)
    stalls = staticmethod(config.stalls)
    stalls_shown = staticmethod(first_screen.stalls_shown)
    same_login = staticmethod(login.same_login)
    session = staticmethod(session)
    read_transcript = staticmethod(read_transcript)
    end_turn = staticmethod(end_turn)
    tool_calls = staticmethod(tool_calls)
    read_only_run = staticmethod(review.read_only_run)
    read_review = staticmethod(review.read_review)

    def launch(self, plan: Plan) -> Launch:
        return self.fit_launch(launch(plan, self.program), plan)

    def last_session(self, running: Running) -> Session:
        return session(running) if status_file(running).exists() else Session()

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        return list((transcript.with_suffix("") / "subagents").rglob("agent-*.jsonl"))

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """It removes its status file when it is asked to end, by a key, a command or SIGTERM."""
        return not status_file(running).exists()

    def pastes(self, text: str) -> list[str]:
        """The final space keeps Enter from completing an `@file` or, after a backslash, from adding a line.

        An `@file` stays in the text, and the CLI also attaches that file.
        """
        return [paste for part in _IMAGE_SUFFIX.split(text.rstrip() + " ") for paste in _PASTE.findall(part)]

    def owns(self, draft: str, text: str) -> bool:
        """Our text from its start, perhaps cut short; or a later part, if the box has scrolled."""
        shown, ours = squeezed(draft), squeezed(text)
        if shown.startswith(HIDDEN):
            part = shown.removeprefix(HIDDEN)
            return part in ours if len(part) >= _UNMISTAKABLE else bool(part) and ours.endswith(part)
        if len(shown) >= _UNMISTAKABLE and ours.endswith(shown):
            return True
        return bool(shown) and ours.startswith(shown) and len(shown) >= min(len(ours), _MARKER_CHARACTERS)

    def clear_keys(self, text: str) -> list[str]:
        """C-u clears one row as it is drawn, and the pane's width is not known here. Spare presses do nothing."""
        rows = sum(len(line.expandtabs(4).encode()) // _NARROWEST_ROW + 1 for line in text.split("\n"))
        return ["C-u", "BSpace"] * rows
