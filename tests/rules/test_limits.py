import pytest

from orcui.model import command, effect
from tests.rules.table import HOUR, MINUTE, SOLO, TEAM, Table

DAY = 24 * HOUR


def at_work(agents=SOLO):
    table = Table(agents)
    table.assign()
    return table


def wakes(table):
    return [event.time for event in table.logged("wake")]


def test_a_limit_is_waited_out_with_no_strike_rung_or_restart_and_each_agent_is_woken_once_apart():
    table = at_work(TEAM)
    table.add("Next")
    reset = table.time + 3 * HOUR
    for name in TEAM:
        table.fails(name, "limited", resets_at=reset)
    table.wait(3 * HOUR)
    assert (len(table.ran(effect.Deliver)), table.ran(effect.Stop | effect.Review), table.attention) == (2, [], [])
    table.wait(MINUTE, step=1)
    assert [time - reset for time in wakes(table)] == [15, 20, 25]
    assert "Continue where you left off" in table.last("ann") and "t1" in table.last("ann")


def test_a_limit_that_resets_while_the_machine_sleeps_is_over_on_waking():
    table = at_work()
    table.fails("ann", "limited", resets_at=table.time + HOUR)
    table.sleep(2 * HOUR)
    assert len(wakes(table)) == 1


def test_a_cli_that_resumes_by_itself_is_not_told_and_is_reported_if_it_does_not():
    table = at_work()
    table.fails("ann", "limited", resets_at=table.time + HOUR, resumes_itself=True)
    table.wait(HOUR + MINUTE)
    assert table.attention == []
    table.wait(HOUR)
    assert (wakes(table), table.attention) == ([], ["limited:ann"])


def test_a_limit_that_outlasts_its_reset_gets_a_short_back_off_and_not_a_day():
    table = at_work()
    reset = table.time + HOUR
    table.fails("ann", "limited", resets_at=reset)
    table.wait(HOUR + 15)
    table.fails("ann", "limited", resets_at=reset + DAY)
    table.wait(2 * MINUTE)
    assert len(wakes(table)) == 2


def test_a_message_waits_out_the_limit_and_follows_the_wake_up():
    table = at_work()
    table.fails("ann", "limited", resets_at=table.time + HOUR)
    assert "usage limit" in table.must(command.Send("ann", "Also fix tax")).text
    table.wait(HOUR + MINUTE, step=MINUTE)
    assert sum("Also fix tax" in text for text in table.told("ann")) == 1
    assert table.logged("attention") == []


@pytest.mark.parametrize(
    ("state", "fault"), [("limited", None), ("limited", "credit"), ("error", "login"), ("error", "rejected")]
)
def test_what_waiting_will_not_end_goes_to_attention_and_is_not_retried(state, fault):
    table = at_work()
    table.fails("ann", state, fault=fault, notice="Out of luck")
    table.wait(HOUR)
    assert "Out of luck" in table.state.attention[f"{state}:ann"].text
    assert (len(table.told("ann")), len(table.attention)) == (1, 1)
    table.must(command.Send("ann", "Try now"))
    assert table.attention == []


def test_a_passing_error_is_retried_with_back_off_up_to_a_limit():
    table = at_work()
    began = table.time
    table.fails("ann", "error", fault="passing")
    for _ in range(240):
        table.tick(15)
        if table.agent("ann").state == "busy":
            table.fails("ann", "error", fault="passing")
    assert [time - began for time in wakes(table)] == [30, 90, 210, 450, 930]
    assert (table.attention, table.rungs()) == (["error:ann"], [])


def test_a_finished_turn_begins_the_back_off_again():
    table = at_work()
    for _ in range(7):
        table.fails("ann", "error", fault="passing")
        table.wait(30, step=15)
        table.says("ann", "The suite is running.", background=True)
    assert (len(wakes(table)), table.attention) == (7, [])


def test_a_worker_that_wraps_up_before_a_limit_is_not_pushed():
    table = at_work()
    table.says("ann", "I am close to my usage limit, so I'm leaving the rest for later.", notice="Approaching limit")
    table.wait(MINUTE)
    assert (table.waiting(effect.Review), len(table.told("ann"))) == ([], 1)
