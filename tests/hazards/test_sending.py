"""A message arrives once, as text, at its agent alone, and no key reaches a draft or a dialog."""

import os
import signal

import pytest

from orcui.model.command import Assign, Pause, Resume
from tests.support.trials import (
    attention,
    copies,
    drained,
    give,
    outlast,
    play,
    send,
    until_generation,
    until_shown,
)

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow
SCREEN_ONLY = {"status_file": False, "transcript": False, "hooks": False}


@slow
@pytest.mark.parametrize("sources", [{}, SCREEN_ONLY], ids=["with its files", "screen only"])
def test_an_awkward_cli_gets_exactly_one_copy_and_a_true_receipt(crew, sources):
    gate = crew.box.root / "go"
    quirks = {
        "swallows": {"swallow_enter": 1},
        "late": {"busy_after": 3},
        "frozen": {"freeze": 3},
        "queues": {"start": {"until": str(gate), "reply": "Ready."}},
    }
    for name, quirk in quirks.items():
        crew.stand_in(name, sources | quirk)
    crew.start()
    crew.until_state("queues", "busy")

    assert send(crew, "queues", "Count the apples") == "queued"
    for name in ("swallows", "late", "frozen"):
        assert send(crew, name, "Count the apples") == "delivered"
        assert copies(crew, name, "Count the apples") == 1
    assert not crew.events("delivered", agent="queues")
    gate.touch()
    drained(crew)
    outlast(crew, 2)

    assert {name: len(crew.prompts(name)) for name in quirks} == dict.fromkeys(quirks, 1)
    assert sorted(event.agent for event in crew.events("delivered")) == sorted(quirks)
    assert not crew.events("human")


@slow
def test_the_first_task_of_an_agent_that_discards_input_for_5_s_arrives_once(crew):
    busy = [{"turns": [{"until": "never"}]}]
    crew.stand_in("w1", {"deaf": 5, "on": busy})
    crew.stand_in("w2", {"deaf": 5, "on": busy} | SCREEN_ONLY)
    crew.start(ready=False)
    crew.until(lambda: len(crew.state.agents) == 2)
    crew.orcui("task", "add", "Paint the fence")
    give(crew, Assign("Mow the lawn", "w2"))
    give(crew, Assign("t1", "w1"))
    crew.until_task("t1", "in_progress")
    crew.until_task("t2", "in_progress")

    for name, title in (("w1", "t1: Paint the fence"), ("w2", "t2: Mow the lawn")):
        (prompt,) = crew.prompts(name)
        assert prompt.startswith("[orcui m")
        assert prompt.count(title) == 1


def test_long_and_hostile_text_arrives_as_text_and_nothing_runs(crew):
    crew.stand_in("w1")
    crew.start()
    ran = crew.box.root / "ran"
    lines = [f"line {n}; #(touch {ran}) $(touch {ran}) `touch {ran}` -x #{{pane_id}} 'é' \"~\" ;" for n in range(150)]
    texts = [
        "\n".join(lines) + " \\",
        f"!touch {ran}",
        "/exit",
        "-x ;",
        f"red \x1b[31mtext\x1b[201~\r!touch {ran}\r\x03\x03 end",
    ]
    assert len(texts[0]) > 20_000
    for text in texts:
        assert crew.orcui("send", "w1", "-", stdin=text).stdout.startswith("delivered")

    got = [prompt.partition("] ")[2] for prompt in crew.prompts("w1")]
    assert got == [*texts[:4], f"red text\n!touch {ran}\n end"]
    assert not ran.exists()
    assert b"\x03" not in crew.bytes("w1")
    assert crew.agent("w1").generation == 1
    assert crew.box.tmux("list-buffers") == ""


def test_a_draft_holds_a_message_and_a_suggestion_does_not(crew):
    crew.stand_in("typing")
    crew.stand_in("hinted", {"ghost": "delete the old branches"})
    crew.start()
    pane = crew.agent("typing").pane
    crew.box.tmux("send-keys", "-t", pane, "-l", "half a li")
    until_shown(crew, pane, "half a li")

    assert send(crew, "typing", "Count the apples") == "held"
    assert send(crew, "hinted", "Count the pears") == "delivered"
    outlast(crew, 1)
    assert crew.bytes("typing") == b"half a li"
    assert crew.prompts("hinted") == ["[orcui m2] Count the pears"]

    crew.box.tmux("send-keys", "-t", pane, "ne", "Enter")
    drained(crew)
    assert crew.prompts("typing") == ["half a line", "[orcui m1] Count the apples"]


