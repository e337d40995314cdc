import pytest

from orcui.model import command, effect
from orcui.model.observation import Observation, Reading
from orcui.rules import observations
from tests.rules.table import DIALOG, HOUR, MINUTE, PAIR, SOLO, Table, config


def at_work(agents=SOLO, **settings):
    table = Table(agents, **settings)
    table.assign()
    return table


def test_a_reset_goes_step_by_step_and_ends_in_one_message_with_the_same_task():
    table = at_work()
    table.must(command.WriteNote("The bug is in round()"), by="ann")
    table.hold(effect.WriteArtifact, effect.Stop)
    table.first_screen = Reading("starting")
    assert not table.do(command.Reset("ann", "it loops")).final
    assert table.agent("ann").state == "resetting"
    assert table.answer(effect.WriteArtifact, "/state/a.json").task["id"] == "t1"
    assert table.status() == "blocked (reset)"
    table.release(effect.Stop)
    table.wait(MINUTE)
    assert (len(table.told("ann")), table.attention) == (1, [])
    table.show("ann", "idle")
    for part in ("it loops", "/state/a.json", "The bug is in round()", "[TASK] t1: Fix the cart"):
        assert part in table.last("ann")
    ann = table.agent("ann")
    assert (ann.id, ann.generation, table.status(), len(table.told("ann"))) == ("a1", 2, "in_progress", 2)
    assert table.replies[table.last_request].final


@pytest.mark.parametrize("step", [effect.WriteArtifact, effect.Stop, effect.Start, effect.Deliver])
def test_the_next_engine_finishes_a_reset_that_was_cut_off(step):
    table = at_work()
    table.hold(step)
    table.do(command.Reset("ann"))
    table.sleep(HOUR)
    table.release(step)
    assert (table.agent("ann").generation, table.status(), len(table.told("ann"))) == (2, "in_progress", 2)


def test_a_brief_names_no_artifact_that_could_not_be_written():
    table = at_work()
    table.answers[effect.WriteArtifact] = lambda it: effect.Failed("the disk is full")
    table.must(command.Reset("ann"))
    assert "recovery file" not in table.last("ann")
    assert "[TASK] t1" in table.last("ann")


def test_a_crashed_agent_resumes_its_conversation_and_is_told_to_go_on():
    table = at_work()
    conversation = table.agent("ann").observed.session.conversation
    table.crash("ann")
    launch = table.ran(effect.Start)[-1]
    assert (launch.resume, launch.target.conversation) == (True, conversation)
    assert "go on with the task" in table.last("ann")


def test_a_conversation_that_will_not_resume_is_started_afresh_as_the_same_restart():
    table = at_work()
    table.first_screen = Reading("starting")
    table.crash("ann")
    table.first_screen = Reading("idle", accepts_text=True)
    table.crash("ann")
    table.wait(1)
    assert [it.resume for it in table.ran(effect.Start)] == [False, True, False]
    assert (table.status(), table.agent("ann").lifecycle.restarts_since_done) == ("in_progress", 1)


def test_an_idle_agent_comes_back_from_a_crash_with_no_message():
    table = Table(SOLO)
    table.crash("ann")
    assert (table.agent("ann").state, table.heard) == ("idle", {})


def test_three_restarts_in_an_hour_fail_the_agent_once_until_it_is_started_by_hand():
    table = Table(SOLO)
    for _ in range(3):
        table.crash("ann")
        table.assign()
        table.finishes("ann")
    table.assign()
    table.crash("ann")
    table.wait(2 * HOUR)
    assert (table.agent("ann").state, table.status("t4"), len(table.ran(effect.Start))) == ("failed", "pending", 4)
    assert [event.evidence["rule"] for event in table.logged("attention")] == ["remedy: orcui spawn ann"]
    table.must(command.Spawn("ann"))
    table.crash("ann")
    assert (table.status("t4"), table.attention) == ("in_progress", [])


@pytest.mark.parametrize(("works", "state"), [(False, "failed"), (True, "idle")])
def test_three_restarts_hours_apart_fail_it_only_with_no_task_done_between(works, state):
    table = Table(SOLO, reset={"after": 0})
    for _ in range(4):
        if works:
            table.assign()
            table.finishes("ann")
        table.wait(2 * HOUR)
        table.crash("ann")
    assert table.agent("ann").state == state


def test_one_limit_covers_crashes_and_strikes_and_the_failed_pm_is_left_running():
    table = Table(strikes={"hand_out": False})
    table.add()
    table.crash("pm")
    table.crash("pm")
    table.wait(HOUR, step=MINUTE)
    assert (table.agent("pm").state, len(table.logged("replace")), table.attention) == ("failed", 1, ["failed:pm"])
    assert "pm" in table.panes


def test_planned_resets_do_not_count():
    table = at_work()
    for _ in range(5):
        table.must(command.Reset("ann"))
    table.crash("ann")
    assert table.agent("ann").generation == 7


