import pytest

from orcui.model import command, effect
from orcui.model.observation import Session, Spent, Tokens
from tests.rules.table import DIALOG, HOUR, MINUTE, PAIR, SOLO, TEAM, Table, check_run

ROLES = {"pm": {"role": "pm"}, "ann": {"role": "frontend"}, "bob": {"role": "backend", "args": ["--model", "x"]}}


def worked_through(table, name="ann"):
    order = []
    while id := table.agent(name).task:
        order.append(id)
        table.finishes(name)
    return order


def test_a_team_with_no_pm_works_through_its_list_by_priority_dependency_and_order():
    table = Table(SOLO)
    table.must(command.Pause())
    table.add("Low", priority="low")
    table.add("First")
    table.add("Second")
    table.add("High, but after the second", priority="high", after=("t3",))
    table.add("High", priority="high")
    table.must(command.Resume())
    assert worked_through(table) == ["t5", "t2", "t3", "t4", "t1"]
    assert [event.text for event in table.logged("finished")] == [
        "The list of team main is finished: 5 done, 0 blocked."
    ]


def test_in_a_team_with_a_pm_a_task_waits_to_be_assigned():
    table = Table()
    table.add()
    table.wait(2 * MINUTE)
    assert (table.status(), list(table.heard)) == ("pending", ["pm"])


def test_with_no_pm_a_task_waits_for_the_worker_of_its_role():
    table = Table({"ann": {"role": "frontend"}, "bob": {"role": "backend"}})
    for _ in range(2):
        table.add(role="backend")
    table.add(role="docs")
    assert [table.task(id).assignee for id in ("t1", "t2", "t3")] == ["bob", None, "ann"]


def test_assign_takes_an_idle_permanent_worker_of_the_role_then_overflow_then_the_queue():
    table = Table(ROLES, workers={"overflow": 1})
    replies = [table.must(command.Assign(f"Task {n}", role="backend"), by="pm") for n in range(3)]
    assert [reply.data.get("assignee") for reply in replies] == ["bob", "extra-1", None]
    assert "no worker is free" in replies[2].text
    extra = table.agent("extra-1")
    assert (extra.ephemeral, extra.spec.role, extra.spec.args) == (True, "backend", ["--model", "x"])
    assert len(table.told("extra-1")) == 1
    table.finishes("bob")
    assert table.task("t3").assignee == "bob"


def test_a_permanent_worker_goes_before_an_ephemeral_one():
    table = Table(SOLO)
    table.must(command.Spawn("temp"))
    table.says("ann", "Hello.")
    assert table.must(command.Assign("Fix the cart")).data["assignee"] == "ann"


def test_ephemeral_workers_that_have_ended_come_back_only_within_the_cap():
    table = Table(SOLO, workers={"overflow": 1})
    for number in range(3):
        table.must(command.Spawn(f"temp{number}"))
    table.wait(HOUR)
    for number in range(4):
        table.assign(f"Task {number}", None)
    assert sum(agent.want == "running" for agent in table.state.agents.values()) == 2


def test_a_lone_ephemeral_worker_comes_back_afresh_for_each_task_of_a_list():
    table = Table({}, workers={"overflow": 0})
    table.must(command.Spawn("temp", task="First"))
    table.add("Second")
    table.must(command.WriteNote("Learned a lot"), by="temp")
    table.finishes("temp")
    table.wait(3)
    assert (table.agent("temp").task, table.agent("temp").generation) == ("t2", 2)


def test_assigning_a_task_to_the_worker_that_has_just_been_sent_it_succeeds_and_sends_nothing_more():
    table = Table(SOLO)
    table.add()
    assert table.must(command.Assign("t1", "ann")).text == "t1 is with ann."
    assert len(table.told("ann")) == 1


def test_two_workers_never_hold_one_task():
    table = Table()
    table.assign()
    assert "ann already holds t1" in table.do(command.Assign("t1", "bob")).text
    table.assign("Queued")
    table.assign("t2", "bob")
    table.finishes("ann")
    assert (table.agent("ann").task, table.agent("bob").task) == (None, "t2")


