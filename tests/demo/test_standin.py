"""The stand-in, as the real Claude Code adapter reads it."""

import json
import os
import signal
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from orcui.adapters import adapter_for
from orcui.adapters.base import Plan, Running
from orcui.demo.standin import command
from orcui.host.tmux import Tmux
from orcui.model.observation import Compacted, Heard, Spent, Turn
from orcui.model.settings import AgentSpec
from tests.support.sandbox import until

pytestmark = pytest.mark.tmux
CLAUDE = adapter_for("claude")


class Agent:
    def __init__(self, box, script, resume=None, generation=1, width=80):
        self.box, self.home, self.tmux = box, box.root / "agent", Tmux(str(box.socket))
        self.script = {"record": str(box.root / "seen"), "poll": 0.02}
        self.steer(**script)
        self.spec = AgentSpec(command=command(box.root / "script.json"))
        hook = box.root / "orcui"
        hook.write_text(f'#!/bin/sh\necho "$@" >> {box.root}/hooks\n')
        hook.chmod(0o700)
        plan = Plan("w1", self.spec, "Work.", box.project, self.home, box.root, box.root, hook, box.env, resume)
        self.launch = CLAUDE.launch(plan)
        self.home.mkdir(exist_ok=True)
        for path, text in self.launch.files.items():
            path.write_text(text)
        new = ("new", "-dP", "-F", "#D #{pane_pid}", "-x", width, "-y", 24, "-e", f"ORCUI_AGENT=a1:{generation}")
        self.pane, pid = box.tmux(
            "start", ";", "set", "-g", "remain-on-exit", "on", ";", *new, *self.launch.argv
        ).split()
        self.pid = int(pid)

    def steer(self, **keys):
        self.script |= keys
        (self.box.root / "script.json").write_text(json.dumps(self.script))

    def screen(self):
        return self.tmux.capture([self.pane])[self.pane]

    def read(self):
        return CLAUDE.read_screen(self.screen(), datetime.now(UTC), self.spec)

    def shows(self, state, **fields):
        def matches():
            reading = self.read()
            return all(getattr(reading, key) == value for key, value in {"state": state, **fields}.items()) and reading

        return until(matches, f"{state} {fields}", 20, lambda: f"{self.read()}\n{self.screen().screen}")

    def keys(self, *keys):
        self.box.tmux("send", "-t", self.pane, *keys)

    def send(self, text):
        until(lambda: self.read().accepts_text)
        pane = next(pane for pane in self.tmux.panes() if pane.id == self.pane)
        assert self.tmux.paste(pane, self.screen().command, CLAUDE.pastes(text))
        self.keys("Enter")

    def session(self):
        return CLAUDE.session(
            Running(self.pid, 0, self.launch.argv, self.box.project, self.box.env, self.home, self.spec)
        )

    def entries(self, kind):
        rows = [json.loads(line) for line in Path(self.session().transcript).read_text().splitlines()]
        return [entry for entry in CLAUDE.read_transcript(rows, {}) if isinstance(entry, kind)]

    def recorded(self, what):
        path = self.box.root / f"seen.{what}"
        return path.read_bytes() if path.exists() else b""

    def prompts(self):
        return [json.loads(line)["text"] for line in self.recorded("prompts").splitlines()]

    def exit_status(self):
        def status():
            # tmux 3.3 can miss a child's exit until another ends. It can miss this one's too, so nothing waits for it.
            self.box.tmux("run-shell", "-b", "true")
            return next(pane.exit_status for pane in self.tmux.panes() if pane.id == self.pane)

        return until(status)


@pytest.fixture
def start(inside):
    return lambda *turns, options=None, **script: Agent(inside, {"on": rules(*turns), **script}, **options or {})


def rules(*turns):
    return [{"match": r"(?P<task>t\d+)", "turns": list(turns)}] if turns else []


def test_a_turn_is_busy_runs_its_commands_and_ends_in_its_reply(start, inside):
    agent = start({"until": "go", "run": "touch {task}.done", "reply": "Fixed {1}.\n\n- all pass"}, ghost="run it")
    agent.shows("idle", draft="", accepts_text=True)
    assert CLAUDE.recognises(psutil.Process(agent.pid).cmdline(), agent.spec)
    text = "[orcui m1] Do t7;\n\n" + "#(id) 界 $x\n" * 4 + "end\\"
    agent.send(text)
    agent.shows("busy", last_reply=None)
    assert agent.session().status == "busy"
    (inside.project / "go").touch()
    agent.shows("idle", last_reply="Fixed t7.\n\n- all pass")
    assert (inside.project / "t7.done").exists()
    assert agent.prompts() == [heard.text for heard in agent.entries(Heard)] == [text]
    assert [turn.reply for turn in agent.entries(Turn)] == ["Fixed t7.\n\n- all pass"]
    assert len(agent.entries(Spent)) == 2 and agent.session().cost_usd > 0
    assert agent.recorded("bytes").endswith(b"end\\ \x1b[201~\r")


def test_a_draft_can_be_edited_survives_a_resize_and_is_cleared_by_the_adapters_keys(start, inside):
    agent = start()
    agent.shows("idle")
    agent.keys("half a lime", "Left", "BSpace", "n", "End", " that is long enough to wrap in a narrow pane")
    typed = "half a line that is long enough to wrap in a narrow pane"
    agent.shows("idle", draft=typed, accepts_text=False)
    inside.tmux("resize-window", "-t", agent.pane, "-x", 47)
    until(lambda: "\n" in agent.read().draft and CLAUDE.owns(agent.read().draft, typed))
    agent.keys(*CLAUDE.clear_keys(typed))
    agent.shows("idle", draft="", accepts_text=True)
    assert agent.prompts() == []


