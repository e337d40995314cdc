"""A task that is edited, paused, accepted or loses its folder on the way."""

import pytest
from msgspec.structs import replace

from orcui.model import command, effect, work
from orcui.model.receipt import Receipt
from orcui.model.settings import Config
from orcui.model.task import ListItem
from tests.rules.table import SOLO, Table, check_run

TREES = {"ann": {"worktree": True}, "bob": {"worktree": True}}


def checking(agents=SOLO):
    table = Table(agents, check="true")
    table.assign()
    table.claims("ann")
    return table


def test_a_new_check_starts_the_checking_again():
    table = checking()
    (old,) = table.state.jobs
    table.must(command.EditTask("t1", check="pytest"))
    table.tick(outcomes=[effect.Outcome(old, work.Examined(Receipt(run=check_run())))])
    assert (table.status(), [each.check.command for each in table.waiting(work.Examine)]) == ("checking", ["pytest"])


def test_new_text_takes_a_task_out_of_checking_and_goes_to_its_worker():
    table = checking()
    table.must(command.EditTask("t1", "Fix the till too"))
    assert (table.status(), table.waiting(work.Examine)) == ("in_progress", [])
    assert "Fix the till too" in table.last("ann")
    table.finishes("ann")
    assert table.status() == "done"


def test_new_text_voids_a_report_that_is_still_to_be_judged():
    table = Table(SOLO)
    table.assign()
    table.must(command.BlockTask(text="no key"), "ann")
    table.must(command.EditTask("t1", "Fix the till, which needs no key"))
    assert table.task().claim is None and "needs no key" in table.last("ann")


def test_an_edit_that_changes_no_demand_leaves_the_check_running():
    table = checking()
    jobs = list(table.state.jobs)
    table.must(command.EditTask("t1", "Fix the cart", priority="high"))
    assert list(table.state.jobs) == jobs


def test_a_task_is_not_edited_while_it_lands():
    table = checking(TREES)
    table.hold(work.LandTasks)
    table.verify(check_run())
    assert "being merged" in table.do(command.EditTask("t1", check="pytest")).text
    assert table.task().check is None


def test_the_others_land_while_one_agent_is_paused_in_its_merge():
    table = checking(TREES)
    table.assign("Add tax", "bob")
    table.must(command.Pause("ann"))
    table.verify(check_run())
    assert table.task().merging
    table.finishes("bob")
    assert (table.status("t1"), table.status("t2")) == ("checking", "done")
    table.must(command.Resume("ann"))
    assert table.status("t1") == "done"


def test_progress_excuses_twelve_rounds_and_no_more():
    table = Table(SOLO, check="pytest")
    table.assign()
    table.task().best_passed = 0
    for passed in range(1, 14):
        assert table.waiting(effect.Review) == []
        table.claims("ann")
        table.verify(check_run(["test_total"], passed))
    table.review()
    assert table.rungs() == [(1, "check")]


def test_dependants_wait_until_accepted_work_is_brought_in():
    table = Table({"ann": {"worktree": True}})
    table.assign()
    table.must(command.BlockTask("t1"))
    table.says("ann", "Stopped.")
    table.must(command.AcceptTask("t1"))
    table.add("Use the cart", after=("t1",))
    table.add("Show the cart", after=("t1",))
    table.wait(60)
    (item,) = table.state.attention.values()
    assert (table.status("t2"), item.command) == ("pending", "git -C /shop cherry-pick squashed")
    table.answers[work.FindTask] = lambda it: work.Sought(True, "squashed")
    table.wait(20)
    assert (table.status("t2"), table.attention, "t1" in table.state.tasks) == ("in_progress", [], False)


@pytest.mark.parametrize("turn_ends", [True, False])
def test_accepting_a_task_that_is_not_yet_saved_waits_a_while_for_the_command(turn_ends):
    table = Table(TREES)
    table.assign()
    table.must(command.BlockTask("t1"))
    assert not table.must(command.AcceptTask("t1")).final
    if turn_ends:
        table.says("ann", "Stopped.")
    table.wait(31, step=1)
    reply = table.replies[table.last_request]
    assert reply.final and ("git cherry-pick squashed" in reply.text) == turn_ends


def test_a_worker_whose_worktree_is_deleted_gets_another_once_its_turn_is_over():
    table = Table(TREES)
    table.assign()
    table.panes["ann"].folder_gone = True
    table.wait(60)
    assert table.agent("ann").generation == 1
    table.says("ann", "[DONE] t1: I could not find my files")
    assert (table.agent("ann").generation, table.status(), len(table.ran(work.OpenTask))) == (2, "in_progress", 2)
    assert "Your folder was deleted" in table.last("ann") and "[TASK]" in table.last("ann")
    assert table.rungs() == []


def test_a_configuration_that_has_gone_is_refused_and_an_empty_one_is_not():
    table = Table(SOLO, check="pytest")
    refusal = table.do(command.Configure(Config()))
    assert not refusal.ok and "orcui.toml has gone" in refusal.text
    assert table.state.settings.check == "pytest"
    assert table.do(command.Configure(replace(Config(), exists=True))).ok


def test_closed_tasks_leave_the_state_and_still_count():
    table, items = Table(SOLO), (ListItem("a", "One"), ListItem("b", "Two"))
    table.must(command.ImportTasks("/shop/TODO.md", items))
    table.must(command.CancelTask("t2"))
    table.finishes("ann")
    table.tick()
    assert table.state.tasks == {}
    assert "Added 0 of 2" in table.must(command.ImportTasks("/shop/TODO.md", items)).text
    assert table.do(command.CancelTask("t1")).text == "t1 is already done."
    table.add("After a cancelled one", after=("t2",))
    table.add("After a done one", after=("t1",))
    assert (table.status("t3"), table.status("t4"), table.attention) == ("pending", "in_progress", ["orphan:t3"])
    assert sorted(table.state.tasks) == ["t2", "t3", "t4"]


def test_an_edit_does_not_reach_a_worker_before_the_task_that_a_pause_holds_back():
    table = Table({"ann": {}})
    table.hold(work.OpenTask)
    table.add()
    table.must(command.Pause("ann"))
    table.release(work.OpenTask)
    table.wait(1)
    table.must(command.EditTask("t1", "Fix the till"))
    table.wait(5)
    assert table.told("ann") == []
    table.must(command.Resume("ann"))
    table.wait(5)
    assert table.status() == "in_progress" and "Fix the till" in table.last("ann")