def test_tasks_for_a_busy_worker_queue_by_priority():
    table = Table()
    for priority in ("low", "low", "medium", "high"):
        table.assign(priority, priority=priority)
    assert len(table.told("ann")) == 1
    assert worked_through(table) == ["t1", "t4", "t3", "t2"]


ENDS = {
    "done": lambda table: table.finishes("ann"),
    "blocked": lambda table: table.gives_up_for_good("ann"),
    "cancelled": lambda table: (table.must(command.CancelTask("t3")), table.says("ann", "Stopped.")),
}


@pytest.mark.parametrize("end", ENDS)
def test_a_preempted_task_comes_back_first_however_the_critical_one_ends(end):
    table = Table()
    table.assign(priority="low")
    table.assign("Waits", priority="high")
    table.assign("Fire", priority="critical")
    assert (table.status("t1"), table.status("t3"), table.attention) == ("blocked (preempted)", "in_progress", [])
    assert [it.interrupt for it in table.ran(effect.Deliver)] == [False, True, False]
    ENDS[end](table)
    assert (table.status("t1"), table.status("t2")) == ("in_progress", "assigned")
    assert "[TASK] t1" in table.last("ann")


def test_a_critical_task_that_finds_no_free_worker_preempts_the_least_urgent():
    table = Table({"ann": {}, "bob": {}})
    table.must(command.Assign("Urgent", "ann", "high"))
    table.must(command.Assign("Whenever", "bob", "low"))
    table.must(command.AddTask("Fire", "critical"))
    assert [table.status(id) for id in ("t1", "t2", "t3")] == ["in_progress", "blocked (preempted)", "in_progress"]


def test_a_task_waits_for_its_last_worker_to_be_stopped_before_another_begins_it():
    table = Table({"ann": {}, "bob": {}})
    table.must(command.Assign("Paint", "ann"))
    table.hold(effect.Deliver)
    table.do(command.Assign("Fire", "ann", "critical"))
    table.do(command.Assign("t1", "bob"))
    assert table.state.agents["bob"].task is None
    table.release(effect.Deliver)
    table.tick()
    assert table.state.agents["bob"].task == "t1"


def test_nothing_preempts_a_check_or_another_critical_task():
    table = Table(check="pytest")
    table.assign()
    table.claims("ann")
    table.assign("Fire", priority="critical")
    assert table.status("t1") == "checking"
    table.verify(check_run())
    table.assign("Flood", priority="critical")
    assert (table.status("t2"), table.status("t3")) == ("in_progress", "assigned")


def test_killing_a_worker_returns_all_its_tasks_with_their_ladders():
    table = Table()
    table.assign()
    table.says("ann", "[BLOCKED] t1: hard")
    table.review()
    table.assign("Fire", priority="critical")
    table.assign("Waits")
    table.must(command.Kill("ann", force=True))
    assert {(task.status, task.assignee) for task in table.tasks.values()} == {("pending", None)}
    assert len(table.rungs()) == 1


def test_cancel_interrupts_the_worker_which_lives_on():
    table = Table()
    table.assign()
    table.must(command.CancelTask("t1", "not needed"), by="pm")
    assert table.ran(effect.Deliver)[-1].interrupt
    assert "[TASK-CANCEL] t1" in table.last("ann")
    assert (table.status(), table.ran(effect.Stop), table.logged("human")) == ("cancelled", [], [])


def test_cancelling_a_task_that_was_never_sent_disturbs_nobody():
    table = Table()
    table.assign()
    table.assign("Queued")
    table.must(command.CancelTask("t2"))
    assert len(table.told("ann")) == 1


def test_a_task_that_waits_for_a_cancelled_one_goes_to_attention():
    table = Table()
    table.add()
    table.add("Ship it", after=("t1",))
    table.must(command.CancelTask("t1"))
    assert table.state.attention["orphan:t2"].command == "orcui task edit t2 --no-after"
    table.must(command.EditTask("t2", after=()))
    assert table.attention == []