def test_pastes_arrive_whole_wherever_a_read_ends(start):
    agent = start()
    agent.shows("idle")
    stream = agent.box.root / "stream"
    stream.write_text("\x1b[200~abcd\x1b[201~\x1b[200~e \x1b[201~" * 500 + "\x1b[200~f \x1b[201~" * 5000 + "\r")
    agent.box.tmux("load-buffer", stream, ";", "paste-buffer", "-r", "-t", agent.pane)
    assert until(agent.prompts)[0].split() == ["abcde"] * 500 + ["f"] * 5000


def test_a_message_sent_while_busy_is_queued_until_esc_ends_the_turn(start):
    agent = start({"until": "never"}, "Second.")
    agent.send("first t1")
    agent.send("then t2")
    until(lambda: "Queued" in agent.screen().screen)
    agent.shows("busy", last_prompt="first t1", draft="")
    agent.keys("Escape")
    agent.shows("idle", last_prompt="then t2", last_reply="Second.")
    assert [turn.end for turn in agent.entries(Turn)] == ["interrupted", "finished"]


def test_dialogs_offer_choices_that_the_adapters_keys_pick(start):
    agent = start(
        {"permission": "make clean", "question": ["Which?", "SQLite", "Postgres"], "reply": "{answer} it is."}
    )
    agent.send("t1")
    reading = agent.shows("waiting", accepts_text=False)
    assert "make clean" in reading.question and agent.session().status == "waiting"
    agent.keys(*reading.choices[0].keys)
    until(lambda: "Which?" in agent.read().question)
    agent.keys(*next(choice.keys for choice in agent.read().choices if choice.label == "Postgres"))
    agent.shows("idle", last_reply="Postgres it is.")


def test_each_scripted_state_reads_as_intended_from_the_screen_alone(start, inside):
    agent = start(status_file=False, transcript=False, hooks=False, footer=["main", "$1.20"], options={"width": 60})
    agent.shows("idle")
    for turn, state, fields in [
        ({"error": 529}, "error", {"fault": "passing"}),
        ({"error": 401}, "error", {"fault": "login"}),
        ({"error": "context"}, "error", {"fault": "context"}),
        ({"error": "credit"}, "limited", {"fault": "credit"}),
        ({"subagent": "never"}, "busy", {}),
        ({"error": 429}, "limited", {}),
        ({"error": 400}, "error", {"fault": "rejected"}),
        ({"weekly": 90_000}, "limited", {"accepts_text": False}),
        ({"background": "sleep 600", "reply": "Serving."}, "idle", {"background": True}),
        ({"limit": 3600}, "limited", {"resumes_itself": True}),
    ]:
        agent.steer(now=turn)
        reading = agent.shows(state, **fields)
    assert reading.resets_at == pytest.approx(time.time() + 3600, abs=120)
    agent.steer(now={"limit": 0})
    agent.shows("idle", last_reply="ok")
    agent.steer(view="transcript")
    agent.shows("idle", accepts_text=False)
    agent.steer(view="unknown")
    agent.shows("unknown")
    assert not (inside.home / ".claude").exists()


def test_compact_runs_the_hooks_and_a_cleared_conversation_resumes_after_a_crash(start, inside):
    agent = start({"context": 80, "reply": "Full."}, compact={"work": 0})
    agent.send("t1")
    until(lambda: agent.session().context_percent == 80)
    agent.send("/compact")
    until(lambda: agent.session().context_percent < 10)
    assert agent.entries(Compacted) and (inside.root / "hooks").read_text().count("hook") == 2
    agent.send("/clear")
    agent.send("hello")
    agent.shows("idle", last_reply="ok")
    cleared = agent.session().conversation
    assert cleared != agent.launch.conversation
    agent.steer(now={"crash": 3})
    assert agent.exit_status() == "3" and agent.session().status

    again = start(generations={"2+": {"start": "Back."}}, options={"resume": cleared, "generation": 3})
    again.shows("idle", last_reply="Back.")
    again.send("/exit")
    assert again.exit_status() == "0" and again.session().status is None
    assert start(options={"resume": "unknown"}).exit_status() == "1"


def test_input_can_be_swallowed_lost_or_acted_on_late(start):
    agent = start(swallow_enter=1, busy_after=600)
    agent.send("once")
    until(lambda: agent.recorded("bytes").endswith(b"\r"))
    agent.shows("idle", draft="once")
    agent.keys("Enter")
    agent.shows("idle", draft="", last_prompt=None)
    assert agent.prompts() == ["once"]

    deaf = start(deaf=600)
    deaf.send("lost")
    until(lambda: deaf.recorded("bytes").endswith(b"lost \x1b[201~\r"))
    assert deaf.read().draft == "" and deaf.prompts() == ["once"]


def test_it_can_start_slowly_or_at_a_trust_dialog_that_enter_refuses(start):
    slow = start(start_after=600)
    until(lambda: slow.screen().alternate_on)
    assert slow.read().state == "starting"
    agent = start(trust=True)
    agent.shows("waiting")
    agent.keys("Enter")
    assert agent.exit_status() == "1"


def test_it_and_its_child_can_outlive_sigterm_and_sighup(start, inside):
    agent = start(ignore_term=True, start={"child": "child.pid", "reply": "Left one."})
    agent.shows("idle", last_reply="Left one.")
    child = psutil.Process(int((inside.project / "child.pid").read_text()))
    until(lambda: child.name() == "sleep")
    for pid in (child.pid, agent.pid):
        os.kill(pid, signal.SIGHUP)
        os.kill(pid, signal.SIGTERM)
    agent.send("still there?")
    agent.shows("idle", last_reply="ok")
    assert child.status() != psutil.STATUS_ZOMBIE
