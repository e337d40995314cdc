from msgspec.structs import replace

from orcui.model import command, effect, work
from orcui.model.receipt import Doubt
from tests.rules.table import Table, check_run

TREES = {name: {"worktree": True} for name in ("ann", "bob", "cat")}
SLOW = replace(check_run(), seconds=30)


def claimed(*names, **settings):
    """Each has a task of its own, and they report in this order."""
    table = Table(TREES, check="pytest", **settings)
    for name in sorted(names):
        table.assign(f"For {name}", name)
    for name in names:
        table.claims(name)
    table.hold(work.LandTasks)
    return table


def landings(table):
    return [[each.work.task for each in it.arrivals] for it in table.waiting(work.LandTasks)]


def test_a_task_is_done_when_it_has_landed_with_the_receipt_of_the_top_and_its_dependants_wait_for_that():
    table = claimed("ann")
    table.add("Ship it", after=("t1",))
    table.verify(check_run(), proven_by=("test_total",))
    assert (table.status("t1"), table.status("t2")) == ("checking", "pending")
    table.answer(work.LandTasks, work.Landing({"t1": replace(table.task().receipt, commit="top")}))
    assert (table.task().result, table.task().receipt.commit, table.status("t2")) == ("proven", "top", "in_progress")
    assert table.ran(work.SaveTask) == []


def test_the_oldest_report_is_checked_first():
    table = claimed("cat", "bob", "ann")
    table.release(work.LandTasks)
    assert [table.verify(check_run()).work.task for _ in range(3)] == ["t3", "t2", "t1"]


def test_those_that_wait_land_together_oldest_first():
    table = claimed("cat", "bob", "ann", checks={"parallel": 3})
    for _ in range(3):
        table.verify(check_run())
    assert landings(table) == [["t3"]]
    table.answer(work.LandTasks, work.Landing({"t3": table.task("t3").receipt}))
    assert landings(table) == [["t2", "t1"]]


def test_a_task_waits_a_little_for_those_that_are_being_checked_beside_it():
    table = claimed("ann", "bob", "cat", checks={"parallel": 3})
    table.verify(SLOW)
    table.verify(SLOW)
    assert landings(table) == []
    table.wait(10)
    assert landings(table) == [["t1", "t2"]]


def test_work_that_fails_on_the_teams_latest_goes_back_with_that_under_it():
    table = claimed("ann")
    table.verify(check_run())
    table.answer(work.LandTasks, work.Landing(failed={"t1": table.task().receipt}))
    assert table.verify(check_run(["test_total"])).work.base == "tip"
    table.review()
    assert "merged with the team's latest work" in table.last("ann")
    assert (table.status(), table.rungs(), landings(table)) == ("in_progress", [(1, "check")], [])


def test_a_task_that_a_landing_did_not_get_to_is_tried_again():
    table = claimed("ann")
    table.verify(check_run())
    table.answer(work.LandTasks, work.Landing())
    assert landings(table) == [["t1"]]


def test_a_conflict_goes_back_to_the_worker_and_is_a_rung_only_when_it_keeps_coming_back():
    table = claimed("ann")
    table.answers[work.UpdateTask] = lambda it: work.Updated("tip", ("cart.py",))
    for _ in range(3):
        assert table.rungs() == []
        table.verify(check_run())
        table.answer(work.LandTasks, work.Landing(conflicts={"t1": ("cart.py",)}))
        if not table.waiting(effect.Review):
            assert "- cart.py" in table.last("ann")
            table.claims("ann")
    table.review()
    assert table.rungs() == [(1, "conflict")]


def test_an_approval_stands_over_an_update_that_the_worker_has_no_hand_in():
    table, doubts = claimed("ann"), (Doubt("changed test", "test_cart.py", "test_total"),)
    table.verify(check_run(), doubts=doubts)
    table.verdict()
    table.answer(work.LandTasks, work.Landing(conflicts={"t1": ()}))
    table.verify(check_run(), doubts=doubts)
    assert (table.waiting(work.AskVerdict), landings(table)) == ([], [["t1"]])


def test_work_lands_though_its_worker_is_stopped_meanwhile():
    table = claimed("ann")
    table.verify(check_run())
    table.must(command.Kill("ann", force=True))
    table.release(work.LandTasks)
    assert table.task().result == "passed"


def test_what_holds_a_teams_branch_is_one_item_that_goes_once_it_is_mended():
    table, notice = claimed("ann"), work.Notice("branch", "t0 no longer applies.", ("git", "merge", "orcui/main"))
    table.answers[work.FollowUser] = lambda it: (notice,)
    table.verify(check_run())
    table.answer(work.LandTasks, work.Landing({"t1": table.task().receipt}, notices=(notice,)))
    table.wait(60)
    assert [item.command for item in table.state.attention.values()] == ["git merge orcui/main"]
    table.answers[work.FollowUser] = lambda it: (work.Notice("branch"),)
    table.wait(20)
    assert table.attention == []
