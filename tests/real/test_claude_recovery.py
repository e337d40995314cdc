"""The real Claude Code comes back to its task after a reset, a crash, a lost pane and a usage limit."""

from pathlib import Path

import psutil
import pytest

from tests.support.anthropic_api import bash, error, tool, usage_limit
from tests.support.claude_crew import MAY_RUN_ANYTHING, artifact_named_in, writing
from tests.support.trials import is_alive

pytestmark = pytest.mark.real


def test_a_reset_in_mid_task_gives_a_fresh_conversation_with_the_role_the_artifact_and_the_task(claudes):
    api, project = claudes.api, claudes.box.project
    claudes.hire({"w1": {"role_context": "role.md", "args": MAY_RUN_ANYTHING}})
    claudes.commit({"role.md": "Mind the pennies.\n", "cart.py": "old\n"})
    claudes.start()
    api.script("w1", bash(writing({"cart.py": "half done"}) + " && orcui note 'Floats are the cause'"))
    claudes.stall("w1", "Halfway there.\nNow the tests.\n")
    claudes.orcui("assign", "Round the total", "w1")
    claudes.until(lambda: "Halfway there." in claudes.screen("w1"), "it is in mid-task")
    before, asked = claudes.agent("w1"), len(api.requests("w1"))

    api.script(
        "w1", lambda _: tool("Read", {"file_path": claudes.agent("w1").lifecycle.artifact}), "[DONE] t1: Rounded."
    )
    claudes.orcui("reset", "w1")
    claudes.until_task("t1", "done")

    brief, read = api.requests("w1")[asked:]
    assert brief.user_texts == [brief.prompt]
    assert "Mind the pennies." in brief.system
    assert "[TASK] t1: Round the total" in brief.prompt
    assert "Floats are the cause" in brief.prompt
    assert "modified_files" in read.news
    artifact = artifact_named_in(brief.prompt)
    assert "cart.py" in artifact["modified_files"]
    assert "Halfway there." in "\n".join(artifact["output"])
    assert "Round the total" in Path(artifact["conversation"]).read_text()
    assert (project / "cart.py").read_text() == "half done"
    after = claudes.agent("w1")
    assert (after.id, after.pane, after.generation) == (before.id, before.pane, 2)
    assert not is_alive(before.process.pid)
    assert not claudes.events("attention")


def interrupt_and_await_brief(claudes, mishap):
    """The worker's first request afterwards, which leaves it busy again."""
    asked = len(claudes.api.requests("w1"))
    claudes.stall("w1")
    mishap()
    brief = claudes.hears("w1", "[TASK] t1: Round the total", asked)
    claudes.until(lambda: claudes.agent("w1").state == "busy" and not claudes.state.messages, "it is back at work")
    return brief


def test_a_crashed_worker_resumes_its_conversation_and_after_clear_the_new_one(claudes):
    claudes.hire({"w1": {}})
    claudes.start(timing={"human": "1s"})
    pane = claudes.agent("w1").pane

    def crash():
        psutil.Process(claudes.agent("w1").process.pid).kill()

    claudes.orcui("send", "w1", "The old word is PLUM.")
    claudes.until_rest("w1")
    old = claudes.agent("w1").observed.session.conversation
    claudes.type(pane, "/clear")
    claudes.until(lambda: claudes.agent("w1").seen.draft == "/clear", "the command is typed")
    claudes.type(pane, "Enter")
    claudes.until(lambda: claudes.agent("w1").observed.session.conversation != old, "it has a new conversation")
    claudes.orcui("send", "w1", "The new word is PEAR.")
    claudes.until_rest("w1")
    interrupt_and_await_brief(claudes, lambda: claudes.orcui("assign", "Round the total", "w1"))

    brief = interrupt_and_await_brief(claudes, crash)

    assert "ended unexpectedly" in brief.prompt
    assert "PEAR" in brief.text
    assert "PLUM" not in brief.text
    assert (claudes.agent("w1").pane, claudes.task("t1").status) == (pane, "in_progress")
    assert not claudes.task("t1").ladder.rungs


def test_a_worker_returns_after_a_crash_a_closed_window_and_a_killed_tmux_server(claudes):
    box = claudes.box
    claudes.hire({"w1": {}})
    claudes.start()
    box.tmux("new-session", "-d", "-s", "mine", "cat")
    claudes.orcui("send", "w1", "The word is PLUM.")
    claudes.until_rest("w1")
    interrupt_and_await_brief(claudes, lambda: claudes.orcui("assign", "Round the total", "w1"))

    mishaps = (
        lambda: psutil.Process(claudes.agent("w1").process.pid).kill(),
        lambda: box.tmux("kill-window", "-t", claudes.agent("w1").pane),
        lambda: box.tmux("kill-server"),
    )
    for generation, mishap in enumerate(mishaps, 2):
        brief = interrupt_and_await_brief(claudes, mishap)
        assert "PLUM" in brief.text
        assert claudes.agent("w1").generation == generation

    assert claudes.task("t1").status == "in_progress"
    assert not claudes.events("rung", "attention", "human")


@pytest.mark.long
def test_a_usage_limit_is_waited_out_and_the_cli_is_left_to_resume(claudes):
    api = claudes.api
    claudes.hire({"pm": {"role": "pm"}, "w1": {}}, subscription=True)
    claudes.start(strikes={"first": "2s", "second": "4s", "replace": "6s", "cooldown": "1s"}, timing={"wake": "1s"})

    def reset():
        return int(api.requests("w1")[0].time) + 10

    api.respond("w1", lambda request: usage_limit(reset()) if request.time < reset() else "[DONE] t1: Rounded.")

    claudes.orcui("assign", "Round the total", "w1")
    claudes.until_state("w1", "limited")
    assert abs(claudes.agent("w1").limits.resets_time - reset()) <= 60  # the screen shows no seconds
    claudes.until_task("t1", "done", 200)

    refused, resumed = api.requests("w1")
    assert refused.time < reset() <= resumed.time
    assert claudes.agent("w1").generation == 1
    assert not claudes.events("strike", "rung", "nudge", "wake", "attention", "human")


def test_a_turn_that_an_overloaded_api_ended_is_retried(claudes):
    api = claudes.api
    claudes.hire({"w1": {}})
    claudes.start(timing={"retry": "2s"})
    api.respond("w1", lambda request: "[DONE] t1: Rounded." if "Continue where" in request.prompt else error(529))

    claudes.orcui("assign", "Round the total", "w1")
    claudes.until_task("t1", "done")

    assert len(claudes.events("wake")) == 1
    assert not claudes.events("rung", "nudge", "restart", "attention", "human")
