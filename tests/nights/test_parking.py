"""What would stop a night, with stand-ins under a real engine: budgets, hangs, questions and a PM that spins."""

import pytest

from orcui.model.command import AddTask, AnswerTask, Assign
from tests.support.repository import write
from tests.support.trials import executable, give, is_alive, outlast

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
FINISH = {"write": {"{task}.txt": "finished"}, "reply": "[DONE] {task}: Wrote it."}
ANY_TASK = {"match": r"\[TASK\] (?P<task>t\d+)", "turns": [FINISH]}
ASK = {"run": "orcui send human 'Which currency?'", "reply": "I have asked."}


@pytest.fixture
def crew(crew):
    write(crew.box.project, {"cart.py": "TOTAL = 1\n", ".gitignore": "orcui.toml\n"})
    for command in ("init -q", "add -A", "commit -qm Start"):
        crew.box.git(*command.split())
    crew.config["review"] = {"when": "never"}
    return crew


def on_t1(*turns):
    """A stand-in that plays these turns for t1, and finishes any other task."""
    return {"on": [{"match": r"\[TASK\] (?P<task>t1)", "turns": turns}, ANY_TASK]}


def add(crew, *titles):
    for title in titles:
        assert give(crew, AddTask(title)).ok


def until_parked(crew, task, reason):
    crew.until(lambda: crew.task(task).parked and crew.task(task).reason == reason, f"{task} is parked: {reason}")


def landed(crew):
    return crew.box.git("ls-tree", "--name-only", "orcui/main").split()


@pytest.mark.parametrize(
    ("budget", "remedy"),
    [({"tokens": 50_000}, "resume"), ({"task_dollars": 0.1}, "task unblock t1")],
    ids=["tokens of the period", "dollars of the task"],
)
def test_a_hard_budget_cuts_a_long_turn_short_and_the_task_resumes_with_its_edits(crew, budget, remedy):
    spend = {"write": {"begun.txt": "begun"}, "tokens": {"output": 60_000}, "tool": "Read(cart.py)", "work": 600}
    crew.stand_in("w1", on_t1(spend, FINISH), worktree=True)
    crew.start(budget={**budget, "hard": True})
    add(crew, "Round the total")

    until_parked(crew, "t1", "budget")
    crew.until(lambda: crew.task("t1").tip and crew.agent("w1").state == "idle", "its turn is over, and saved")
    assert crew.box.git("show", "orcui-task/t1:begun.txt") == "begun"
    assert (len(crew.events("interrupt")), len(crew.prompts("w1"))) == (1, 1)
    assert f"orcui {remedy}" in crew.orcui("status").stdout

    crew.orcui(*remedy.split())
    crew.until_task("t1", "done")
    assert {"begun.txt", "t1.txt"} <= set(landed(crew))
    assert not crew.events("rung", "nudge", "human")


def test_a_loops_run_that_reports_done_and_never_exits_is_ended_and_its_claim_judged(crew):
    run = f"""#!/bin/sh
task=$(grep -o 'TASK. t[0-9]' | tail -n 1 | cut -d ' ' -f 2)
echo $$ > {crew.box.root}/$task.pid
echo finished > $task.txt && orcui task done $task 'Wrote it' && exec sleep 600
"""
    command = [str(executable(crew.box.root / "run", run))]
    crew.config["agents"]["w1"] = {"kind": "loop", "command": command, "pause": "0", "worktree": True}
    crew.start(timing={"stall": "1s"}, check="grep -q finished *.txt")
    add(crew, "Round the total", "Add the tax")

    crew.until_task("t2", "done")
    assert {"t1.txt", "t2.txt"} <= set(landed(crew))
    assert not is_alive(int((crew.box.root / "t1.pid").read_text()))
    assert not crew.events("rung", "nudge", "human")


def test_a_stall_is_interrupted_later_while_a_command_runs_and_a_second_one_resets_the_worker(crew):
    hang = {"write": {"begun.txt": "begun"}, "work": 600}
    crew.stand_in("mute", {**on_t1(hang), "generations": {"2+": {"on": [ANY_TASK]}}}, worktree=True, role="a")
    waits = [{"match": "interrupted you", "turns": [FINISH]}, {**ANY_TASK, "turns": [{"run": "sleep 600"}]}]
    crew.stand_in("waits", {"on": waits}, worktree=True, role="b")
    crew.start(timing={"stall": "1s"})
    give(crew, Assign("Round the total", "mute"))
    give(crew, Assign("Add the tax", "waits"))

    crew.until_task("t1", "done")
    crew.until_task("t2", "done")
    (mute,), (waits,) = (crew.events("interrupt", agent=name) for name in ("mute", "waits"))
    assert "a command still runs" in waits.evidence["rule"]
    assert "a command still runs" not in mute.evidence["rule"]
    assert len(crew.recorded("waits")) == 2, crew.story()
    first, second = crew.recorded("waits")
    assert second["time"] - first["time"] >= 6
    assert (crew.agent("mute").generation, crew.agent("waits").generation, crew.task("t1").moves) == (2, 1, 1)
    assert {"begun.txt", "t1.txt", "t2.txt"} <= set(landed(crew))
    assert not crew.box.processes("sleep 600")
    assert not crew.events("rung", "human")


