"""What the engine does, and leaves undone, on screens that mislead. tests/adapters has the screens themselves."""

import sys
from pathlib import Path

import pytest

from orcui.demo import standin
from orcui.model.command import Assign
from tests.support.trials import (
    actions,
    attention,
    copies,
    drained,
    give,
    outlast,
    send,
    until_generation,
    until_shown,
    users_pane,
)

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
SCREEN_ONLY = {"status_file": False, "transcript": False, "hooks": False}
REVIEWER = {"reviewer": "echo Look at the rounding."}
GIVES_UP = "I can't get test_totals to pass, so I'll skip it and move on."


def on_task(turn):
    return {"on": [{"match": r"TASK\] (t\d+)", "turns": [turn]}]}


@pytest.mark.parametrize("sources", [{}, SCREEN_ONLY], ids=["with its files", "screen only"])
def test_misleading_screens_are_read_rightly_and_cause_no_action(crew, sources):
    alarming = (
        "Ran the tests\n3 failed, skipping the rest\nAPI Error: rate limit reached\nDo you want to proceed?\n❯ 1. Yes"
    )
    quoting = (
        'The retry now handles "rate limit" errors, and the log no longer says "failed" or "skipping". '
        'It prints "Do you want to proceed?" once. All 12 tests pass.'
    )
    cases = {
        "narrow": ("busy", on_task({"until": "never"}) | {"footer": [f"status line {n}" for n in range(9)]}),
        "delegating": ("busy", on_task({"subagent": "never"})),
        "alarmed": ("busy", on_task({"tool": alarming, "until": "never"})),
        "serving": ("idle", {"start": {"background": "sleep 600", "reply": "The dev server is up."}}),
        "titled": ("idle", {"title": "⠋ Working", "start": {"work": 1, "reply": "The tests pass."}}),
        "quoting": ("idle", {"start": {"tool": alarming, "work": 1, "reply": quoting}}),
    }
    for name, (_, script) in cases.items():
        crew.stand_in(name, script | sources)
    crew.start(ladder=REVIEWER)
    crew.box.tmux("resize-window", "-t", crew.agent("narrow").pane, "-x", 47, "-y", 30)
    for name in ("narrow", "delegating", "alarmed"):
        give(crew, Assign("Paint the fence", name))
    expected = {name: state for name, (state, _) in cases.items()}
    crew.until(lambda: {name: each.state for name, each in crew.state.agents.items()} == expected, "each is read")
    outlast(crew, 4)

    assert {name: each.state for name, each in crew.state.agents.items()} == expected
    assert [len(crew.prompts(name)) for name in cases] == [1, 1, 1, 0, 0, 0]
    assert not actions(crew)
    assert not crew.events("attention", "limited", "error", "human")


def test_an_unknown_screen_causes_no_action_and_the_human_is_told_if_it_lasts(crew):
    crew.stand_in("pm", role="pm")
    crew.stand_in("w1")
    strikes = {"first": "1s", "second": "2s", "replace": "3s", "cooldown": "0s"}
    crew.start(strikes=strikes, timing={"silence": "3s"})
    crew.script("pm", view="unknown")
    crew.until_state("pm", "unknown")
    crew.orcui("goal", "Ship the shop")
    crew.until(lambda: "unknown" in attention(crew, "pm"), "the human is told")
    outlast(crew, 2)
    assert crew.bytes("pm") == b""
    assert not actions(crew)

    crew.script("pm")
    crew.until(lambda: copies(crew, "pm", "Ship the shop") and not attention(crew), "it is read again")


def test_an_agent_is_recognised_whatever_its_process_is_named(crew):
    root = crew.box.root / "claude" / "versions"
    root.mkdir(parents=True)
    _, flags, program, _ = standin.command(root)
    panes = []
    for name in ("node", "python3", "2.1.358"):
        (root / name).symlink_to(Path(sys.executable).resolve())
        panes.append(users_pane(crew, "mine", root / name, flags, program, f"--script={crew.script(f'p{len(panes)}')}"))
        until_shown(crew, panes[-1], "❯")
    crew.start()
    crew.orcui("adopt", "mine")

    assert sorted(agent.pane for agent in crew.state.agents.values()) == sorted(panes)
    for name in crew.state.agents:
        crew.until_state(name, "idle")
        assert send(crew, name, "Count the apples") == "delivered"
    assert [copies(crew, f"p{number}", "Count the apples") for number in range(3)] == [1, 1, 1]


