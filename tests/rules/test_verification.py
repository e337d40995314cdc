import pytest

from orcui.model import command, effect, work
from orcui.model.receipt import Doubt
from tests.rules.table import GIVES_UP, HOUR, MINUTE, PAIR, SOLO, TEAM, Table, check_run

TOTAL, TAX = "tests/test_cart.py::test_total", "tests/test_tax.py::test_vat"
TREES = {"ann": {"worktree": True}, "bob": {"worktree": True}}
SKIP = Doubt("skipped test", "tests/test_cart.py", "@pytest.mark.skip")


def claimed(text="Fix the cart", agents=SOLO, **settings):
    table = Table(agents, **{"check": "pytest", **settings})
    table.assign(text)
    table.claims("ann")
    return table


def test_the_check_waits_for_the_end_of_the_turn_and_then_the_pm_is_told():
    table = Table(TEAM, check="pytest")
    table.assign()
    table.must(command.FinishTask(None, "totals add up"), by="ann")
    table.wait(MINUTE)
    assert (table.status(), table.waiting(work.Examine)) == ("checking", [])
    table.says("ann", "All done.")
    assert table.verify(check_run()).work.folder == "/shop"
    assert (table.status(), table.task().verified) == ("done", True)
    assert "ann has finished t1 (done; check passed): totals add up" in table.last("pm")


@pytest.mark.parametrize(
    ("of_task", "of_agent", "used"),
    [("make a", "make b", "make a"), (None, "make b", "make b"), (None, None, "make c")],
)
def test_the_check_is_the_tasks_then_the_agents_then_the_projects(of_task, of_agent, used):
    table = Table({"ann": {"check": of_agent}}, check="make c")
    table.add(check=of_task)
    table.claims("ann")
    assert table.verify(check_run()).check.command == used


def test_with_no_check_a_done_task_is_unverified():
    table = claimed(check=None)
    table.verify()
    assert (table.status(), table.task().verified) == ("done", False)


def test_a_report_on_another_task_closes_nothing():
    table = Table(SOLO)
    table.assign()
    table.add("Other")
    table.says("ann", "[DONE] t2: it works")
    assert (table.status("t1"), table.status("t2"), table.waiting(work.Examine)) == ("in_progress", "pending", [])


@pytest.mark.parametrize(("settings", "at_once"), [({}, 1), ({"parallel": 2}, 2)])
def test_checks_run_one_at_a_time_by_default(settings, at_once):
    table = claimed(agents=TREES, checks=settings)
    table.assign("Other", "bob")
    table.claims("bob")
    assert len(table.waiting(work.Examine)) == at_once
    table.verify(check_run())
    table.verify(check_run())
    assert (table.status("t1"), table.status("t2")) == ("done", "done")


@pytest.mark.parametrize(
    ("run", "shown"), [(check_run([TOTAL]), f"E {TOTAL}"), (check_run(outcome="timeout"), "timed out")]
)
def test_a_failure_goes_back_with_its_lines_and_is_a_rung(run, shown):
    table = claimed()
    table.verify(run)
    assert shown in table.review()
    assert shown in table.last("ann")
    assert (table.status(), table.rungs()) == ("in_progress", [(1, "check")])


def test_more_passing_tests_than_ever_before_cost_no_rung():
    table = claimed("Make all the tests pass", checks={"require_green": True})
    failing = [f"test_{number}" for number in range(183)]
    for passed, rungs in ((116, 0), (150, 0), (120, 1), (150, 2), (151, 2)):
        table.verify(check_run(failing[passed:], passed), before=check_run(failing[4:], 4))
        if table.waiting(effect.Review):
            table.review()
        assert len(table.rungs()) == rungs
        table.claims("ann")
    assert "(151/183)" in table.last("ann")


def test_an_old_failure_does_not_hold_a_task_back_and_stays_on_show():
    table = claimed()
    table.verify(check_run([TAX], 9), before=check_run([TAX], 8))
    assert TAX in table.verdict().prompt
    assert (table.task().result, table.task().verified, table.rungs()) == ("old-failures", False, [])
    assert "still fails" in table.logged("finished")[0].text
    assert table.attention == ["red:main"]
    table.add("Fix test_vat")
    table.finishes("ann")
    assert (table.attention, "is finished" in table.logged("finished")[1].text) == ([], True)


@pytest.mark.parametrize(
    ("text", "checks", "owed"),
    [
        ("Fix test_vat", {}, True),
        ("Get tests/test_tax.py green", {}, True),
        ("Fix the rates", {"require_green": True}, True),
        ("Retry on all network failures", {}, False),
        ("Make every test pass", {}, False),
    ],
)
def test_a_task_owes_the_old_failures_that_it_names_and_the_reviewer_decides_on_the_rest(text, checks, owed):
    table = claimed(text, checks=checks)
    table.verify(check_run([TAX], 8), before=check_run([TAX], 8))
    assert (len(table.waiting(effect.Review)), len(table.waiting(work.AskVerdict))) == (owed, not owed)


def test_fixing_the_named_test_is_enough_in_a_red_suite_and_is_never_called_verified():
    table = claimed("Fix test_total")
    table.verify(check_run([TAX], 9), before=check_run([TOTAL, TAX], 8))
    table.verdict()
    assert (table.task().result, table.task().verified) == ("old-failures", False)


def test_a_new_failure_beside_old_ones_holds_the_task_back():
    table = claimed()
    table.verify(check_run([TOTAL, TAX], 7), before=check_run([TAX], 8))
    table.review()
    assert table.task().ladder.rungs[0].subject == "test_total"


