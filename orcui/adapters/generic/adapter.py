"""The adapter for a program that orcui knows only from its config.

With an idle pattern it is typed into. A loop script gets a file of messages. Anything else is watched for life only.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from orcui.adapters import journal
from orcui.adapters.base import Launch, Plan
from orcui.adapters.generic import process_names
from orcui.adapters.generic.screen import read_prompt, read_script
from orcui.model.observation import Reading, Screen
from orcui.model.settings import AgentSpec
from orcui.model.text import plain

_ADVICE = "advice.md"


class Generic(journal.JournalAdapter):
    kind = "generic"
    program = ()
    interrupt_keys = ()  # any key might quit it, or be taken for text

    def launch(self, plan: Plan) -> Launch:
        command = self.command(plan.spec)
        if not self.takes_posts(plan.spec):
            return Launch(command)
        advice, script = plan.home / _ADVICE, plan.home / "script.json"
        files = {advice: "", script: json.dumps([command, plan.spec.process])}
        return journal.launch(plan, process_names.RECORDER, script, files, ORCUI_ADVICE_FILE=str(advice))

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        return process_names.counts(argv, self.command(spec), spec.process)

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return (read_script if self.takes_posts(spec) else read_prompt)(screen, spec.patterns)

    def takes_posts(self, spec: AgentSpec) -> bool:
        return not spec.patterns.idle and bool(spec.process or process_names.is_script(self.command(spec)))

    def post(self, spec: AgentSpec, home: Path, message: str, text: str) -> bool:
        if not self.takes_posts(spec):
            return False
        if journal.post(home, message, text):
            with (home / _ADVICE).open("a", encoding="utf-8") as advice:
                advice.write(f"{plain(text)}\n\n")
        return True

    def pastes(self, text: str) -> list[str]:
        """One line, since a program that knows no bracketed paste would take each line for a message or a command."""
        return [" ".join(text.split()) + " "]

    def clear_keys(self, text: str) -> list[str]:
        return ["C-u"]
