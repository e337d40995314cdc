"""A crew of real Claude Code agents under the real engine, and the scripted API that they talk to."""

import json
import re
import shlex
import threading
from pathlib import Path

from tests.support.anthropic_api import AnthropicApi, say
from tests.support.claude_cli import set_up_claude
from tests.support.crew import Crew
from tests.support.repository import write

MAY_RUN_ANYTHING = ["--allowedTools", "Bash"]


class ClaudeCrew(Crew):
    def __init__(self, sandbox, api: AnthropicApi):
        super().__init__(sandbox)
        self.api = api

    def hire(self, agents, **claude):
        """`claude` goes to `set_up_claude`."""
        set_up_claude(self.box, self.api, **claude)
        self.config["agents"] = agents

    def write(self, files):
        write(self.box.project, files)

    def commit(self, files):
        write(self.box.project, files)
        for command in ("init -q", "add -A", "commit -qm Start"):
            self.box.git(*command.split())

    def hears(self, who, words, after=0):
        """The first request, from that index on, that brings the model those words."""
        return self.until(
            lambda: next((each for each in self.api.requests(who)[after:] if words in each.news), None),
            f"{who} hears {words!r}",
        )

    def stall(self, who, text="Working on it."):
        """Its next turn stays busy until the event is set."""
        finish = threading.Event()
        self.api.script(who, say(text, stall=finish))
        return finish

    def until_rest(self, name):
        def rests():
            state = self.state
            agent = state.agents[name]
            coming = any(message.to == name for message in state.messages.values())
            return (
                agent.state == "idle"
                and agent.seen.accepts_text
                and not (coming or agent.conversation.turns or state.jobs)
            )

        self.until(rests, f"{name} is at rest")

    def let_pass(self, seconds):
        """Of supervised time, to show that something does not happen in it."""
        end = self.state.pulse.clock + seconds
        self.until(lambda: self.state.pulse.clock >= end, f"{seconds} s pass", seconds + 60)

    def type(self, pane, *keys):
        """As the human would."""
        self.box.tmux("send-keys", "-t", pane, *keys)

    def story(self):
        asked = (f"{each.who} ← {each.prompt[:300] or each.tool_results}" for each in self.api.requests())
        return "\n".join([super().story(), *asked])


def artifact_named_in(text):
    return json.loads(Path(re.search(r"/\S+/artifacts/\S+\.json", text)[0]).read_text())


def writing(files):
    """A shell command for the model to run."""
    return " && ".join(f"printf %s {shlex.quote(text)} > {name}" for name, text in files.items())
