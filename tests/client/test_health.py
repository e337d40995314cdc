"""Each thing that is not all clear, in a whole snapshot and in a summary of it."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from orcui.cli.overview import _one_line, _status_lines
from orcui.client.health import health
from orcui.client.summary import SummaryReader
from orcui.model import command
from orcui.model.state import Snapshot
from tests.rules.table import GIVES_UP, MINUTE, PAIR, SOLO, TEAM, Table


def snapshot(table, **facts):
    table.state.pulse.time = table.time
    return replace(Snapshot(table.state, table.time, running=True), **facts)


def answer(table, **facts):
    """Which every way of asking must agree on."""
    now = snapshot(table, **facts)
    whole = health(now)
    assert health(SummaryReader(SimpleNamespace(snapshot=lambda: now)).snapshot()) == whole
    assert _one_line(now).startswith("orcui: " + ", ".join(whole.phrases))
    assert f"Now: {whole.text}." in "\n".join(_status_lines(now))
    return whole.level, whole.phrases


def test_a_team_at_rest_or_at_work_is_all_clear():
    table = Table()
    assert answer(table) == ("clear", [])
    table.assign()
    table.assign("Next")
    assert health(snapshot(table)).text == "all clear"


def test_a_pm_at_strike_2():
    table = Table()
    table.habits["pm"] = "I am thinking about the cart, and about much else."
    table.add()
    while table.team.strikes.level < 2:
        table.wait(MINUTE)
    assert answer(table) == ("warning", ["pm at strike 2"])
    table.assign("t1", by="pm")
    assert answer(table) == ("clear", [])


def test_a_worker_on_the_ladder_until_its_task_is_done():
    table = Table(SOLO)
    table.add()
    for _ in range(2):
        table.says("ann", GIVES_UP)
        table.review()
    assert answer(table) == ("warning", ["ann at rung 2"])
    table.finishes("ann")
    assert answer(table) == ("clear", [])


def test_an_agent_with_no_task_is_on_the_ladder_while_it_works_on_the_push():
    table = Table(SOLO)
    table.must(command.Send("ann", "Fix the cart"))
    table.says("ann", GIVES_UP)
    table.review()
    assert answer(table) == ("warning", ["ann at rung 1"])
    table.says("ann", "The cart is fixed, and all tests pass.")
    assert answer(table) == ("clear", [])


def test_a_paused_worker_counts_once_there_is_work_for_it():
    table = Table(SOLO, workers={"overflow": 0})
    table.must(command.Pause("ann"))
    assert answer(table) == ("clear", [])
    table.add()
    assert answer(table) == ("held", ["ann paused while work waits"])


def test_a_limited_worker_holds_its_task():
    table = Table(SOLO)
    table.add()
    table.fails("ann", "limited", resets_at=table.time + 5 * MINUTE)
    assert answer(table) == ("held", ["ann limited while work waits"])


def test_ready_work_with_every_worker_killed():
    table = Table(PAIR, workers={"overflow": 0})
    table.must(command.Kill("ann", force=True))
    table.add()
    table.add("Next")
    assert answer(table) == ("clear", [])
    table.must(command.Kill("bob", force=True))
    assert answer(table) == ("held", ["ann stopped while work waits", "bob stopped while work waits"])


def test_many_of_a_kind_are_counted():
    table = Table({**TEAM, "cy": {}})
    table.add()
    for name in ("ann", "bob", "cy"):
        table.must(command.Pause(name))
    assert answer(table) == ("held", ["3 agents hold up work"])


def test_a_note_that_is_an_open_question_counts_once_and_stays_until_it_is_read():
    table = Table(SOLO)
    table.add()
    table.must(command.Send("human", "Prices are in cents"), by="ann")
    assert answer(table) == ("needs you", ["1 needs you"])
    table.finishes("ann")
    assert answer(table) == ("held", ["1 unread note"])
    table.must(command.ReadNotes())
    assert answer(table) == ("clear", [])


def test_the_worst_comes_first():
    table = Table({"ann": {"worktree": True}}, budget={"tokens": 10})
    table.add()
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.says("ann", "Which currency?")
    table.wait(11 * MINUTE)
    table.state.meta.budget_spent = 10
    table.must(command.Pause())
    assert answer(table, suspended=True) == (
        "down",
        ["engine suspended", "2 need you", "paused", "budget spent", "1 parked"],
    )


@pytest.mark.parametrize(
    ("signed_off", "facts", "phrase"),
    [
        (True, {"running": False}, "not running"),
        (False, {"running": False}, "not running (the engine died)"),
        (False, {"time": Table(start=False).time + 30}, "engine silent for 30s"),
    ],
)
def test_an_engine_that_is_not_at_work(signed_off, facts, phrase):
    table = Table()
    table.state.pulse.supervising = not signed_off
    assert answer(table, **facts) == ("down", [phrase])


def test_several_projects_give_one_answer():
    tables = [Table(SOLO), Table(SOLO), Table(SOLO)]
    for table in tables[1:]:
        table.must(command.Send("human", "Which currency?"), by="ann")
        table.must(command.Pause())
    assert health(*map(snapshot, tables)).phrases == ["2 need you", "paused"]