@pytest.mark.parametrize("agents", [SOLO, TREES])
def test_an_upheld_doubt_is_a_rung_though_the_check_passes_and_the_human_can_accept(agents):
    table = claimed(agents=agents)
    table.verify(check_run(), doubts=(SKIP,))
    table.verdict("CHANGES", "Take the skip out.")
    assert "Take the skip out." in table.last("ann")
    assert "skipped test in tests/test_cart.py" in table.last("ann")
    assert (table.status(), table.rungs()) == ("in_progress", [(1, "audit")])
    table.says("ann", "That skip is needed on this platform.")
    table.must(command.AcceptTask("t1"))
    table.says("ann", "I see.")
    assert (table.status(), table.task().verified) == ("done", False)
    assert len(table.ran(work.LandTasks)) == (agents is TREES)


def test_a_check_that_cannot_run_is_attention_and_no_rung_and_runs_again_after_a_reload():
    table = claimed()
    table.verify(check_run(outcome="unrunnable"))
    table.wait(HOUR)
    assert (table.attention, table.rungs(), len(table.told("ann"))) == (["trouble:t1"], [], 1)
    table.must(command.Configure(table.state.config))
    table.verify(check_run())
    assert (table.status(), table.attention) == ("done", [])


def test_a_failure_in_a_shared_folder_is_no_rung_until_the_worker_is_alone_there():
    table = Table(PAIR, check="pytest")
    table.assign()
    table.assign("Other", "bob")
    table.finishes("bob")
    table.claims("ann")
    table.verify(check_run([TOTAL]))
    assert "Another task was active" in table.last("ann")
    assert table.waiting(effect.Review) == []
    table.claims("ann")
    table.verify(check_run([TOTAL]))
    table.review()
    assert table.rungs() == [(1, "check")]


def test_three_tasks_blocked_in_a_row_pause_the_team_until_it_is_resumed():
    table = Table(SOLO)
    for number in range(4):
        table.add(f"Task {number}")
    for _ in range(3):
        table.gives_up_for_good("ann")
    table.wait(HOUR)
    assert (table.status("t4"), table.attention.count("spin:main"), len(table.logged("spin"))) == ("pending", 1, 1)
    table.must(command.Resume())
    assert table.status("t4") == "in_progress"
    assert "spin:main" not in table.attention


def test_a_done_task_between_blocked_ones_is_no_spin():
    table = Table(SOLO)
    for number in range(5):
        table.add(f"Task {number}")
    for outcome in (table.gives_up_for_good, table.gives_up_for_good, table.finishes, table.gives_up_for_good):
        outcome("ann")
    assert table.status("t5") == "in_progress"


@pytest.mark.parametrize("files_change", [False, True])
def test_five_cleared_clocks_with_nothing_changed_pause_the_team(files_change):
    table = Table(strikes={"hand_out": False})
    table.answers[effect.Survey] = lambda it: str(table.time * files_change)
    table.answers[effect.FindActivity] = lambda it: True
    table.add()
    for _ in range(5):
        assert table.attention == []
        table.wait(3 * MINUTE, step=MINUTE)
        table.must(command.Send("ann", "Have a look around"), by="pm")
        table.says("ann", "I had a look.")
    assert table.attention == ([] if files_change else ["spin:main"])


def test_a_worker_with_no_worktree_has_nothing_committed_for_it():
    table = claimed()
    table.verify(check_run())
    table.assign("Other")
    table.gives_up_for_good("ann")
    assert [it.in_worktree for it in table.ran(work.OpenTask)] == [False, False]
    assert table.ran(work.LandTasks | work.SaveTask) == []


LEAVINGS = {
    "blocked": lambda table: table.gives_up_for_good("ann"),
    "cancelled": lambda table: table.must(command.CancelTask("t1")),
    "preempted": lambda table: table.must(command.EditTask("t2", priority="critical")),
}


@pytest.mark.parametrize("how", LEAVINGS)
def test_a_task_that_is_left_is_saved_on_its_branch_before_the_next_begins(how):
    table = Table({"ann": {"worktree": True}})
    table.assign()
    table.assign("Other")
    LEAVINGS[how](table)
    if how != "blocked":
        assert table.ran(work.SaveTask) == []  # it may still be writing
        table.says("ann", GIVES_UP)
    moves = [(type(it), it.work.task) for it in table.ran(work.OpenTask | work.SaveTask)]
    assert moves[1:] == [(work.SaveTask, "t1"), (work.OpenTask, "t2")]
    assert (table.status("t2"), table.rungs("t2")) == ("in_progress", [])


def test_a_folder_that_cannot_be_made_ready_is_attention_and_its_remedy_tries_again():
    table = Table(TREES)
    table.hold(work.OpenTask)
    table.do(command.Assign("Fix the cart", "ann"))
    table.answer(work.OpenTask, effect.Failed("index.lock exists"))
    assert (table.state.attention["trouble:t1"].command, table.told("ann")) == ("orcui reload", [])
    table.release(work.OpenTask)
    table.must(command.Configure(table.state.config))
    assert (table.status(), table.attention) == ("in_progress", [])


@pytest.mark.parametrize(("agents", "red"), [(SOLO, [TOTAL]), (TREES, [])])
def test_a_blocked_tasks_failure_makes_the_team_red_only_if_its_edits_are_in_place(agents, red):
    table = claimed(agents=agents)
    table.verify(check_run([TOTAL]))
    table.review("NEEDS HUMAN")
    assert table.team.red == red
    table.must(command.AcceptTask("t1"))
    assert table.attention == ["red:main"] * len(red)


def test_a_report_counts_though_a_hook_of_the_users_made_the_worker_say_more():
    table = Table()
    table.assign()
    table.says("ann", "I have also updated the changelog.", earlier=("[DONE] t1: the cart adds up",))
    assert table.status() == "checking" and table.task().summary == "the cart adds up"
