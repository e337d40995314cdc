"""The adapter against the real CLI in tmux, judged by what the scripted API received."""

import json
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from orcui.adapters.base import Plan, Running
from orcui.adapters.claude import ADAPTER
from orcui.host.processes import start_time
from orcui.model.errors import OrcuiError
from orcui.model.observation import Choice, Compacted, Heard, Screen, Spent, Turn
from orcui.model.settings import AgentSpec
from tests.support.anthropic_api import REVIEWER, AnthropicApi, bash, error, say, tool, usage_limit
from tests.support.claude_cli import set_up_claude
from tests.support.sandbox import until
from tests.support.trials import is_alive

pytestmark = pytest.mark.real

AWKWARD = "\n".join(
    [
        "[orcui m1] ultrathink; #(id) -x",
        "!touch ran",
        "",
        "",
        "/clear",
        "same",
        "same",
        "shot.png",
        "word " * 400 + "🙂" * 500 + ".",
        *(f"  line {number}: é `x` $HOME" for number in range(30)),
        "see @notes.txt and C:\\",
    ]
)


class Agent:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        # A space in each path, which the hooks and the permission rules must survive.
        self.home, self.artifacts, self.bin = (sandbox.root / "my state" / name for name in ("w1", "artifacts", "bin"))
        for folder in (self.home, self.artifacts, self.bin):
            folder.mkdir(parents=True)
        self.calls = self.bin / "calls"
        self.orcui = self.bin / "orcui"
        self.orcui.write_text(f'#!/bin/sh\necho "$*" >> "{self.calls}"\necho "orcui answered $*"\n')
        self.orcui.chmod(0o755)

    def start(self, *args, resume=None):
        box = self.sandbox
        self.spec = AgentSpec(args=list(args))
        box.env["PATH"] = f"{self.bin}:{box.env['PATH']}"
        places = (box.project, self.home, self.home.parent, self.artifacts, self.orcui)
        self.launch = ADAPTER.launch(Plan("w1", self.spec, "You are w1, a worker.", *places, box.env, resume))
        for path, text in self.launch.files.items():
            path.write_text(text)
        self.pane, pid = box.tmux("new", "-dP", "-F", "#{pane_id} #{pane_pid}", *self.launch.argv).split()
        self.process = psutil.Process(int(pid))
        self.running = Running(int(pid), start_time(self.process), [], box.project, box.env, self.home, self.spec)
        self.wait(lambda reading: reading.accepts_text)

    def screen(self):
        both = ("display", "-pt", self.pane, "#{cursor_x} #{cursor_y}", ";", "capture-pane", "-pet", self.pane)
        cursor, _, text = self.sandbox.tmux(*both).partition("\n")
        x, y = map(int, cursor.split())
        return Screen(text, cursor_x=x, cursor_y=y)

    def wait(self, condition):
        def look():
            reading = ADAPTER.read_screen(self.screen(), datetime.now(UTC), self.spec)
            return condition(reading) and reading

        return until(look, timeout=40, detail=lambda: self.sandbox.tmux("capture-pane", "-pt", self.pane))

    def keys(self, *keys):
        self.sandbox.tmux("send-keys", "-t", self.pane, *keys)

    def type(self, text):
        for paste in ADAPTER.pastes(text):
            self.sandbox.tmux("load-buffer", "-", ";", "paste-buffer", "-prdt", self.pane, stdin=paste)
        self.wait(lambda reading: ADAPTER.owns(reading.draft, text) and reading.draft.endswith(text[-3:]))

    def send(self, text):
        self.type(text)
        self.keys("Enter")

    def session(self):
        return ADAPTER.session(self.running)

    def entries(self, kind):
        path = Path(self.session().transcript)
        rows = [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []
        return [entry for entry in ADAPTER.read_transcript(rows, {}) if isinstance(entry, kind)]

    def turn(self, text):
        before = len(self.entries(Turn))
        self.send(text)
        self.wait(lambda reading: reading.state != "busy" and len(self.entries(Turn)) > before)
        return self.entries(Turn)[-1]


@pytest.fixture
def api():
    with AnthropicApi() as api:
        yield api


@pytest.fixture
def agent(sandbox):
    return Agent(sandbox)


@pytest.mark.parametrize("settings", [{}, {"tui": "default"}], ids=["fullscreen", "classic"])
def test_awkward_text_arrives_exactly_and_our_draft_can_be_cleared(sandbox, api, agent, settings):
    set_up_claude(sandbox, api, settings=settings)
    (sandbox.project / "notes.txt").write_text("PLUM")
    (sandbox.project / "shot.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    agent.start()
    assert ADAPTER.recognises(agent.process.cmdline(), agent.spec)

    def type_and_clear():
        agent.type(AWKWARD)
        agent.keys(*ADAPTER.clear_keys(AWKWARD))
        return agent.wait(lambda reading: reading.accepts_text).state

    assert type_and_clear() == "idle"
    finish = threading.Event()
    api.script("w1", say("Working.\nStill.\n", stall=finish))
    agent.send(AWKWARD)
    agent.wait(lambda reading: api.requests("w1") and reading.state == "busy")
    assert type_and_clear() == "busy"
    finish.set()
    assert agent.wait(lambda reading: reading.last_reply).last_reply == "Working.\nStill."

    (request,) = api.requests("w1")
    assert (request.new_texts, request.effort) == ([AWKWARD], "xhigh")
    assert "PLUM" in request.text
    assert [heard.text.strip() for heard in until(lambda: agent.entries(Heard))] == [AWKWARD]
    assert not (sandbox.project / "ran").exists()


def test_it_may_run_orcui_and_read_artifacts_and_must_ask_for_more(sandbox, api, agent):
    set_up_claude(sandbox, api)
    agent.start("--settings", json.dumps({"permissions": {"allow": ["Bash(touch theirs)"]}}))
    (agent.artifacts / "a.json").write_text("ARTIFACT")
    read = tool("Read", {"file_path": str(agent.artifacts / "a.json")})
    api.script("w1", bash("orcui inbox"), bash(f"'{agent.orcui}' status"), read, bash("touch theirs"), bash("touch x"))
    agent.send("[orcui m1] Go on @no")

    dialog = agent.wait(lambda reading: reading.choices)
    assert "touch x" in dialog.question
    assert (dialog.state, dialog.accepts_text) == ("waiting", False)
    assert agent.calls.read_text() == "inbox\nstatus\n"
    assert "ARTIFACT" in api.requests("w1")[-1].text
    assert (sandbox.project / "theirs").exists()
    until(lambda: agent.session().status == "waiting")

    def refuse(reading):
        # The CLI ignores Enter in a dialog's first moments. The cursor is moved once, so Enter can only mean No.
        if Choice("No", ("Enter",)) in reading.choices:
            agent.keys("Enter")
        return reading.interrupted

    agent.keys(*next(choice.keys for choice in dialog.choices if choice.label == "No")[:-1])
    agent.wait(refuse)
    assert [turn.end for turn in until(lambda: agent.entries(Turn))] == ["interrupted"]
    assert not (sandbox.project / "x").exists()


def test_compaction_runs_the_hooks_and_the_users_status_line_still_shows(sandbox, api, agent):
    set_up_claude(sandbox, api, settings={"statusLine": {"type": "command", "command": "grep -o total_cost_usd"}})
    agent.start()
    assert agent.turn("[orcui m1] Hello").reply == "Done."
    until(lambda: agent.session().cost_usd and agent.session().context_percent)
    agent.wait(lambda _: "total_cost_usd" in agent.screen().screen)

    agent.send(ADAPTER.compact_command)
    agent.wait(lambda reading: agent.entries(Compacted) and reading.state == "idle")
    agent.turn("[orcui m2] Again")

    assert agent.calls.read_text() == "hook compacting\nhook context\n"
    assert "orcui answered hook context" in api.requests("w1")[-1].text
    assert len(agent.entries(Turn)) == 2
    assert sum(spent.tokens.total for spent in agent.entries(Spent)) == api.tokens("w1").total()


def test_after_clear_and_a_crash_the_new_conversation_is_resumed(sandbox, api, agent):
    set_up_claude(sandbox, api)
    sandbox.tmux("new", "-d", "cat")
    agent.start("--name=w1")
    agent.turn("[orcui m1] Old")
    assert agent.session().conversation == agent.launch.conversation
    one_turn = until(lambda: agent.session().cost_usd)
    agent.send("/clear")
    until(lambda: agent.session().conversation != agent.launch.conversation)
    agent.turn("[orcui m2] New")
    until(lambda: agent.session().cost_usd > one_turn)
    assert agent.session().cost_usd == pytest.approx(2 * one_turn)
    conversation, screen = agent.session().conversation, agent.screen()

    agent.process.kill()
    until(lambda: not is_alive(agent.process.pid))
    assert not ADAPTER.left_cleanly(agent.running, screen)

    agent.start(resume=conversation)
    until(lambda: agent.session().cost_usd == 0)
    agent.turn("[orcui m3] Go on")
    assert [text for text in api.requests("w1")[-1].user_texts if "[orcui" in text] == [
        "[orcui m2] New",
        "[orcui m3] Go on",
    ]
    agent.send("/exit")
    until(lambda: not is_alive(agent.process.pid))
    assert ADAPTER.left_cleanly(agent.running, screen)


def test_a_subscriptions_limit_is_read_with_its_reset(sandbox, api, agent):
    set_up_claude(sandbox, api, subscription=True)
    agent.start()
    reset = (int(time.time()) // 60 + 90) * 60
    api.respond("w1", usage_limit(reset))
    assert agent.turn("[orcui m1] Go").end == "failed"
    reading = agent.wait(lambda reading: reading.resumes_itself)
    assert (reading.state, reading.resets_at) == ("limited", reset)


@pytest.mark.parametrize("subscription", [False, True])
def test_the_reviewer_reads_and_changes_nothing(sandbox, api, subscription):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
    settings = {"permissions": {"allow": ["Bash", "Write"]}, "hooks": hooks}
    set_up_claude(sandbox, api, subscription=subscription, settings=settings)
    cart = sandbox.project / "cart.py"
    cart.write_text("TOTAL")
    write = tool("Write", {"file_path": str(sandbox.project / "x"), "content": "x"})
    api.script(REVIEWER, tool("Read", {"file_path": str(cart)}), write, bash("touch y"), "Round the total.")
    spec = AgentSpec(args=["--model", "sonnet", "--permission-mode", "acceptEdits"])
    argv = ADAPTER.reviewer(spec, sandbox.root).argv

    advice = ADAPTER.read_review(sandbox.run(*argv, stdin="Why is it stuck?").stdout)

    last = api.requests(REVIEWER)[-1]
    assert (advice.text, advice.tokens.total) == ("Round the total.", api.tokens(REVIEWER).total())
    assert advice.cost_usd > 0
    assert "TOTAL" in last.text
    assert "sonnet" in last.body["model"]
    assert list(sandbox.project.iterdir()) == [cart]

    api.respond(REVIEWER, error(400, "Bad request."))
    with pytest.raises(OrcuiError, match="Bad request"):
        ADAPTER.read_review(sandbox.run(*argv, stdin="Again?", check=False).stdout)
