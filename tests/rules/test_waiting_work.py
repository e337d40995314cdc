"""Ready work does not wait for long beside a worker that could take it."""

import pytest

from orcui.model import command, effect
from tests.rules.table import HOUR, MINUTE, TEAM, Table
from tests.rules.test_parking import ANN, CODEX, SPARE, TREE, asks, at_work, limited


def one_busy(agents=TEAM, **settings):
    """ann has t1, and a polite PM leaves t2 waiting beside bob."""
    table = Table(agents, timing={"stall": 24 * HOUR}, **settings)
    table.habits["pm"] = "Noted. Anything else you need from me?"
    table.assign()
    table.add("Ready")
    return table


def handed_out(table):
    return [event.text for event in table.events if event.text.startswith("handing out")]


def test_a_task_that_a_reminded_pm_leaves_waiting_is_handed_out_and_the_pm_told_with_its_next_message():
    table = one_busy()
    table.wait(10 * MINUTE - 10, step=10)
    assert table.logged("reminder") and table.status("t2") == "pending"
    told = len(table.told("pm"))
    table.wait(20, step=10)
    assert (table.agent("bob").task, table.logged("strike"), len(table.told("pm"))) == ("t2", [], told)
    assert handed_out(table) == [
        "handing out t2, as it has waited 10m beside an idle worker, despite a reminder to the PM"
    ]
    table.must(command.Send("pm", "How goes it?"))
    assert "orcui gave t2 to bob" in table.last("pm")


def test_each_task_has_its_own_wait_and_its_own_reminder():
    table = one_busy({**TEAM, "cy": {}})
    table.wait(8 * MINUTE, step=30)
    table.add("Later")
    table.wait(9 * MINUTE, step=30)
    assert (table.status("t2"), table.status("t3")) == ("in_progress", "pending")
    assert "no strike" in table.last("pm") and "assign t3" in table.last("pm")
    table.wait(2 * MINUTE, step=30)
    assert table.status("t3") == "in_progress"


def test_time_with_no_idle_worker_does_not_count():
    table = one_busy()
    table.assign("Other", "bob")
    table.wait(HOUR)
    table.finishes("bob")
    table.wait(9 * MINUTE, step=30)
    assert table.status("t2") == "pending"


def test_a_task_that_waited_out_a_question_goes_soon_after_the_parking():
    table = one_busy({**TEAM, "ann": TREE})
    table.assign("Other", "bob")
    asks(table)
    table.wait(10 * MINUTE + 30, step=30)
    assert (table.status("t1"), table.status("t2"), len(table.logged("reminder"))) == (
        "blocked (question)",
        "pending",
        1,
    )
    table.wait(MINUTE, step=30)
    assert table.agent("ann").task == "t2"


def test_a_reminder_that_a_long_turn_held_back_is_dropped_once_the_task_is_handed_out():
    table = one_busy()
    table.show("pm", "busy", accepts_text=False)
    table.wait(11 * MINUTE, step=30)
    assert (table.agent("bob").task, table.state.waiting_for(table.agent("pm"))) == ("t2", [])


def drafting(table):
    table.show("pm", "idle", draft="wait, I")


HOLDS = {
    "a pause": lambda table: table.must(command.Pause()),
    "a paused PM": lambda table: table.must(command.Pause("pm")),
    "a paused worker": lambda table: table.must(command.Pause("bob")),
    "a dry run": lambda table: table.must(command.DryRun(True)),
    "the human with the PM": lambda table: table.human_types("pm", "Leave t2 for now"),
    "the human with the worker": lambda table: (table.human_types("bob", "Hello"), table.says("bob", "Hello")),
    "a draft for the PM": drafting,
}


@pytest.mark.parametrize("hold", HOLDS)
def test_nothing_is_handed_out_under(hold):
    table = one_busy()
    table.wait(9 * MINUTE, step=30)
    HOLDS[hold](table)
    table.wait(4 * MINUTE, step=30)
    assert table.status("t2") == "pending"


def test_a_dry_run_says_what_it_would_hand_out():
    table = one_busy()
    table.must(command.DryRun(True))
    table.wait(HOUR, step=MINUTE)
    assert ([event.text for event in table.logged("dry-run")].count("would give it t2"), handed_out(table)) == (1, [])


def test_a_task_waits_for_the_busy_worker_of_its_role_and_starts_no_other():
    table = one_busy({**TEAM, "ann": {"role": "frontend"}})
    table.must(command.CancelTask("t2"))
    table.add("Style it", role="frontend")
    table.wait(HOUR, step=MINUTE)
    assert (table.status("t3"), table.logged("reminder"), len(table.state.agents)) == ("pending", [], 3)


def test_the_pm_of_an_idle_team_is_replaced_first_and_its_successor_has_its_own_chance():
    table = Table()
    table.habits["pm"] = "I will assign the next tasks shortly."
    table.add()
    table.wait(20 * MINUTE, step=10)
    assert (table.agent("pm").generation, table.status()) == (2, "pending")


@pytest.mark.parametrize("busy", ["pm", "ann"])
def test_strikes_that_are_stuck_behind_a_long_turn_do_not_hold_the_task(busy):
    table = Table()
    table.add()
    table.wait(3 * MINUTE, step=30)
    if busy == "pm":
        table.show("pm", "busy", accepts_text=False)
    else:
        table.must(command.Send("ann", "Status update please."), by="pm")
    table.wait(8 * MINUTE, step=30)
    assert (table.status(), table.agent("pm").generation) == ("in_progress", 1)


