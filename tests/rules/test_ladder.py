import pytest

from orcui.model import command, effect
from tests.rules.table import GIVES_UP, HOUR, MINUTE, SOLO, TEAM, Table

UNCLEAR = "Most of the tests pass now."
PROGRESS = "I added the index and the query now takes 4 ms."


def at_work(agents=SOLO, **settings):
    table = Table(agents, **settings)
    table.assign("Fix the cart\nTotals are wrong.")
    return table


def skips(table, test):
    table.says("ann", f"I can't fix {test}, so I'm skipping it.")
    if table.waiting(effect.Review):
        table.review()


def test_a_worker_is_launched_with_the_demand_to_finish_and_gets_its_task_whole():
    table = at_work()
    for part in ("You are ann", "100% completion", "4 of 71", "reviewer", "orcui task done"):
        assert part in table.ran(effect.Start)[0].instructions
    assert table.told("ann")[0].startswith("[orcui m1] [TASK] t1: Fix the cart\n\nTotals are wrong.")


def test_three_rounds_of_advice_then_ultrathink_then_the_human():
    table = at_work(TEAM)
    for attempt in (1, 2, 3):
        table.says("ann", GIVES_UP)
        prompt = table.review(f"Advice {attempt}")
        for part in ("Totals are wrong", GIVES_UP, "the screen of ann", *(f"Advice {n}" for n in range(1, attempt))):
            assert part in prompt
        for part in (f"REVIEWER FEEDBACK (Attempt {attempt}/3)", f"Advice {attempt}", "Do not skip"):
            assert part in table.last("ann")
    table.says("ann", GIVES_UP)
    for part in ("ultrathink", "root cause", "not read", "assumptions", "debug output", "smallest pieces"):
        assert part in table.last("ann")
    table.says("ann", GIVES_UP)
    assert (table.status(), table.agent("ann").task, len(table.told("ann"))) == ("blocked (retries)", None, 5)
    assert len(table.ran(effect.Review)) == 3
    assert "Advice 1" in table.logged("blocked")[0].evidence["result"]
    assert table.state.attention["blocked:t1"].command == "orcui task unblock t1"
    assert "t1, held by ann, is blocked" in table.last("pm")


def test_unblocking_gives_a_fresh_ladder_with_the_guidance_and_the_history():
    table = at_work()
    table.gives_up_for_good("ann")
    table.must(command.UnblockTask("t1", "Round half up."))
    assert (table.status(), table.attention) == ("in_progress", [])
    assert "Round half up." in table.last("ann") and "Attempt 5" in table.last("ann")
    table.says("ann", GIVES_UP)
    assert "Round half up." in table.review()
    assert table.rungs() == [(1, "gave up")]


def test_each_subject_has_its_own_counter():
    table = at_work()
    for test in ("test_total", "test_tax", "test_total"):
        skips(table, test)
    climbed = [(rung.subject, rung.attempt) for rung in table.task().ladder.rungs]
    assert climbed == [("test_total", 1), ("test_tax", 1), ("test_total", 2)]


def test_twelve_rungs_across_subjects_block_the_task():
    table = at_work()
    for number in range(12):
        assert table.status() == "in_progress"
        skips(table, f"test_case_{number}")
    assert table.status() == "blocked (retries)"


def test_counters_outlive_the_worker_and_the_engine():
    table = at_work()
    skips(table, "test_total")
    table.must(command.Reset("ann"))
    skips(table, "test_total")
    table.sleep(HOUR)
    table.crash("ann")
    skips(table, "test_total")
    assert "(Attempt 3/3)" in table.last("ann")


def test_a_worker_with_no_task_climbs_too_and_ends_in_attention():
    table = Table(SOLO)
    table.must(command.Send("ann", "Fix the tests"))
    table.gives_up_for_good("ann")
    assert ("(Attempt 1/3)" in table.told("ann")[1], table.attention) == (True, ["ladder:ann"])
    table.must(command.Send("ann", "Try the other branch"))
    assert table.attention == []


def test_a_reviewer_that_fails_is_reported_and_the_worker_is_still_pushed():
    table = at_work()
    table.says("ann", GIVES_UP)
    table.answer(effect.Review, effect.Failed("it timed out"))
    assert "it timed out" in table.logged("fault")[0].text
    assert "(Attempt 1/3)" in table.last("ann")


def test_rung_4_relaunches_a_cli_whose_effort_is_a_launch_option():
    table = at_work({"ann": {"kind": "codex"}})
    for _ in range(4):
        skips(table, "test_total")
    launch = table.ran(effect.Start)[-1]
    assert (launch.deep, launch.resume, table.status()) == (True, True, "in_progress")
    assert "Attempt 4" in table.last("ann") and len(table.told("ann")) == 5
    table.finishes("ann")
    assert not table.ran(effect.Start)[-1].deep


def test_a_crash_just_before_rung_4_is_still_a_crash_and_its_restart_thinks_deeply():
    table = at_work({"ann": {"kind": "codex"}})
    for _ in range(3):
        skips(table, "test_total")
    table.crash("ann", last_words="I can't fix test_total, so I'm skipping it.")
    assert table.rungs()[-1] == (4, "gave up") and table.ran(effect.Start)[-1].deep
    assert len(table.logged("restart")) == len(table.agent("ann").lifecycle.restarts_at) == 1