def test_a_program_that_exits_at_once_gives_its_last_output_and_no_storm():
    table = Table(SOLO, start=False)
    table.first_screen = Reading("exited", "status 1")
    table.must(command.Configure(config(SOLO), start=True))
    table.wait(HOUR)
    assert len(table.ran(effect.Start)) == 4
    assert "the screen of ann" in table.state.attention["failed:ann"].text


@pytest.mark.parametrize(("passing", "tries"), [(False, 1), (True, 6)])
def test_a_start_that_fails_is_tried_again_only_if_the_fault_may_pass(passing, tries):
    table = Table({})
    table.answers[effect.Start] = lambda it: effect.Failed("no such program", passing)
    table.do(command.Spawn("ann"))
    table.wait(10 * MINUTE)
    reply = table.replies[table.last_request]
    assert (len(table.ran(effect.Start)), reply.ok, "no such program" in reply.text) == (tries, False, True)


def test_a_slow_start_is_left_alone_and_goes_to_attention():
    table = Table({})
    table.first_screen = Reading("starting")
    table.do(command.Spawn("ann", task="Fix the cart"))
    table.wait(HOUR)
    assert (table.attention, table.ran(effect.Stop), table.heard) == (["slow:ann"], [], {})
    table.show("ann", "idle")
    assert (table.attention, table.status(), len(table.told("ann"))) == ([], "in_progress", 1)


def test_a_trust_dialog_at_the_start_goes_to_attention_and_gets_no_key():
    table = Table({})
    table.first_screen = Reading("waiting", **DIALOG)
    assert "waits at a dialog" in table.do(command.Spawn("ann", task="Fix the cart")).text
    assert (table.agent("ann").state, table.attention, table.heard) == ("waiting", ["dialog:ann"], {})


def test_an_unreadable_screen_is_never_acted_on():
    table = at_work()
    table.show("ann", "unknown", why="no input box")
    table.do(command.Send("ann", "Hello?"))
    table.wait(HOUR)
    assert (table.attention, table.ran(effect.Stop), len(table.told("ann"))) == (["unknown:ann"], [], 1)


def test_a_report_from_an_earlier_generation_is_ignored():
    table = at_work()
    table.must(command.Reset("ann"))
    assert not table.do(command.FinishTask("t1"), by="ann", generation=1).ok
    observations.observe(table.world(), table.agent("ann"), Observation(1, Reading("exited")))
    assert (table.status(), table.agent("ann").state) == ("in_progress", "busy")


def test_a_new_engine_leaves_running_agents_alone_and_starts_the_missing():
    table = Table(PAIR)
    table.sleep(HOUR)
    table.must(command.Configure(config({**PAIR, "cy": {}}), start=True))
    assert [it.target.name for it in table.ran(effect.Start)] == ["ann", "bob", "cy"]


def test_down_stops_what_orcui_started_and_the_next_start_takes_up_the_task():
    table = at_work()
    table.adopt("mine")
    assert table.must(command.Down()).final
    assert (list(table.panes), table.status()) == (["mine"], "pending")
    table.state.meta.ending = None
    table.must(command.Configure(config(SOLO), start=True))
    assert table.status() == "in_progress"


def test_an_adopted_agent_is_restarted_after_a_crash_and_stopped_after_a_clean_exit():
    table = Table({})
    table.adopt("mine")
    table.wait(3 * HOUR)
    assert table.ran(effect.Deliver | effect.Stop) == []
    table.crash("mine")
    launch = table.ran(effect.Start)[0]
    assert (launch.resume, launch.target.conversation, launch.target.folder) == (True, "theirs", "/theirs")
    table.crash("mine", clean=True)
    assert (table.agent("mine").state, len(table.ran(effect.Start)), table.attention) == ("stopped", 1, [])


def test_adopting_a_pm_opens_a_goal_and_release_only_takes_the_tag_off():
    table = Table({})
    table.adopt("lead", role="pm")
    table.adopt("mine", team="main")
    table.wait(3 * MINUTE)
    assert "Strike 1" in table.last("lead") and "You are lead, the PM" in table.last("lead")
    table.assign(name="mine", by="lead")
    table.must(command.Release("mine"))
    assert (table.status(), table.ran(effect.Stop), len(table.ran(effect.UntagPane))) == ("pending", [], 1)


def test_the_goal_that_an_adoption_opened_does_not_nag_once_its_pm_is_released():
    table = Table({})
    table.adopt("lead", role="pm")
    table.must(command.Release("lead"))
    table.wait(HOUR)
    assert table.attention == []


def test_a_block_that_is_reported_during_a_reset_is_judged_and_the_task_goes_on():
    table = at_work()
    table.hold(effect.Stop)
    table.do(command.Reset("ann"))
    table.must(command.BlockTask(text="The password is missing."), by="ann")
    table.release(effect.Stop)
    table.wait(MINUTE)
    table.must(command.Send("ann", "It is in the vault."))
    assert table.status() == "in_progress"
    table.finishes("ann")
    assert table.status() == "done"
