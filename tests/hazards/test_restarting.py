"""A restart has a limit, loses nothing, and carries over only what it should."""

import os
import signal

import pytest

from orcui.model.command import AddTask, Assign, Compact, Reset, Resume, SetGoal, Spawn
from tests.support.trials import (
    QUICK_STRIKES,
    actions,
    attention,
    copies,
    drained,
    executable,
    give,
    outlast,
    send,
    until_generation,
)

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
STAYS_BUSY = {"turns": [{"until": "never"}]}


def crash(crew, name):
    agent = crew.agent(name)
    os.kill(agent.process.pid, signal.SIGKILL)
    until_generation(crew, name, agent.generation + 1)


def test_a_replacement_keeps_the_ladder_and_a_late_done_from_its_predecessor_is_ignored(crew):
    gives_up = {"match": "TASK", "turns": ["I can't get test_totals to pass, so I'll skip it and move on."]}
    crew.stand_in("w1", {"on": [STAYS_BUSY], "generations": {"1": {"on": [gives_up, STAYS_BUSY]}}})
    crew.start(ladder={"reviewer": "echo Look at the rounding."})
    give(crew, Assign("Mend the totals", "w1"))
    crew.until(lambda: copies(crew, "w1", "Look at the rounding."), "it is advised")
    state = crew.state
    old = state.target(state.agents["w1"]).token
    assert give(crew, Reset("w1")).ok
    crew.until_task("t1", "in_progress")

    late = crew.orcui("task", "done", "t1", "All done", env={"ORCUI_AGENT": old}, check=False)
    assert (late.returncode, late.stderr.startswith("Ignored")) == (1, True)
    task = crew.task("t1")
    assert (task.status, task.claim, len(task.ladder.rungs)) == ("in_progress", None, 1)
    assert "Mend the totals" in crew.prompts("w1")[-1]


def test_a_replaced_pm_inherits_no_strike_and_one_limit_covers_crashes_and_strikes(crew):
    crew.stand_in("pm", {"on": [{"turns": ["The weather in the logs is unchanged since this morning."]}]}, role="pm")
    crew.stand_in("w1")
    crew.start(strikes=QUICK_STRIKES | {"hand_out": False})
    send(crew, "pm", "Hello")
    crash(crew, "pm")
    crash(crew, "pm")
    give(crew, AddTask("Paint the fence"))
    crew.until(lambda: crew.agent("pm").want == "failed", "the limit is reached", timeout=90)
    outlast(crew, 3)

    story = [kind if kind != "strike" else text[:8] for kind, _, text in actions(crew)]
    once = ["strike 1", "strike 2"]
    assert story == ["restart", "restart", *once, "strike 3", "replace", *once, "failed"]
    ready, first = crew.events("ready", agent="pm")[-1], crew.events("strike")[3]
    assert first.time - ready.time >= 2
    brief = next(each["text"] for each in crew.recorded("pm") if each["generation"] == 4)
    assert "w1" in brief
    assert "t1: Paint the fence" in brief
    assert [event.agent for event in crew.events("attention")] == ["pm"]
    assert len(crew.recorded("pm", "launches")) == 4

    assert give(crew, Spawn("pm")).ok
    assert not attention(crew)
    crash(crew, "pm")


def test_a_program_that_is_missing_or_exits_at_once_gives_a_clear_error_and_no_storm(crew):
    runs = crew.box.root / "runs"
    script = f"#!/bin/sh\n[ $1 = --help ] || echo >> {runs}\necho 'Error: no libfoo.so'\nexit 7\n"
    broken = executable(crew.box.root / "claude", script)
    crew.config["agents"] = {"missing": {"command": "no-such-cli"}, "broken": {"command": str(broken)}}
    crew.start(ready=False)
    crew.until(lambda: [each.want for each in crew.state.agents.values()] == ["failed"] * 2, "both fail")
    outlast(crew, 3)

    assert "no-such-cli is not installed" in attention(crew, "missing")["failed"]
    assert "Error: no libfoo.so" in attention(crew, "broken")["failed"]
    assert "exit status 7" in attention(crew, "broken")["failed"]
    assert len(runs.read_text()) <= 4
    assert len(crew.events("attention")) == 2
    again = crew.orcui("spawn", "broken", check=False)
    assert (again.returncode, "Error: no libfoo.so" in again.stderr) == (1, True)


