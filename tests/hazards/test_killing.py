"""Only the right process is ended, only for a reason that holds, and its work is kept."""

import os
import signal
from pathlib import Path

import pytest

from orcui.demo import standin
from orcui.model.command import Assign, Down, Kill, Pause, Reset, Resume, SetGoal, Spawn
from tests.support.trials import (
    actions,
    attention,
    give,
    is_alive,
    outlast,
    play,
    send,
    unreliable_tmux,
    until_generation,
    until_shown,
    users_agent,
)

pytestmark = pytest.mark.tmux
slow = pytest.mark.slow
BEHIND = """import os, time
real = time.time
time.time = lambda: real() - 7200 * os.path.exists({flag!r})
"""


def pids(crew):
    return {name: agent.process and agent.process.pid for name, agent in crew.state.agents.items()}


@slow
@pytest.mark.parametrize(("how", "polls"), [("fail", 4), ("hang", 2)])
def test_nobody_is_judged_dead_while_tmux_does_not_answer(crew, how, polls):
    spoilt = unreliable_tmux(crew)
    crew.stand_in("pm", role="pm")
    crew.stand_in("w1")
    crew.start()
    before, flag = pids(crew), crew.box.root / f"tmux.{how}"
    flag.touch()
    crew.until(lambda: spoilt() >= polls, "the polls are spoilt")
    if how == "fail":
        crew.until(lambda: "lost server" in attention(crew).get("fault", ""), "the human is told")
    flag.unlink()

    assert send(crew, "w1", "Count the apples") in ("held", "delivered")
    crew.until(lambda: crew.prompts("w1") and not attention(crew), "supervision goes on")
    assert pids(crew) == before
    assert not actions(crew)


@slow
def test_nothing_falls_due_on_waking_from_two_hours_of_sleep(crew):
    """The engine's clock starts two hours behind, and then catches up at once."""
    box = crew.box
    behind = box.root / "behind"
    behind.touch()
    (box.root / "sitecustomize.py").write_text(BEHIND.format(flag=str(behind)))
    box.env["PYTHONPATH"] = str(box.root)
    crew.stand_in("pm", role="pm")
    crew.stand_in("idle")
    crew.stand_in("busy", {"on": [{"turns": [{"until": "never"}]}]}, team="other")
    crew.stand_in("starting", {"start_after": 3600}, team="other")
    crew.start(ready=False, reset={"after": "1h"})
    crew.until(lambda: "idle" in crew.state.agents)
    crew.until_state("idle", "idle")
    crew.until_state("busy", "idle")
    give(crew, Spawn("spare", team="main"))
    give(crew, Assign("Paint the fence", "busy"))
    give(crew, SetGoal("Ship the shop", "main"))
    send(crew, "idle", "Hello")
    crew.until(lambda: crew.state.teams["main"].strikes.elapsed, "the strike clock runs")
    before, then = pids(crew), crew.state.pulse
    behind.unlink()
    outlast(crew, 3)

    now = crew.state.pulse
    assert now.time - then.time > 7200
    assert now.clock - then.clock < 60
    assert pids(crew) == before
    assert not actions(crew)
    assert not attention(crew)


@slow
def test_an_agent_that_is_slow_to_start_is_left_alone(crew):
    """It takes longer than every timer that could concern it."""
    crew.stand_in("pm", {"start_after": 8}, role="pm")
    crew.stand_in("w1")
    timing = {"start": "3s", "silence": "2s", "stall": "2s"}
    crew.start(ready=False, timing=timing, strikes={"first": "1s", "second": "2s", "replace": "3s"})
    give(crew, SetGoal("Ship the shop"))
    crew.until(lambda: "slow" in attention(crew, "pm"), "the human is told")
    assert crew.bytes("pm") == b""
    assert not actions(crew)

    until_generation(crew, "pm", 1)
    crew.until(lambda: crew.prompts("pm"), "it is told its goal")
    assert "Ship the shop" in crew.prompts("pm")[0]
    assert len(crew.recorded("pm", "launches")) == 1


@pytest.mark.slow
@pytest.mark.long
def test_an_agent_that_takes_a_minute_to_start_is_no_trouble_with_the_default_timers(crew):
    crew.stand_in("w1", {"start_after": 60})
    crew.start(ready=False)
    crew.orcui("task", "add", "Paint the fence")
    crew.until(lambda: crew.prompts("w1"), "it gets its task", timeout=180)

    assert not actions(crew)
    assert not crew.events("attention")
    assert [len(crew.recorded("w1", each)) for each in ("launches", "prompts")] == [1, 1]


def test_no_other_pane_is_touched_when_panes_vanish_or_move(crew):
    for name in ("w1", "w10", "w2"):
        crew.stand_in(name)
    crew.start()
    tmux, before = crew.box.tmux, pids(crew)
    theirs = users_agent(crew, "theirs", "orcui-shop")
    tmux("rename-window", "-t", theirs, "w1")
    tmux("swap-pane", "-s", crew.agent("w10").pane, "-t", crew.agent("w2").pane)
    tmux("kill-pane", "-t", crew.agent("w1").pane)
    tmux("move-window", "-r", "-t", "=orcui-shop:")
    until_generation(crew, "w1", 2)

    assert send(crew, "w1", "Count the apples") == "delivered"
    assert give(crew, Kill("w1", force=True)).ok
    assert give(crew, Kill("w2", force=True)).ok
    assert is_alive(before["w10"])
    assert not is_alive(before["w2"])
    assert give(crew, Down()).ok
    assert crew.bytes("w10") == crew.bytes("w2") == crew.bytes("theirs") == b""
    assert is_alive(crew.recorded("theirs", "launches")[0]["pid"])
    assert tmux("list-panes", "-a", "-F", "#D #{@orcui}").split() == [theirs]