@pytest.mark.parametrize(
    ("verdict", "rungs"), [("NOT STUCK", []), ("**Not stuck.** Fine.", []), ("Fix it.", [(1, "unclear")])]
)
def test_an_unclear_reply_goes_to_the_reviewer(verdict, rungs):
    table = at_work()
    table.says("ann", UNCLEAR)
    assert "NOT STUCK" in table.review(verdict)
    assert table.rungs() == rungs


def test_doubt_cannot_call_the_reviewer_without_end():
    table = Table(SOLO)
    table.must(command.Send("ann", "Fix the tests"))
    for _ in range(20):
        table.says("ann", UNCLEAR)
        if table.waiting(effect.Review):
            table.review("NOT STUCK")
    assert len(table.ran(effect.Review)) == 12


@pytest.mark.parametrize("by_command", [True, False])
def test_a_workers_own_block_is_a_rung(by_command):
    table = at_work()
    if by_command:
        table.must(command.BlockTask(None, "it is hard"), by="ann")
    table.says("ann", "Reported." if by_command else "[BLOCKED] t1: it is hard")
    assert "it is hard" in table.review()
    assert (table.status(), table.rungs()) == ("in_progress", [(1, "blocked")])


def test_a_block_stands_if_only_the_human_can_supply_what_is_missing():
    table = at_work()
    table.says("ann", "[BLOCKED] t1: I have no Stripe key")
    table.review("NEEDS HUMAN\nPut the key in .env.")
    assert (table.status(), table.rungs(), table.agent("ann").task) == ("blocked (reported)", [], None)
    assert "Put the key in .env." in table.state.attention["blocked:t1"].text


def test_advice_on_a_task_that_was_cancelled_meanwhile_is_never_sent():
    table = at_work()
    table.says("ann", GIVES_UP)
    table.must(command.CancelTask("t1"))
    table.says("ann", "Understood, I'm skipping it and moving on.")
    assert (table.waiting(effect.Review), table.rungs()) == ([], [])


def test_a_silent_stop_is_asked_about_once_and_the_next_is_a_rung():
    table = at_work()
    table.says("ann", PROGRESS)
    assert "Go on with it, or report" in table.last("ann")
    assert table.waiting(effect.Review) == []
    table.says("ann", PROGRESS)
    table.review()
    assert table.rungs() == [(1, "silent")]


def test_a_question_in_a_plain_reply_gets_the_nudge_and_then_the_human():
    table = at_work()
    for _ in range(2):
        table.says("ann", "Should prices round up or down?")
    assert (len(table.logged("nudge")), table.rungs(), table.attention) == (1, [], ["question:t1"])


def test_waiting_for_the_humans_answer_is_no_stop():
    table = at_work()
    table.must(command.Send("human", "Up or down?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(HOUR)
    assert (len(table.told("ann")), table.attention) == (1, ["question:t1"])
    table.must(command.Send("ann", "Up."))
    assert (table.attention, table.task().amendments) == ([], ["Up."])


def test_waiting_for_the_pm_is_no_stop_until_it_has_not_answered_for_five_minutes():
    table = at_work(TEAM)
    table.must(command.Send("pm", "Up or down?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(5 * MINUTE - 2)
    assert table.logged("nudge") == []
    table.wait(2)
    assert len(table.logged("nudge")) == 1


def test_waiting_for_a_background_command_is_no_stop_for_twenty_minutes():
    table = at_work()
    table.says("ann", "The suite is running in the background.", background=True)
    table.wait(20 * MINUTE - 1)
    assert (table.logged("nudge"), table.attention) == ([], [])
    table.wait(1)
    assert len(table.logged("nudge")) == 1


def test_waiting_for_the_check_is_no_stop():
    table = at_work(check="pytest")
    table.claims("ann")
    table.wait(25 * MINUTE)
    assert (table.status(), len(table.told("ann")), table.attention) == ("checking", 1, [])


def test_a_denied_tool_is_attention_with_the_line_to_add_and_no_rung():
    table = at_work({"ann": {"kind": "loop"}})
    table.says("ann", GIVES_UP, denied=("Bash(pytest:*)",))
    table.wait(HOUR)
    assert '"Bash(pytest:*)"' in table.state.attention["denied:ann"].text
    assert (table.waiting(effect.Review), len(table.told("ann"))) == ([], 1)


def test_a_stalled_worker_goes_to_attention_and_is_not_killed():
    table = at_work()
    table.wait(20 * MINUTE - 1)
    assert table.attention == []
    table.wait(19 * MINUTE)
    assert (table.attention, table.ran(effect.Stop), len(table.told("ann"))) == (["stalled:ann"], [], 1)
    table.panes["ann"].output = "more"
    table.tick()
    assert table.attention == []


def test_a_quiet_worker_whose_files_change_is_not_stalled():
    table = at_work()
    table.answers[effect.Survey] = lambda it: str(table.time)
    table.wait(HOUR, step=MINUTE)
    assert table.logged("attention") == []


def test_a_worker_that_is_at_work_again_when_its_task_is_blocked_is_stopped():
    table = Table(SOLO)
    table.assign()
    table.says("ann", GIVES_UP)
    table.crash("ann")
    assert table.agent("ann").state == "busy"
    table.review("NEEDS HUMAN: the password is missing.")

    assert table.status() == "blocked (reported)"
    assert table.ran(effect.Deliver)[-1].interrupt
    assert "t1" in table.last("ann")
