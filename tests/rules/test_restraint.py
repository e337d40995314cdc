"""When the rules keep their hands off: the human is there, a pause, a dry run, or nothing is supervising."""

import pytest

from orcui.model import command, effect, work
from orcui.model.observation import Heard
from tests.rules.table import GIVES_UP, HOUR, MINUTE, SOLO, TEAM, Table, check_run

TOUCHES = effect.Deliver | effect.Stop | effect.Start | effect.RunCompaction | effect.Review | work.OpenTask


def at_work(agents=SOLO, **settings):
    table = Table(agents, **settings)
    table.assign()
    table.effects.clear()
    return table


def test_a_reply_to_the_human_is_no_give_up_and_rules_return_five_minutes_after_their_last_input():
    table = at_work()
    table.human_types("ann", "Leave the tax test alone")
    table.says("ann", GIVES_UP)
    table.wait(4 * MINUTE)
    table.show("ann", "idle", draft="and")
    table.show("ann", "idle")
    table.wait(5 * MINUTE - 1)
    assert (table.ran(TOUCHES), table.waiting(effect.Review), len(table.logged("human"))) == ([], [], 1)
    table.wait(1)
    assert (len(table.logged("nudge")), table.waiting(effect.Review)) == (1, [])


def test_the_humans_words_amend_the_task_for_the_reviewer_and_for_recovery():
    table = at_work()
    table.human_types("ann", "Leave the tax test alone")
    table.wait(5 * MINUTE)
    table.says("ann", GIVES_UP)
    assert "Leave the tax test alone" in table.review()
    table.crash("ann")
    assert "Leave the tax test alone" in table.last("ann")
    assert table.ran(effect.WriteArtifact)[0].task["amendments"] == "Leave the tax test alone"


def test_the_humans_escape_counts_as_input():
    table = at_work()
    table.says("ann", "", end="interrupted")
    table.wait(5 * MINUTE - 1)
    assert table.ran(TOUCHES) == []


def test_a_pm_that_the_human_talks_to_gets_no_strike():
    table = Table()
    table.add()
    table.wait(6 * MINUTE)
    for _ in range(5):
        table.human_types("pm", "Let us think")
        table.wait(4 * MINUTE)
    assert (len(table.logged("strike")), table.ran(effect.Stop)) == (2, [])


def test_advice_that_the_humans_words_have_overtaken_is_no_rung_and_is_never_sent():
    table = at_work()
    table.says("ann", GIVES_UP)
    table.human_types("ann", "Yes, skip it")
    if table.waiting(effect.Review):
        table.review()
    table.wait(10 * MINUTE)
    assert (table.rungs(), table.ran(effect.Deliver)) == ([], [])


def test_resume_ends_the_humans_presence_at_once():
    table = at_work()
    table.human_types("ann", "Go on")
    table.says("ann", "I have added the index.")
    table.must(command.Resume("ann"))
    assert len(table.logged("nudge")) == 1


MISCHIEF = {
    "a give-up": (lambda table: table.says("ann", GIVES_UP), effect.Review),
    "a silent stop": (lambda table: table.says("ann", "I have added the index."), effect.Deliver),
    "a claim": (lambda table: table.claims("ann"), work.Examine),
    "a crash": (lambda table: table.crash("ann"), effect.Start),
    "an API error": (lambda table: table.fails("ann", "error", fault="passing"), effect.Deliver),
    "a full context": (lambda table: table.fails("ann", "error", fault="context"), effect.Start),
}


@pytest.mark.parametrize("name", [None, "ann"])
@pytest.mark.parametrize("what", MISCHIEF)
def test_a_pause_holds_each_rule_across_engines_and_resume_takes_it_up_once(what, name):
    happen, response = MISCHIEF[what]
    table = at_work()
    table.must(command.Pause(name))
    happen(table)
    table.sleep(HOUR)
    table.wait(HOUR)
    assert (table.effects, table.state.jobs) == ([], {})
    table.must(command.Resume(name))
    assert len(table.ran(response) + table.waiting(response)) == 1


def test_a_pause_never_holds_the_humans_commands():
    table = Table(check="pytest")
    table.must(command.Pause())
    table.assign()
    assert table.must(command.Send("ann", "And quickly")).text == "delivered"
    table.must(command.Reset("ann"))
    assert (table.status(), len(table.told("ann"))) == ("in_progress", 3)
    table.says("ann", "It works.")
    table.do(command.FinishTask("t1"))
    table.verify(check_run())
    assert table.status() == "done"


def test_a_pause_holds_what_the_pm_hands_out():
    table = Table()
    table.must(command.Pause())
    table.assign(by="pm")
    assert "paused" in table.must(command.Send("bob", "Hello"), by="pm").text
    assert table.heard == {}
    table.must(command.Resume())
    assert (table.status(), len(table.told("bob"))) == ("in_progress", 1)


@pytest.mark.parametrize("what", MISCHIEF)
def test_a_dry_run_records_what_it_would_do_and_does_none_of_it(what):
    table = at_work()
    table.must(command.DryRun(True))
    MISCHIEF[what][0](table)
    table.wait(50)
    assert (table.effects, table.state.jobs, table.rungs()) == ([], {}, [])
    assert [event.text[:5] for event in table.logged("dry-run")] == ["would"]


def test_a_dry_run_rehearses_the_strikes_and_they_do_not_count_afterwards():
    table = Table()
    table.add()
    table.must(command.DryRun(True))
    table.effects.clear()
    table.wait(19 * MINUTE, step=30)
    said = [event.text for event in table.logged("dry-run")]
    assert [text[:20] for text in said[:4]] == [*(f"would send: Strike {n}" for n in (1, 2, 3)), "would restart it: re"]
    table.must(command.DryRun(False))
    table.wait(3 * MINUTE - 1)
    assert table.ran(TOUCHES) == []


def test_a_dry_run_starts_and_dispatches_nothing():
    table = Table(SOLO)
    table.must(command.DryRun(True))
    table.effects.clear()
    table.add()
    table.must(command.Configure(Table(TEAM).state.config, start=True))
    table.wait(HOUR)
    assert (table.ran(TOUCHES), table.status(), table.agent("pm").state) == ([], "pending", "stopped")


@pytest.mark.parametrize("what", MISCHIEF)
def test_an_engine_that_only_serves_a_command_leaves_the_rest_for_the_next(what):
    happen, response = MISCHIEF[what]
    table = at_work()
    table.automatic = False
    happen(table)
    table.wait(MINUTE)
    assert (table.effects, table.state.jobs) == ([], {})
    table.automatic = True
    table.tick()
    assert len(table.ran(response) + table.waiting(response)) == 1


def test_while_tmux_does_not_answer_nobody_is_judged():
    table = at_work(TEAM)
    table.blind = True
    assert "tmux is not answering" in table.must(command.Send("ann", "Hello")).text
    table.wait(HOUR)
    assert table.ran(TOUCHES) == []


def test_a_message_that_has_arrived_leaves_no_typing_for_the_next_engine_to_repeat():
    table = Table()
    table.hold(effect.Deliver)
    table.do(command.Send("ann", "hello"))
    table.panes["ann"].entries.append(Heard(table.time, "[orcui m1] hello"))
    table.tick()
    assert (table.state.messages, table.state.jobs) == ({}, {})