@pytest.mark.parametrize("seen", [True, False], ids=["under an engine", "with no engine"])
def test_a_crash_after_clear_resumes_the_new_conversation(crew, seen):
    crew.stand_in("w1")
    crew.start(timing={"human": "1s"})
    send(crew, "w1", "Count the apples")
    crew.until(lambda: crew.agent("w1").conversation.finished_turns, "its turn ends")
    agent = crew.agent("w1")
    if not seen:
        crew.stop()
    crew.box.tmux("send-keys", "-t", agent.pane, "/clear", "Enter")
    crew.until(lambda: "apples" not in crew.screen("w1"), "it is cleared")
    crew.box.tmux("send-keys", "-t", agent.pane, "Count the pears", "Enter")
    crew.until(lambda: "Count the pears" in crew.screen("w1") and "Worked for" in crew.screen("w1"), "a new turn ends")
    os.kill(agent.process.pid, signal.SIGKILL)
    if not seen:
        crew.start(ready=False)
    until_generation(crew, "w1", 2)
    give(crew, Resume())
    send(crew, "w1", "Go on")

    first, *_, last = crew.recorded("w1")
    assert crew.recorded("w1", "launches")[-1]["argv"][-1] == f"--resume={last['conversation']}"
    assert last["conversation"] != first["conversation"]


def test_a_pm_is_told_its_team_and_tasks_again_after_a_compaction_or_a_reset(crew):
    reads = {"reply": "I have read the board and the goal."}  # a bare "ok", said twice, earns a strike
    crew.stand_in("pm", {"on": [{"turns": [reads]}]}, role="pm")
    crew.stand_in("painter")
    crew.start()
    give(crew, AddTask("Paint the fence"))
    give(crew, SetGoal("Ship the shop"))
    drained(crew)
    crew.until(lambda: crew.agent("pm").conversation.finished_turns == len(crew.prompts("pm")), "each turn ends")
    crew.until_state("pm", "idle")

    assert give(crew, Compact("pm")).text == "Compacted pm.", crew.story()
    state = crew.state
    # Claude Code adds what this hook prints to the compacted conversation.
    hook = crew.orcui("hook", "context", env={"ORCUI_AGENT": state.target(state.agents["pm"]).token})
    assert give(crew, Reset("pm")).ok
    drained(crew)
    for told in (hook.stdout, crew.prompts("pm")[-1]):
        assert all(fact in told for fact in ("painter", "t1: Paint the fence", "Ship the shop"))


def test_a_team_at_a_usage_limit_gets_no_strike_rung_or_restart(crew):
    limited = {"on": [{"turns": [{"limit": 3600}]}]}
    crew.stand_in("pm", limited, role="pm")
    crew.stand_in("w1", limited)
    crew.stand_in("w2", {"start": {"limit": 3600}})
    crew.stand_in("pm2", role="pm", team="second")
    crew.stand_in("w3", {"start": {"limit": 3600}}, team="second")
    crew.start(strikes=QUICK_STRIKES, reset={"after": "3s"}, timing={"silence": "3s", "stall": "3s", "retry": "1s"})
    for name in ("w2", "w3"):
        crew.until_state(name, "limited")
    give(crew, Assign("Paint the fence", "w1"))
    for team in ("main", "second"):
        give(crew, SetGoal("Ship the shop", team))
    for name in ("pm", "w1"):
        crew.until_state(name, "limited")
    typed = {name: crew.bytes(name) for name in ("pm", "w1", "w2", "w3")}
    outlast(crew, 8)

    assert not actions(crew)
    assert {name: crew.bytes(name) for name in typed} == typed
    assert crew.task("t1").status == "in_progress"


def test_a_team_that_wraps_up_before_a_usage_limit_gets_no_strike_or_nudge(crew):
    near = {"footer": ["Approaching your 5-hour usage limit"]}
    crew.stand_in("pm", near, role="pm")
    crew.stand_in("w1", near | {"on": [{"turns": ["I've finished the north side, and my notes are in NOTES.md."]}]})
    crew.stand_in("pm2", role="pm", team="second")
    crew.stand_in("w2", near, team="second")
    crew.start(strikes=QUICK_STRIKES, ladder={"reviewer": "echo NOT STUCK"})
    give(crew, Assign("Paint the fence", "w1"))
    for team in ("main", "second"):
        give(crew, SetGoal("Ship the shop", team))
    outlast(crew, 7)

    assert not actions(crew)
    assert len(crew.prompts("w1")) == 1


def test_a_limit_that_outlasts_its_reset_gets_a_short_back_off(crew):
    """The stand-in's notice gives a time of day that has just passed, and gives it again when it is woken."""
    turns = [{"weekly": -120}, {"weekly": -120}, {"until": "never"}]
    crew.stand_in("w1", {"on": [{"turns": turns}]})
    crew.start(timing={"wake": "1s", "retry": "1s"})
    give(crew, Assign("Paint the fence", "w1"))
    for count in (1, 2):
        crew.until(lambda count=count: len(crew.prompts("w1")) == count and "dialog" in attention(crew), "its menu")
        crew.orcui("answer", "w1", "Stop")
        crew.until(lambda count=count: len(crew.events("wake")) == count, "it is woken")
    crew.until(lambda: len(crew.prompts("w1")) == 3, "it works again")
    assert not actions(crew)