def test_queued_tasks_move_once_their_worker_has_waited_ten_minutes():
    table = Table()
    table.assign()
    table.assign("Queued")
    table.show("ann", "waiting", **DIALOG)
    table.wait(10 * MINUTE - 1)
    assert table.task("t2").assignee == "ann"
    table.wait(1)
    assert (table.agent("ann").task, table.agent("bob").task, len(table.told("ann"))) == ("t1", "t2", 1)


def test_a_task_that_no_worker_can_take_goes_to_attention_after_five_minutes():
    table = Table(TEAM, workers={"overflow": 0})
    table.assign("Write it up", None, role="docs")
    table.wait(5 * MINUTE - 1)
    assert table.attention == []
    table.wait(1)
    assert table.state.attention["silence:main"].command == "orcui assign t1 NAME"


def test_a_token_budget_holds_new_work_lets_the_present_finish_and_asks_the_human():
    table = Table(SOLO, budget={"tokens": 1000})
    table.add()
    table.add("Next")
    table.records("ann", Spent(table.time, Tokens(input=600, output=400)))
    table.finishes("ann")
    table.wait(HOUR)
    assert (table.status("t1"), table.status("t2"), table.attention) == ("done", "pending", ["budget"])
    table.must(command.Resume())
    assert (table.status("t2"), table.attention) == ("in_progress", [])


def test_a_budget_begins_again_with_its_period_and_earns_no_strike_meanwhile():
    table = Table(budget={"tokens": 10, "per": 2 * HOUR})
    table.records("ann", Spent(table.time, Tokens(input=10)))
    table.add()
    table.wait(2 * HOUR - 1)
    assert table.logged("strike") == []
    table.wait(1)
    assert table.attention == []


def test_a_share_of_the_weekly_allowance_holds_new_work():
    table = Table(PAIR, budget={"weekly_percent": 80})
    table.panes["bob"].session = Session(weekly_percent=81)
    assert "80% of the weekly allowance" in table.must(command.Assign("Fix the cart", "ann")).text
    assert (table.heard, table.attention) == ({}, ["budget"])


@pytest.mark.parametrize(("team", "status"), [(None, "pending"), ("main", "in_progress")])
def test_an_adopted_agent_is_dispatched_to_only_in_a_team(team, status):
    table = Table({})
    table.adopt("mine", team=team)
    table.add()
    assert table.status() == status


def test_an_agent_adopted_in_another_repository_does_not_get_this_ones_check():
    table = Table({}, check="pytest")
    table.adopt("mine", foreign=True)
    table.assign(name="mine")
    table.claims("mine")
    assert table.verify().check.command is None


@pytest.mark.parametrize("asked", ["pm", "human"])
def test_a_worker_whose_question_came_after_its_task_is_still_free(asked):
    table = Table({"pm": {"role": "pm"}, **SOLO})
    table.must(command.Send(asked, "Anything else?"), by="ann")
    table.wait(HOUR)
    table.add()
    table.wait(3 * MINUTE)
    assert "Strike 1" in table.last("pm")
    table.assign("t1", by="pm")
    assert table.status() == "in_progress"


def test_queued_tasks_move_once_their_worker_has_waited_ten_minutes_for_an_answer():
    table = Table(timing={"park": 0})
    table.assign()
    table.assign("Queued")
    table.must(command.Send("human", "Up or down?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(10 * MINUTE)
    assert (table.agent("ann").task, table.agent("bob").task) == ("t1", "t2")


def test_assign_does_not_wait_for_the_check_of_a_worker_that_reports_at_once():
    table = Table({"ann": {}}, check="pytest")
    table.habits["ann"] = "[DONE] t1: Painted"
    assert table.must(command.Assign("Paint", "ann")).final
    assert table.status() == "checking"