def test_with_hand_out_off_the_tasks_of_a_limited_pm_wait_too():
    table = one_busy(strikes={"hand_out": False})
    limited(table, "pm")
    table.must(command.Resume("bob"))
    table.wait(HOUR)
    assert (table.agent("bob").state, table.status("t2")) == ("idle", "pending")


@pytest.mark.parametrize(
    ("by", "bob", "worker"), [("pm", {}, "bob"), (None, {}, "ann"), ("pm", {"role": "tester"}, "ann")]
)
def test_only_what_the_pm_queued_moves_from_a_busy_worker_and_only_within_its_role(by, bob, worker):
    table = one_busy({**TEAM, "bob": bob})
    table.assign("t2", "ann", by=by)
    table.wait(4 * MINUTE, step=30)
    assert ("assign them again:\n- t2" in table.last("pm"), table.task("t2").assignee) == (worker == "bob", "ann")
    table.wait(7 * MINUTE, step=30)
    assert table.task("t2").assignee == worker


def test_an_unblocked_task_whose_worker_has_gone_on_is_taken_by_a_free_one_with_its_branch():
    table = at_work({**ANN, **CODEX}, more=0)
    table.must(command.BlockTask("t1"))
    table.says("ann", "Stopped.")
    table.assign("Other")
    table.must(command.UnblockTask("t1", "Use the other library"))
    assert (table.agent("cod").task, table.task().branch) == ("t1", "orcui-task/t1")
    assert "Use the other library" in table.last("cod") and "begun earlier" in table.last("cod")


def outage(table):
    """Until its last retry has failed."""
    table.fails("ann", "error", fault="passing")
    while len(table.logged("wake")) < 5:
        assert table.agent("ann").task == "t1"
        table.wait(30, step=30)
        if table.agent("ann").state == "busy":
            table.fails("ann", "error", fault="passing")
    table.wait(MINUTE, step=30)


@pytest.mark.parametrize("other", [CODEX, SPARE], ids=["worker", "standby"])
def test_a_task_moves_with_its_branch_once_api_errors_outlast_the_retries(other):
    table = at_work({**ANN, **other}, more=0)
    outage(table)
    assert (table.task().assignee, table.status(), table.ran(effect.Stop)) == (*other, "in_progress", [])
    assert "API errors" in table.last(*other)
    table.must(command.Send("ann", "Are you back?"))
    assert "t1 is set aside" in "".join(table.told("ann"))


@pytest.mark.parametrize(("agents", "timing"), [(ANN, {}), ({**ANN, **CODEX}, {"park": 0})])
def test_it_stays_through_api_errors_with_nobody_to_take_over_or_with_parking_off(agents, timing):
    table = at_work(agents, more=0, timing=timing)
    outage(table)
    assert table.agent("ann").task == "t1"


def test_a_worker_that_crashes_while_it_awaits_an_answer_is_not_told_to_go_on_without_it():
    table = at_work()
    asks(table)
    told = len(table.told("ann"))
    table.crash("ann")
    assert (table.agent("ann").generation, table.status(), len(table.told("ann"))) == (2, "in_progress", told)
    table.must(command.AnswerTask("t1", "Euros"))
    assert "Euros" in table.last("ann")


def test_one_that_asked_and_worked_on_is_told_to_go_on_after_a_crash():
    table = at_work()
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.crash("ann")
    assert "go on with the task" in table.last("ann")


@pytest.mark.parametrize(("others", "worker"), [(SPARE, "spare"), ({}, "own")])
def test_an_adopted_worker_that_may_share_a_limit_is_the_last_resort(others, worker):
    table = Table({**ANN, **others})
    table.adopt("own", team="main")
    limited(table)
    table.add()
    assert table.task().assignee == worker


def test_a_standby_gets_the_task_that_a_pm_leaves_waiting_while_every_worker_is_limited():
    table = Table({"pm": {"role": "pm", "kind": "gemini"}, **ANN, **SPARE})
    table.habits["pm"] = "Noted. Anything else you need from me?"
    limited(table)
    table.add()
    table.wait(12 * MINUTE, step=30)
    assert (table.task().assignee, table.logged("replace")) == ("spare", [])


def test_a_draft_that_is_left_with_a_busy_worker_does_not_hold_its_queue():
    table = one_busy()
    table.assign("t2", "ann", by="pm")
    table.show("ann", "busy", draft="/compact", accepts_text=False)
    table.wait(20 * MINUTE, step=30)
    assert table.task("t2").assignee == "bob"


def test_a_pm_gets_no_strike_for_a_task_that_no_free_worker_can_take_and_the_human_is_told():
    table = Table({"pm": {"role": "pm"}, **ANN, "bob": {}})
    table.habits["pm"] = "Noted."
    table.assign()
    table.must(command.SetGoal("Ship it"))
    asks(table)
    table.wait(11 * MINUTE, step=30)
    table.must(command.Kill("ann", force=True))
    table.must(command.AnswerTask("t1", "Euros"))
    table.wait(20 * MINUTE, step=30)
    assert (table.status(), table.logged("strike")) == ("pending", [])
    assert table.state.attention["silence:main"].command == "orcui assign t1 NAME", table.story()