@slow
def test_a_new_server_that_reuses_pane_ids_is_not_taken_for_the_old(crew):
    crew.stand_in("w1")
    crew.start()
    old = crew.agent("w1")
    crew.stop()
    server = int(crew.box.tmux("display", "-p", "#{pid}"))
    crew.box.tmux("kill-server")
    crew.until(lambda: not is_alive(old.process.pid) and not is_alive(server), "the server is gone")
    assert users_agent(crew, "theirs", "orcui-shop") == old.pane

    crew.orcui("send", "w1", "Count the apples")
    crew.start(ready=False)
    until_generation(crew, "w1", 2)
    crew.until(lambda: crew.prompts("w1"), "the message arrives")
    assert give(crew, Reset("w1")).ok
    assert give(crew, Down()).ok
    assert crew.bytes("theirs") == b""
    assert is_alive(crew.recorded("theirs", "launches")[0]["pid"])


def test_children_that_ignore_signals_or_left_the_group_are_gone_after_a_kill(crew):
    root = crew.box.root
    for name in ("w1", "w10"):
        crew.stand_in(name, {"ignore_term": True, "start": {"child": str(root / f"{name}.child"), "reply": "Ready."}})
    crew.start(timing={"stop": "1s"})
    files = [root / "w1.child", root / "w10.child"]
    crew.until(lambda: all(file.exists() and file.read_text() for file in files), "the children run")
    (child, other), before = (int(file.read_text()) for file in files), pids(crew)

    assert give(crew, Kill("w1", force=True)).ok
    assert [is_alive(pid) for pid in (before["w1"], child, before["w10"], other)] == [False, False, True, True]

    os.kill(before["w10"], signal.SIGKILL)
    until_generation(crew, "w10", 2)
    assert not is_alive(other), "an orphan of a crashed agent"


@slow
def test_a_tmux_server_that_an_agent_started_is_not_ended_with_it(crew):
    """The server keeps the agent's environment, and hands it to every session that the user opens there later."""
    other = ["tmux", "-S", str(crew.box.root / "other.sock")]
    crew.stand_in("w1", {"start": {"run": [*other, "new-session", "-d", "sleep 600"], "reply": "It is running."}})
    crew.start()
    crew.until(lambda: crew.agent("w1").conversation.finished_turns, "the server runs")
    theirs = int(crew.box.run(*other, "new-session", "-d", "-P", "-F", "#{pane_pid}", "sleep", "600").stdout)

    assert give(crew, Kill("w1", force=True)).ok
    assert is_alive(theirs)


@slow
def test_the_users_own_agent_beside_the_team_is_untouched(crew):
    """It runs the same program, in the same folder, in a split of a supervised agent's window."""
    crew.stand_in("w1")
    crew.start()
    command = standin.command(crew.script("theirs"))
    pane = crew.box.tmux("split-window", "-d", "-P", "-F", "#D", "-t", crew.agent("w1").pane, *command).strip()
    until_shown(crew, pane, "❯")

    assert send(crew, "w1", "Count the apples") == "delivered"
    assert give(crew, Reset("w1")).ok
    play(crew, "w1", {"crash": 1})
    until_generation(crew, "w1", 3)
    assert give(crew, Down()).ok
    assert crew.bytes("theirs") == b""
    assert is_alive(crew.recorded("theirs", "launches")[0]["pid"])
    assert crew.box.tmux("list-panes", "-a", "-F", "#D").split() == [pane]


@slow
@pytest.mark.parametrize("end", ["killed", "reaped"])
def test_dirty_untracked_and_unmerged_work_can_be_recovered_from_where_the_event_says(crew, end):
    box = crew.box
    (box.project / "a.txt").write_text("a\n")
    for args in (("init", "-q"), ("add", "a.txt"), ("commit", "-qm", "Begin")):
        box.git(*args)
    work = [
        {"write": {"committed.txt": "committed"}, "run": "git add committed.txt"},
        {"run": "git commit -qm Work", "write": {"a.txt": "dirty", "untracked.txt": "untracked"}},
        {"until": "never"} if end == "killed" else "All three files are written.",
    ]
    crew.stand_in("model", {"on": [{"match": "Write", "turns": [work]}]})
    crew.start(workers={"reap_after": "30m" if end == "killed" else "2s"})
    give(crew, Pause())
    assert give(crew, Spawn("w1", worktree=True, task="Write the files" if end == "killed" else None)).ok
    if end == "reaped":
        send(crew, "w1", "Write the files")
    folder = Path(crew.agent("w1").folder)
    crew.until(lambda: (folder / "untracked.txt").exists(), "it has worked")
    assert give(crew, Kill("w1") if end == "killed" else Resume()).ok
    crew.until(lambda: crew.agent("w1").state == "stopped" and not crew.state.jobs and not folder.exists(), "it ends")

    said = " ".join(event.text for event in crew.events(agent="w1"))
    branches = [name for name in box.git("branch", "--format=%(refname:short)").split() if name in said]
    kept = [
        [box.git("show", f"{branch}:{file}", check=False) for file in ("committed.txt", "a.txt", "untracked.txt")]
        for branch in branches
    ]
    assert ["committed", "dirty", "untracked"] in kept, said
    assert (box.project / "a.txt").read_text() == "a\n"
