"""Lifting a pause, and giving a busy worker a task for now or for later."""

import pytest

from orcui.model import command
from tests.rules.table import PAIR, SOLO, Table


def held_three_ways():
    table = Table(PAIR, budget={"tokens": 10})
    table.state.meta.budget_spent = 10
    table.must(command.Pause("ann"))
    table.must(command.Pause())
    return table


def holds(table):
    return table.state.meta.paused, table.agent("ann").paused, bool(table.state.meta.over_budget)


def test_lifting_the_projects_pause_lifts_nothing_else_and_says_what_still_holds():
    table = held_three_ways()
    said = table.must(command.Unpause()).text
    assert holds(table) == (False, True, True)
    assert "Still paused: ann" in said and "still held: the budget" in said


def test_the_budget_is_waived_only_when_that_is_asked():
    table = held_three_ways()
    assert "Lifted: the budget" in table.must(command.Unpause(waive=True)).text
    assert holds(table) == (False, True, False)


def test_resume_lifts_everything_and_names_each():
    table = held_three_ways()
    table.human_types("bob", "Hello")
    said = table.must(command.Resume()).text
    assert holds(table) == (False, False, False)
    assert all(each in said for each in ("the project's pause", "the pause of ann", "typed to bob", "10 tokens"))
    assert table.must(command.Resume()).text == "Resumed."


def test_a_task_for_a_busy_worker_waits_for_the_present_one():
    table = Table(SOLO)
    table.assign()
    table.assign("Next", priority="high")
    assert (table.status("t1"), table.status("t2")) == ("in_progress", "assigned")


@pytest.mark.parametrize("priority", ["low", "critical"])
def test_a_task_for_now_sets_any_other_aside_until_it_is_done(priority):
    table = Table(SOLO)
    table.assign(priority=priority)
    table.assign("Queued", priority=priority)
    table.assign("Urgent", now=True)
    table.wait(10)
    assert [table.status(id) for id in ("t1", "t2", "t3")] == ["blocked (preempted)", "assigned", "in_progress"]
    table.finishes("ann")
    assert (table.status("t1"), table.task("t3").priority) == ("in_progress", "medium")


def test_the_latest_task_for_now_comes_first():
    table = Table(SOLO)
    for text in ("First", "Second"):
        table.assign(text, now=True)
        table.wait(10)
    assert (table.status("t1"), table.status("t2")) == ("blocked (preempted)", "in_progress")


def test_a_task_for_now_needs_a_name():
    table = Table(SOLO)
    assert (table.do(command.Assign("Urgent", now=True)).ok, table.tasks) == (False, {})