def test_no_key_reaches_a_dialog(crew):
    dialogs = {
        "permission": {"start": {"permission": "rm -rf build"}},
        "question": {"start": {"question": ["Which database?", "Postgres", "SQLite"]}},
        "trust": {"trust": True},
        "upgrade": {"start": {"weekly": 86400}},
    }
    for name, script in dialogs.items():
        crew.stand_in(name, script)
        crew.stand_in(f"bare-{name}", script | SCREEN_ONLY)
    names = list(crew.config["agents"])
    crew.start(ready=False)
    crew.until(lambda: all("dialog" in attention(crew, name) for name in names), "each dialog is in attention")

    for name in names:
        assert send(crew, name, "1") == "held"
    outlast(crew, 2)
    assert {name: crew.bytes(name) for name in names} == dict.fromkeys(names, b"")

    crew.orcui("answer", "permission", "1")
    crew.until(lambda: crew.prompts("permission"), "the held message follows the human's answer")
    assert [each["text"] for each in crew.recorded("permission", "answers")] == ["Yes"]


@slow
def test_a_dialog_that_opens_on_enter_gets_no_second_enter(crew):
    asks = {"on": [{"turns": [{"permission": "rm -rf build"}]}]}
    quirks = {"prompt": {}, "frozen": {"freeze": 3}, "bare": {"freeze": 3} | SCREEN_ONLY}
    for name, quirk in quirks.items():
        crew.stand_in(name, asks | quirk)
    crew.start()
    for name in quirks:
        send(crew, name, "Clean up")
        crew.until_state(name, "waiting")
    outlast(crew, 3)

    for name in quirks:
        assert crew.bytes(name).count(b"\r") == 1
        assert not crew.recorded(name, "answers")


def test_copy_mode_and_synchronized_panes_do_not_divert_a_message(crew):
    crew.stand_in("w1")
    crew.stand_in("w2")
    crew.start()
    tmux, one, two = crew.box.tmux, crew.agent("w1").pane, crew.agent("w2").pane
    tmux("join-pane", "-s", two, "-t", one)
    tmux("set", "-w", "-t", one, "synchronize-panes", "on")
    tmux("copy-mode", "-t", one)

    assert send(crew, "w1", "Count the apples\nand the pears") == "delivered"
    assert crew.prompts("w1") == ["[orcui m1] Count the apples\nand the pears"]
    assert crew.bytes("w2") == b""
    assert tmux("display", "-p", "-t", one, "#{pane_synchronized}") == "1\n"
    assert "synchronize" not in tmux("show", "-p", "-t", one)


@slow
def test_a_dead_pane_and_the_transcript_view_hold_a_message(crew):
    crew.stand_in("dead")
    crew.stand_in("reading")
    crew.start()
    server = crew.box.tmux("display", "-p", "#{pid}")
    crew.script("reading", view="transcript")
    crew.until(lambda: not crew.agent("reading").seen.accepts_text, "it shows the transcript")
    give(crew, Pause("dead"))
    os.kill(crew.agent("dead").process.pid, signal.SIGKILL)

    assert send(crew, "dead", "Count the apples") == "held"
    assert send(crew, "reading", "Count the pears") == "held"
    outlast(crew, 2)
    assert crew.bytes("reading") == crew.bytes("dead") == b""
    assert crew.box.tmux("display", "-p", "#{pid}") == server

    crew.script("reading")
    give(crew, Resume("dead"))
    until_generation(crew, "dead", 2)
    drained(crew)
    assert copies(crew, "dead", "Count the apples") == copies(crew, "reading", "Count the pears") == 1


@slow
def test_two_agents_that_acknowledge_each_other_are_throttled(crew):
    def echo(other):
        return {"on": [{"match": "Thanks", "turns": [{"run": f"orcui send {other} Thanks", "reply": "Sent."}]}]}

    crew.stand_in("w1", echo("w2"))
    crew.stand_in("w2", echo("w1"))
    crew.start()
    play(crew, "w1", {"run": "orcui send w2 Thanks", "reply": "Sent."}, **echo("w2"))
    crew.until(lambda: "chatter" in attention(crew), "the human is told", timeout=120)
    drained(crew)
    outlast(crew, 2)

    assert (len(crew.prompts("w1")), len(crew.prompts("w2"))) == (8, 8)
    assert not crew.state.messages