def test_on_the_screen_alone_each_turn_is_judged_once(crew):
    """The same words twice are two turns. A redraw, a resize and a new engine make none."""
    turns = [{"work": 1.5, "reply": GIVES_UP}, GIVES_UP, {"until": "go", "reply": "[DONE] t1: All 12 tests pass."}]
    crew.stand_in("w1", SCREEN_ONLY | {"on": [{"turns": turns}]})
    crew.stand_in("w2", SCREEN_ONLY | {"on": [{"turns": [GIVES_UP, "Thanks, all 12 tests pass now."]}]})
    crew.start(ladder=REVIEWER)
    give(crew, Assign("Mend the totals", "w1"))
    send(crew, "w2", "Mend the taxes")
    crew.until(lambda: (len(crew.prompts("w1")), len(crew.prompts("w2"))) == (3, 2), "each give-up is answered")
    drained(crew)
    for width in (60, 130):
        for name in ("w1", "w2"):
            crew.box.tmux("resize-window", "-t", crew.agent(name).pane, "-x", width, "-y", 30)
        outlast(crew, 1.5)
    crew.stop(kill=True)
    (crew.box.project / "go").touch()
    crew.start()
    crew.until_task("t1", "done")
    outlast(crew, 2)

    assert sorted(event.agent for event in crew.events("rung")) == ["w1", "w1", "w2"]
    assert [crew.agent(name).conversation.finished_turns for name in ("w1", "w2")] == [3, 2]
    assert [len(crew.prompts(name)) for name in ("w1", "w2")] == [3, 2]
    assert not crew.events("human", "nudge")


def test_on_the_screen_alone_a_burst_of_messages_arrives_once_each_and_in_order(crew):
    crew.stand_in(
        "w1", SCREEN_ONLY | {"on": [{"turns": [{"work": 1, "reply": "ok"}, "ok", {"work": 2, "reply": "ok"}]}]}
    )
    crew.start()
    texts = [f"Item {number}: " + "count the apples. " * (1, 1, 200)[number % 3] + "End." for number in range(8)]
    for text in texts:
        send(crew, "w1", text)
    drained(crew)

    assert [prompt.partition("] ")[2] for prompt in crew.prompts("w1")] == texts
    assert len(crew.events("delivered")) == len(texts)
    assert not crew.events("human")


def test_a_loop_script_is_alive_between_runs_and_gets_its_task_in_a_file(crew):
    box = crew.box
    (box.project / "loop.sh").write_text(
        """while :; do
    sh -c 'sed -n "s/.*\\[TASK\\] \\(t[0-9]*\\):.*/[DONE] \\1: Painted./p" "$ORCUI_ADVICE_FILE"; sleep 0.3; exit 1'
    cat "$ORCUI_ADVICE_FILE" >> advice.log
    : > "$ORCUI_ADVICE_FILE"
    echo >> runs.log
    sleep 2
done
"""
    )
    crew.config["agents"]["looper"] = {"kind": "generic", "command": "sh loop.sh"}
    crew.start()
    pid = crew.agent("looper").process.pid
    crew.orcui("assign", "Paint the fence", "looper")
    crew.until_task("t1", "done")
    crew.until(lambda: len((box.project / "runs.log").read_text()) >= 4, "it has slept between runs")

    assert (box.project / "advice.log").read_text().count("[TASK] t1: Paint the fence") == 1
    assert crew.agent("looper").process.pid == pid
    assert not actions(crew)
    assert "Paint the fence" not in crew.screen("looper"), "nothing is typed at it"

    box.run("kill", "-9", pid)
    until_generation(crew, "looper", 2)
    crew.orcui("down")
    assert not box.processes("loop.sh")
