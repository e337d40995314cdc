import pytest

from orcui.model import command, effect, work
from orcui.model.receipt import Doubt
from orcui.model.task import ListItem
from tests.rules.table import Table, check_run

TREES = {name: {"worktree": True} for name in ("ann", "bob")}


def finish(table, id):
    table.claims(table.task(id).assignee)
    table.verify(check_run())
    assert table.status(id) == "done"


def remove(table, *ids, **more):
    table.answer(work.RemoveTask, work.Removal(dict.fromkeys(ids, "change"), **more))
    return table.replies[table.last_request]


@pytest.fixture
def table():
    table = Table(TREES, check="pytest")
    table.must(command.ImportTasks("/shop/TASKS.md", (ListItem("cart", "Fix the cart"),), sync=True))
    finish(table, "t1")
    table.hold(work.RemoveTask)
    return table


def test_it_returns_to_its_worker_with_its_work_and_the_reason_and_its_tick_is_taken_back(table):
    table.must(command.KeepTasks(("t1",)))
    assert not table.must(command.RejectTask("t1", "Cents, not floats.")).final and table.status() == "done"
    assert "On the rest" in remove(table, "t1", rest="On the rest…").text
    assert (table.status(), table.task().receipt, table.team.closed["done"]) == ("in_progress", None, 0)
    assert "rejected" in (text := table.last("ann")) and "Cents, not floats." in text and "begun earlier" in text
    assert table.ran(work.OpenTask)[-1].update and table.ran(work.OpenTask)[-1].work.branch == "orcui-task/t1"
    finish(table, "t1")
    assert [each.done for each in table.ran(effect.Tick)] == [True, False, True] and not table.task().kept


def test_a_pause_holds_it_and_cancelling_then_drops_it(table):
    table.must(command.Pause())
    table.must(command.RejectTask("t1", "No."))
    remove(table, "t1")
    assert table.status() == "pending"
    table.must(command.CancelTask("t1"))
    assert table.status() == "cancelled" and not table.do(command.RejectTask("t1", "No.")).ok


def test_those_that_need_it_wait_for_it_again_whether_done_or_under_way(table):
    finish(table, table.add("Builds on it unasked"))
    table.add("Ship it", after=("t2",))
    worker = table.task("t3").assignee
    table.must(command.RejectTask("t1", "No."))
    assert remove(table, "t1", "t2").data["along"] == "t2 t3"
    table.says(worker, "Stopped.")
    assert [table.status(id) for id in ("t2", "t3")] == ["pending", "pending"] and table.ran(work.SaveTask)
    assert any("t1, which was rejected" in text for text in table.told(worker))
    finish(table, "t1")
    assert "t2 builds on t1" in table.last(table.task("t2").assignee) and table.status("t3") == "pending"


def test_one_that_had_landed_a_moment_before_is_not_called_done(table):
    table.hold(work.LandTasks)
    table.claims(table.task(table.add("Next")).assignee)
    table.verify(check_run())
    table.must(command.RejectTask("t1", "No."))
    remove(table, "t1", "t2")
    assert table.status("t2") == "pending" and not table.waiting(work.LandTasks)


def test_nothing_lands_or_is_merged_or_kept_meanwhile(table):
    table.must(command.RejectTask("t1", "No."))
    table.claims(table.task(table.add("Next")).assignee)
    table.verify(check_run())
    for given in (command.Merge(), command.KeepTasks(("t1",)), command.RejectTask("t1", "Again.")):
        assert "being rejected" in table.do(given).text
    assert table.status("t2") == "checking"
    remove(table, "t1")
    assert table.status("t2") == "done"


@pytest.mark.parametrize("result", [work.Removal(unconfirmed=("t7",)), effect.Failed("It is checked out.")])
def test_it_stays_done_if_others_were_not_agreed_to_or_the_branch_cannot_move(table, result):
    table.must(command.RejectTask("t1", "No.", along=()))
    table.answer(work.RemoveTask, result)
    assert not table.replies[table.last_request].ok and table.task().verified and not table.task().amendments


def test_a_delivered_task_gets_a_follow_up_and_keeps_its_tick(table):
    table.must(command.RejectTask("t1", "Cents, not floats."))
    assert remove(table).data == {"follow_up": "t2"} and table.task().phase.follow_up == "t2"
    assert table.task("t2").title == "Follow up on t1: Fix the cart" and "Cents" in table.last(
        table.task("t2").assignee
    )
    assert [each.done for each in table.ran(effect.Tick)] == [True]


def test_so_does_one_done_in_place_even_in_a_team_with_a_pm():
    table = Table(check="pytest")
    table.assign()
    finish(table, "t1")
    assert "done in place" in table.must(command.RejectTask("t1", "No.")).text
    assert (table.status("t1"), table.status("t2"), table.ran(work.RemoveTask)) == ("done", "in_progress", [])


def test_the_very_change_that_was_rejected_does_not_land_again_unless_the_human_accepts_it(table):
    table.must(command.RejectTask("t1", "No."))
    remove(table, "t1")
    table.answers[work.Propose] = lambda it: table.candidate(it, as_rejected=it.rejected == "change")
    table.claims("ann")
    assert "the very one that was rejected" in table.last("ann") and not table.rungs()
    table.claims("ann")
    assert table.task().reason == "doubted"
    table.must(command.AcceptTask("t1"))
    assert table.task().result == "accepted"


def test_doubted_work_goes_back_with_the_reason():
    table = Table(TREES, check="pytest")
    table.assign()
    table.claims("ann")
    table.verify(check_run(), doubts=(Doubt("stub", "cart.py", "a stub"),))
    table.verdict("NEEDS HUMAN")
    table.must(command.RejectTask("t1", "Write the real thing."))
    assert table.status() == "in_progress" and "Write the real thing." in table.last("ann")


def test_an_unchanged_task_needs_no_git_and_keeping_it_can_be_undone():
    table = Table(TREES, check="pytest")
    table.answers[work.Propose] = lambda it: table.candidate(it, files=())
    table.must(command.ImportTasks("/shop/TASKS.md", (ListItem("cart", "Fix the cart"),), sync=True))
    table.claims("ann")
    table.claims("ann")
    table.must(command.KeepTasks(("t1",)))
    table.must(command.KeepTasks(("t1",), undo=True))
    table.must(command.RejectTask("t1", "It does need a change."))
    assert [each.done for each in table.ran(effect.Tick)] == [True, False]
    assert table.status() == "in_progress" and not table.ran(work.RemoveTask)


def test_a_long_reason_reaches_the_worker_whole(table):
    table.must(command.RejectTask("t1", "Cents, and " * 700 + "never floats."))
    remove(table, "t1")
    assert "never floats." in table.last("ann")