def test_a_question_in_place_is_parked_only_if_no_file_has_changed(crew):
    edits_and_asks = {"match": r"\[TASK\] (?P<task>t2)", "turns": [{"write": {"cart.py": "TOTAL = 2\n"}, **ASK}]}
    crew.stand_in("w1", {"on": [edits_and_asks, {"match": "^[^\n]*Yen", "turns": [FINISH]}, *on_t1(ASK, FINISH)["on"]]})
    crew.start(timing={"park": "0.5s"})
    add(crew, "Round the total", "Add the tax", "Print the bill")

    until_parked(crew, "t1", "question")
    crew.until(lambda: getattr(crew.task("t2").phase, "in_place", False), "t2 is found to have changed a file")
    outlast(crew, 1)
    assert (crew.task("t2").status, crew.task("t3").status) == ("in_progress", "pending")
    assert (crew.box.project / "cart.py").read_text() == "TOTAL = 2\n"

    assert give(crew, AnswerTask("t1", "Euros")).ok
    assert give(crew, AnswerTask("t2", "Yen")).ok
    for task in ("t1", "t2", "t3"):
        crew.until_task(task, "done")
    resumed = [prompt for prompt in crew.prompts("w1") if "[TASK] t1" in prompt][-1]
    assert "Which currency?" in resumed
    assert "Euros" in resumed


def pm_that_only_sends(crew, workers_turn):
    asks = {"run": "orcui send w1 'Status update please.'", "reply": "I have asked w1 where it stands."}
    assigns = {"run": "orcui assign t1 w1", "reply": "t1 is with w1."}
    successor = {"on": [{"match": "You replace the previous PM", "turns": [assigns]}]}
    crew.stand_in(
        "pm", {"on": [{"match": "Strike [12]", "turns": [asks]}], "generations": {"2+": successor}}, role="pm"
    )
    crew.stand_in("w1", {"on": [ANY_TASK, {"match": "Status", "turns": workers_turn}]})
    crew.start(strikes={"first": "0.5s", "second": "1s", "replace": "1.5s", "cooldown": "0.5s", "hand_out": False})
    add(crew, "Round the total")


def test_a_pm_that_only_asks_for_status_is_replaced(crew):
    pm_that_only_sends(crew, [{"run": "orcui send pm 'I am idle.'", "reply": "I am idle."}])

    crew.until_task("t1", "done")
    (replaced,) = crew.events("replace")
    assert any("Status update" in prompt for prompt in crew.prompts("w1"))
    assert not [each for each in crew.events("cleared") if each.seq < replaced.seq]
    assert not crew.events("spin")


def test_a_pms_message_that_leads_to_a_tool_use_or_an_edit_clears_its_strikes(crew):
    edit = {"write": {"cart.py": "TOTAL = 2\n"}, "reply": "It is 2 now."}
    pm_that_only_sends(crew, [{"tool": "Read(cart.py)", "reply": "The total is 1."}, edit, "I am idle."])

    crew.until(lambda: len(crew.events("cleared")) >= 2 or crew.events("replace"), "both messages are judged")
    first, second = crew.events("cleared", "replace")[:2]
    assert "set w1 to work" in first.text + str(first.evidence)
    assert "set w1 to work" in second.text + str(second.evidence)


def test_a_reload_ends_a_check_that_never_exits_and_runs_the_new_one(crew):
    crew.stand_in("w1", {"on": [ANY_TASK]}, worktree=True)
    crew.start(check="sleep 654")
    add(crew, "Round the total")
    crew.until(lambda: crew.box.processes("sleep 654"), "the check runs")

    crew.save(check="test -s t1.txt")
    crew.orcui("reload")

    crew.until_task("t1", "done")
    assert crew.task("t1").verified
    assert not crew.box.processes("sleep 654")
    assert not crew.events("rung")
