"""Past each limit of model/bounds.py, orcui refuses. An endless input proves that it stops reading."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from orcui.client.reader import StoreReader
from orcui.model import bounds
from orcui.model.command import Assign, Send
from tests.support.trials import drained, give, refusal

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def test_an_endless_config_is_refused(sandbox):
    (sandbox.project / "orcui.toml").symlink_to("/dev/zero")
    assert f"{bounds.CONFIG_BYTES:,} bytes" in refusal(sandbox.orcui("run", check=False), 2)


def test_messages_and_tasks_past_their_limits_are_refused(crew):
    box = crew.box
    crew.stand_in("w1", {"start": {"permission": "rm -rf build"}})
    crew.start(ready=False)
    crew.until(lambda: crew.state.attention, "its dialog holds every message")
    with open("/dev/zero") as endless:
        argv = [sys.executable, "-P", "-m", "orcui", "send", "w1", "-"]
        done = subprocess.run(argv, stdin=endless, cwd=box.project, env=box.env, capture_output=True, text=True)
    assert f"{bounds.MESSAGE_BYTES:,} bytes" in refusal(done)
    long = "x" * (bounds.MESSAGE_BYTES + 1)
    for command in (["send", "w1"], ["note"], ["goal"], ["task", "add"], ["assign"]):
        assert f"{bounds.MESSAGE_BYTES:,} bytes" in refusal(crew.orcui(*command, long, check=False))
    assert f"{bounds.TASK_LIST_BYTES:,} bytes" in refusal(crew.orcui("task", "import", "/dev/zero", check=False), 2)
    (box.project / "list.md").write_text("".join(f"- [ ] Item {n}\n" for n in range(bounds.OPEN_TASKS + 1)))
    assert f"{bounds.OPEN_TASKS:,} open tasks" in refusal(crew.orcui("task", "import", "list.md", check=False))
    assert not crew.state.tasks
    assert not crew.state.messages

    replies = [give(crew, Send("w1", f"Item {n}")) for n in range(bounds.OPEN_MESSAGES_PER_AGENT + 1)]
    assert [reply.ok for reply in replies] == [True] * bounds.OPEN_MESSAGES_PER_AGENT + [False]
    assert "messages already wait" in replies[-1].text


def test_the_longest_message_arrives_whole_and_a_longer_reply_is_clipped(crew):
    reply = "Begin. " + "All 12 tests pass. " * bounds.REPLY_CHARS + "End."
    crew.stand_in("w1", {"on": [{"turns": [reply]}]})
    crew.start()
    text = ("apples " * bounds.MESSAGE_BYTES)[: bounds.MESSAGE_BYTES - 1] + "."
    assert give(crew, Send("w1", text)).ok
    drained(crew)
    kept = crew.until(lambda: crew.agent("w1").conversation.last_reply, "its turn ends")

    assert crew.prompts("w1") == [f"[orcui m1] {text}"]
    assert (len(kept), kept[:6], kept[-4:]) == (bounds.REPLY_CHARS, "Begin.", "End.")


def test_a_check_that_prints_without_end_is_stopped(crew):
    crew.stand_in("w1", {"on": [{"turns": [{"write": {"flood": ""}, "reply": "[DONE] t1: Ok."}, {"until": "never"}]}]})
    crew.start(check="test ! -e flood || yes", ladder={"reviewer": "echo Print less."})
    give(crew, Assign("Paint the fence", "w1"))
    run = crew.until(lambda: crew.task("t1").run, "the check ends")

    assert run.outcome != "passed"
    assert f"{bounds.CHECK_OUTPUT_BYTES:,} bytes" in run.excerpt
    assert os.path.getsize(run.log) < bounds.CHECK_OUTPUT_BYTES


def test_no_more_scrollback_than_the_limit_is_read(crew):
    crew.box.tmux("start-server", ";", "set", "-g", "history-limit", "50000", ";", "new-session", "-d")
    counts = [sys.executable, "-c", "print(*range(20_000), sep='\\n', flush=True); input()"]
    crew.config["agents"]["w1"] = {"kind": "generic", "command": counts}
    crew.start()
    crew.until(lambda: "19999" in crew.screen("w1"), "it has printed everything")
    with closing(StoreReader(crew.paths)) as reader:
        lines = reader.output(crew.agent("w1").pane, history=10**9).split()

    assert lines[-1] == "19999"
    assert len(lines) - len(crew.screen("w1").split()) == bounds.CAPTURE_LINES
