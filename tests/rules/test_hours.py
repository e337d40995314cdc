"""The ledger that the rules keep, as the report reads it."""

from types import SimpleNamespace

import pytest

from orcui.client.report import build_report
from orcui.client.timeline import lanes_of
from orcui.model import command
from orcui.model.state import Snapshot
from tests.rules.table import DIALOG, HOUR, MINUTE, PAIR, SOLO, TEAM, Table, check_run


def report_of(table, since=0):
    reader = SimpleNamespace(
        snapshot=lambda: Snapshot(table.state, table.time, running=True),
        events=lambda kinds, **_: [event for event in table.events if event.kind in kinds],
        tallies=lambda since: [tally for tally in table.tallies if tally.time >= since],
        closed_tasks=lambda since: list(table.closed.values()),
    )
    table.state.pulse.time = table.time
    return build_report(reader, since)


def minutes(table, name="ann", since=0):
    (row,) = (each for each in report_of(table, since).hours if each.name == name)
    return {use: spent for use, seconds in row.seconds.items() if (spent := round(seconds / MINUTE))}


def test_a_workers_night_is_told_apart_and_sums_to_its_length():
    table = Table(SOLO, check="pytest")
    began = table.time
    table.wait(3 * MINUTE)
    table.add()
    table.wait(5 * MINUTE)
    table.show("ann", "waiting", **DIALOG)
    table.wait(2 * MINUTE)
    table.show("ann", "limited", resets_at=table.time + 8 * MINUTE, resumes_itself=True)
    table.wait(7 * MINUTE)
    table.show("ann", "busy")
    table.claims("ann")
    table.wait(4 * MINUTE)
    table.verify(check_run())
    table.must(command.Pause())
    table.wait(6 * MINUTE + 7)
    table.sleep(HOUR)
    assert minutes(table) == {
        "idle": 3,
        "working": 5,
        "waiting": 2,
        "limited": 7,
        "checking": 4,
        "paused": 6,
        "stopped": 60,
    }
    assert sum(report_of(table).hours[0].seconds.values()) == pytest.approx(table.time - began)
    assert minutes(table, since=table.time - HOUR - 150) == {"paused": 2, "stopped": 60}


def test_work_that_a_pm_has_not_handed_out_is_ready_only_for_its_role_and_after_what_it_needs():
    table = Table(TEAM | {"bob": {"role": "docs"}})
    first = table.add(role="worker")
    table.add("Describe it", role="docs", after=(first,))
    table.wait(2 * MINUTE)
    assert (minutes(table), minutes(table, "bob")) == ({"idle_with_work": 2}, {"idle": 2})
    assert [each.name for each in report_of(table).hours] == ["ann", "bob"]


def test_the_wait_of_each_question_is_time_lost_until_it_is_answered():
    table = Table(PAIR, timing={"park": 0})
    for name in PAIR:
        table.assign(f"Price for {name}", name)
        table.must(command.Send("human", "Which currency?"), by=name)
        table.says(name, "I have asked.")
    table.wait(20 * MINUTE + 10)
    made = report_of(table)
    assert made.lost.questions == pytest.approx(40 * MINUTE + 20, abs=5)
    assert [(each.agent, each.task, each.parked) for each in made.questions] == [
        ("ann", "t1", False),
        ("bob", "t2", False),
    ]
    assert minutes(table) == {"waiting": 20}
    for name in PAIR:
        table.must(command.Send(name, "Euros"))
    table.wait(5 * MINUTE)
    assert (report_of(table).lost.questions, report_of(table).questions) == (made.lost.questions, [])


def test_a_quiet_worker_adds_one_row_a_minute():
    table = Table(SOLO)
    table.tallies.clear()
    table.wait(5 * MINUTE, step=5)
    assert [tally.what for tally in table.tallies] == ["time:idle:idle"] * 5


def test_a_question_is_still_counted_while_its_task_is_parked_and_its_worker_goes_on():
    table = Table({"ann": {"worktree": True}})
    table.add(), table.add("Next")
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(14 * MINUTE, step=10)
    made = report_of(table)
    assert [(each.parked, each.command) for each in made.questions] == [(True, "orcui task answer t1 TEXT")]
    assert ([each.waits_for for each in made.parked], made.blocked) == (["your answer"], [])
    assert (minutes(table), round(made.lost.questions / MINUTE)) == ({"waiting": 10, "working": 4}, 14)


def test_a_failover_to_a_standby_says_how_long_the_limit_had_to_run():
    table = Table({"ann": {"worktree": True}, "spare": {"kind": "codex", "standby": True}})
    table.add()
    table.wait(2 * MINUTE)
    table.fails("ann", "limited", resets_at=table.time + 3 * HOUR)
    table.wait(5 * MINUTE, step=5)
    (moved,) = report_of(table).failovers
    assert (moved.task, moved.source, moved.target) == ("t1", "ann", "spare")
    assert moved.saved == pytest.approx(3 * HOUR, abs=MINUTE)
    assert (minutes(table), minutes(table, "spare")) == ({"working": 2, "limited": 5}, {"stopped": 2, "working": 5})


def test_a_worker_with_nothing_but_a_parked_task_has_a_parked_lane_and_counts_as_idle():
    table = Table({"ann": {"worktree": True}})
    table.add()
    table.wait(2 * MINUTE)
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(30 * MINUTE, step=10)
    assert [each.use for each in lanes_of(table.tallies)["ann"]][-3:] == ["working", "waiting", "parked"]
    assert minutes(table)["idle"] == 20
