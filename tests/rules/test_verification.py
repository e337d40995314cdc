import pytest

from orcui.model import command, effect
from orcui.model.checks import Finding
from tests.rules.table import GIVES_UP, HOUR, MINUTE, PAIR, SOLO, TEAM, Table, check_run

TOTAL, TAX = "tests/test_cart.py::test_total", "tests/test_tax.py::test_vat"
TREES = {"ann": {"worktree": True}, "bob": {"worktree": True}}
SKIP = Finding("skipped test", "tests/test_cart.py", "@pytest.mark.skip")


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
    assert (table.status(), table.waiting(effect.Verify)) == ("checking", [])
    table.says("ann", "All done.")
    assert table.verify(check_run()).folder == "/shop"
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
    assert table.verify(check_run()).check == used


def test_with_no_check_a_done_task_is_unverified():
    table = claimed(check=None)
    table.verify()
    assert (table.status(), table.task().verified) == ("done", False)


def test_a_report_on_another_task_closes_nothing():
    table = Table(SOLO)
    table.assign()
    table.add("Other")
    table.says("ann", "[DONE] t2: it works")
    assert (table.status("t1"), table.status("t2"), table.waiting(effect.Verify)) == ("in_progress", "pending", [])


@pytest.mark.parametrize(("settings", "at_once"), [({}, 1), ({"parallel": 2}, 2)])
def test_checks_run_one_at_a_time_by_default(settings, at_once):
    table = claimed(agents=TREES, checks=settings)
    table.assign("Other", "bob")
    table.claims("bob")
    assert len(table.waiting(effect.Verify)) == at_once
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
    table = claimed("Make all the tests pass")
    failing = [f"test_{number}" for number in range(183)]
    for passed, rungs in ((116, 0), (150, 0), (120, 1), (150, 2), (151, 2)):
        table.verify(check_run(failing[passed:], passed), baseline=check_run(failing[4:], 4))
        if table.waiting(effect.Review):
            table.review()
        assert len(table.rungs()) == rungs
        table.claims("ann")
    assert "(151/183)" in table.last("ann")


def test_an_old_failure_does_not_hold_a_task_back_and_stays_on_show():
    table = claimed()
    table.verify(check_run([TAX], 9), baseline=check_run([TAX], 8))
    assert TAX in table.review("NOT STUCK")
    assert (table.status(), table.rungs(), table.task().old_failures) == ("done", [], [TAX])
    assert "still fails" in table.logged("finished")[0].text
    assert table.attention == ["red:main"]
    table.add("Fix test_vat")
    table.finishes("ann")
    assert (table.attention, "is finished" in table.logged("finished")[1].text) == ([], True)


@pytest.mark.parametrize(
    ("text", "advice", "changed"),
    [
        ("Fix test_vat", "Look closer.", ("cart.py",)),
        ("Get tests/test_tax.py green", "Look closer.", ("cart.py",)),
        ("Make every test pass", "Look closer.", ("cart.py",)),
        ("Fix the rates", "test_vat is what this task is about.", ("cart.py",)),
        ("Fix the rates", "Look closer.", ()),
    ],
)
def test_an_old_failure_holds_back_the_task_that_is_meant_to_fix_it(text, advice, changed):
    table = claimed(text)
    table.verify(check_run([TAX], 8), baseline=check_run([TAX], 8), changed=changed)
    table.review(advice)
    assert (table.status(), len(table.rungs())) == ("in_progress", 1)


def test_fixing_the_named_test_is_enough_in_a_red_suite_and_needs_no_reviewer():
    table = claimed("Fix test_total")
    table.verify(check_run([TAX], 9), baseline=check_run([TOTAL, TAX], 8))
    assert (table.status(), table.ran(effect.Review)) == ("done", [])


def test_a_new_failure_beside_old_ones_holds_the_task_back():
    table = claimed()
    table.verify(check_run([TOTAL, TAX], 7), baseline=check_run([TAX], 8))
    table.review()
    assert table.task().ladder.rungs[0].subject == "test_total"


