"""What a PM is told, and the ways in which it cannot escape its strikes."""

import pytest

from orcui.model import command, effect
from orcui.model.task import ListItem
from tests.rules.table import HOUR, MINUTE, TEAM, Table, config


def test_it_is_told_at_once_of_added_tasks_and_of_a_list_in_one_message():
    table = Table()
    table.must(command.ImportTasks("/shop/TODO.md", tuple(ListItem(str(n), f"Part {n}") for n in range(5))))
    (told,) = table.told("pm")
    assert "t5: Part 4" in told and "orcui assign t1 ann" in told
    table.must(command.AddTask("Its own"), by="pm")
    table.assign("Already assigned")
    assert len(table.told("pm")) == 1


def test_it_is_reminded_of_idle_workers_beside_a_busy_one_with_no_strike_and_not_for_ever():
    table = Table(timing={"stall": 24 * HOUR}, strikes={"hand_out": False})
    table.habits["pm"] = "ok"
    table.assign()
    table.add("Ready")
    table.wait(3 * MINUTE)
    assert "orcui assign t2 bob" in table.last("pm") and "no strike" in table.last("pm")
    table.wait(8 * HOUR, step=3 * MINUTE)
    assert (len(table.logged("reminder")), table.logged("strike"), table.status("t2")) == (6, [], "pending")


@pytest.mark.parametrize("reply", ["Noted. Anything else you need from me?", "Should I use Stripe or Adyen?"])
def test_no_question_holds_the_clock_while_a_ready_task_has_an_idle_worker(reply):
    table = Table()
    table.habits["pm"] = reply
    table.add()
    table.wait(11 * MINUTE, step=10)
    assert table.agent("pm").generation == 2


def test_a_real_question_holds_the_clock_for_the_time_to_park():
    table = Table()
    table.must(command.SetGoal("Take payments"))
    table.says("pm", "Should I use Stripe or Adyen?")
    table.wait(12 * MINUTE, step=10)
    assert (table.logged("strike"), table.attention) == ([], ["question:pm"])
    table.wait(2 * MINUTE, step=10)
    assert len(table.logged("strike")) == 1


def test_asking_for_status_clears_nothing_so_it_is_replaced_and_the_team_is_paused_if_its_successor_spins_too():
    table = Table()
    table.add()
    answered = 0
    for _ in range(200):
        table.wait(10, step=10)
        if len(table.logged("strike")) > answered and table.team.strikes.level in (1, 2):
            answered = len(table.logged("strike"))
            table.must(command.Send("ann", "Status update please."), by="pm")
            table.says("ann", "I am idle.")
    assert (table.logged("cleared"), len(table.logged("replace")), table.attention) == ([], 1, ["spin:main"])
    assert len(table.ran(effect.FindActivity)) == 4


def test_changes_to_its_team_go_with_its_next_message():
    table = Table()
    table.assign()
    table.must(command.BlockTask("t1"))
    table.must(command.Kill("bob", force=True))
    table.must(command.Configure(config({**TEAM, "cat": {}})))
    told = len(table.told("pm"))
    table.must(command.UnblockTask("t1"))
    assert len(table.told("pm")) == told
    table.must(command.Send("pm", "How goes it?"))
    assert "Your workers are now: ann (worker), cat (worker)." in table.last("pm")
    assert "unblocked t1" in table.last("pm")


def test_the_ready_tasks_of_a_pm_that_has_failed_are_dispatched():
    table = Table()
    table.habits["pm"] = "ok"
    table.add()
    table.wait(55 * MINUTE, step=30)
    assert (table.agent("pm").state, table.status()) == ("failed", "in_progress")