@pytest.mark.parametrize("agents", [SOLO, TREES])
def test_a_finding_is_a_rung_though_the_check_passes_and_the_human_can_accept(agents):
    table = claimed(agents=agents)
    table.verify(check_run(), findings=(SKIP,))
    table.review()
    assert "skipped test in tests/test_cart.py" in table.last("ann")
    assert (table.status(), table.rungs()) == ("in_progress", [(1, "audit")])
    table.says("ann", "That skip is needed on this platform.")
    table.must(command.AcceptTask("t1"))
    table.says("ann", "I see.")
    assert (table.status(), table.task().verified) == ("done", False)
    assert len(table.ran(effect.Land)) == (agents is TREES)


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
    table = Table()
    table.answers[effect.Survey] = lambda it: str(table.time * files_change)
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
    assert [it.branch for it in table.ran(effect.Prepare)] == [None, None]
    assert table.ran(effect.Integrate | effect.Land | effect.Shelve) == []


def test_a_task_is_done_when_the_merged_result_passes_and_its_dependants_wait_for_that():
    table = claimed(agents=TREES)
    table.add("Ship it", after=("t1",))
    table.answers[effect.Integrate] = lambda it: effect.Integration("tip", "commit", "merged")
    table.verify(check_run())
    assert (table.status("t1"), table.status("t2"), table.ran(effect.Land)) == ("checking", "pending", [])
    table.verify(check_run(), tree="merged")
    assert table.ran(effect.Land) == [effect.Land("/trees/ann", "t1", "orcui/main", "commit")]
    assert (table.status("t1"), table.status("t2"), table.ran(effect.Shelve)) == ("done", "in_progress", [])


def test_a_merged_result_that_fails_never_lands():
    table = claimed(agents=TREES)
    table.answers[effect.Integrate] = lambda it: effect.Integration("tip", "commit", "merged")
    table.verify(check_run())
    table.verify(check_run([TOTAL]), tree="merged")
    table.review()
    assert "merged with the team's latest work" in table.last("ann")
    assert (table.ran(effect.Land), table.task().merging) == ([], False)


def test_one_task_is_merged_at_a_time():
    table = claimed(agents=TREES)
    table.hold(effect.Land)
    table.assign("Other", "bob")
    table.claims("bob")
    table.verify(check_run())
    table.verify(check_run())
    assert [it.task for it in table.ran(effect.Integrate)] == ["t1"]
    table.release(effect.Land)
    assert [it.task for it in table.ran(effect.Land)] == ["t1", "t2"]


def test_a_team_branch_that_moved_meanwhile_is_merged_in_again():
    table = claimed(agents=TREES)
    table.hold(effect.Land)
    table.verify(check_run())
    table.answer(effect.Land, False)
    table.answer(effect.Land, True)
    assert (len(table.ran(effect.Integrate)), table.status()) == (2, "done")


def test_a_conflict_goes_back_to_the_worker_and_is_a_rung_only_when_it_keeps_coming_back():
    table = claimed(agents=TREES)
    table.answers[effect.Integrate] = lambda it: effect.Integration("tip", "commit", "tree", ("cart.py",))
    for _ in range(2):
        table.verify(check_run())
        assert "- cart.py" in table.last("ann")
        assert (table.status(), table.task().merging, table.rungs()) == ("in_progress", False, [])
        table.claims("ann")
    table.verify(check_run())
    table.review()
    assert table.rungs() == [(1, "conflict")]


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
        assert table.ran(effect.Shelve) == []  # it may still be writing
        table.says("ann", GIVES_UP)
    moves = [(type(it), it.branch) for it in table.ran(effect.Prepare | effect.Shelve)]
    assert moves[1:] == [(effect.Shelve, "orcui-task/t1"), (effect.Prepare, "orcui-task/t2")]
    assert (table.status("t2"), table.rungs("t2")) == ("in_progress", [])


def test_a_folder_that_cannot_be_made_ready_is_attention_and_its_remedy_tries_again():
    table = Table(TREES)
    table.hold(effect.Prepare)
    table.do(command.Assign("Fix the cart", "ann"))
    table.answer(effect.Prepare, effect.Failed("index.lock exists"))
    assert (table.state.attention["trouble:t1"].command, table.told("ann")) == ("orcui reload", [])
    table.release(effect.Prepare)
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
