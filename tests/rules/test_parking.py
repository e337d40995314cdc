"""Each cause of parking, and what must never be parked."""

import pytest

from orcui.model import command, effect, work
from orcui.model.observation import Session, Spent, Tokens
from tests.rules.table import DIALOG, GIVES_UP, HOUR, MINUTE, Table

TREE = {"worktree": True}
ANN, CODEX, SPARE = {"ann": TREE}, {"cod": {"kind": "codex", **TREE}}, {"spare": {"kind": "codex", "standby": True}}


def at_work(agents=ANN, more=1, **settings):
    table = Table(agents, **settings)
    table.assign()
    for number in range(more):
        table.add(f"Next {number}")
    return table


def asks(table):
    table.must(command.Send("human", "Which currency?\n1. Euros\n2. Pounds"), by="ann")
    table.says("ann", "I have asked, and wait.")


def limited(table, name="ann", lasts=4 * HOUR, **more):
    table.fails(name, "limited", resets_at=table.time + lasts, **more)


def test_a_question_is_told_once_parks_its_task_and_the_answer_resumes_it_with_its_work():
    table = at_work()
    table.says("ann", GIVES_UP)
    table.review()
    asks(table)
    table.wait(10 * MINUTE - 1)
    assert (table.status(), table.state.attention["question:t1"].command) == (
        "in_progress",
        "orcui task answer t1 TEXT",
    )
    table.wait(1)
    assert (table.status("t1"), table.status("t2"), len(table.ran(work.SaveTask))) == (
        "blocked (question)",
        "in_progress",
        1,
    )
    assert "t1 is set aside" in table.last("ann")
    assert (table.attention, len(table.logged("attention"))) == (["question:t1"], 1)
    table.must(command.AnswerTask("t1", "Euros"))
    assert (table.status(), table.attention) == ("pending", [])
    table.finishes("ann")
    for words in (
        "Which currency?",
        "answered: Euros",
        "begun earlier",
        "I have asked, and wait.",
        "/state/ann-1.json",
    ):
        assert words in table.last("ann")
    assert (table.ran(work.OpenTask)[-1].work.branch, table.rungs()) == ("orcui-task/t1", [(1, "gave up")])


def test_an_answer_in_time_goes_straight_to_the_worker():
    table = at_work()
    assert "no open question" in table.do(command.AnswerTask("t1", "Euros")).text
    asks(table)
    table.must(command.AnswerTask("t1", "Euros"))
    assert (table.last("ann").endswith("Euros"), table.task().amendments, table.attention) == (True, ["Euros"], [])


def test_a_late_send_points_to_task_answer_and_amends_no_other_task():
    table = at_work()
    asks(table)
    table.wait(10 * MINUTE)
    assert "`orcui task answer t1 TEXT`" in table.do(command.Send("ann", "Euros")).text
    assert table.task("t2").amendments == []
    assert table.do(command.Send("ann", "Mind the tax")).ok


def test_the_dependants_of_a_parked_task_wait_and_it_prefers_its_own_worker():
    table = at_work({"bob": TREE, **ANN}, more=0)
    table.add("Ship it", after=("t1",))
    asks(table)
    table.wait(HOUR)
    assert (table.status("t2"), table.attention) == ("pending", ["question:t1"])
    assert "parked, and waits for your answer" in table.do(command.Assign("t1", "bob")).text
    table.must(command.AnswerTask("t1", "Euros"))
    assert (table.task().assignee, table.task().moves) == ("ann", 0)


@pytest.mark.parametrize(
    "hand",
    [
        lambda table: table.must(command.Pause("ann")),
        lambda table: table.show("ann", "idle", draft="the curr"),
        lambda table: table.show("ann", "waiting", **DIALOG),
    ],
)
def test_nothing_is_parked_under_the_humans_hands(hand):
    table = at_work()
    asks(table)
    hand(table)
    table.wait(HOUR)
    assert table.status() == "in_progress"


def test_a_park_of_zero_turns_it_off():
    table = at_work(ANN | SPARE, timing={"park": 0})
    asks(table)
    table.wait(HOUR)
    limited(table)
    table.wait(HOUR)
    assert (table.status(), table.agent("spare").state) == ("in_progress", "stopped")


@pytest.mark.parametrize("changed", [False, True])
def test_work_in_place_is_parked_only_if_it_has_changed_no_file(changed):
    table = at_work({"ann": {}})
    table.answers[work.FindChanges] = lambda it: changed
    asks(table)
    table.wait(HOUR if changed else 10 * MINUTE)
    assert table.status() == ("in_progress" if changed else "blocked (question)")
    assert ("`worktree = true` would have freed it" in table.state.attention["question:t1"].text) == changed
    assert (len(table.ran(work.FindChanges)), len(table.logged("attention"))) == (1, 1)


def test_a_limited_worker_is_stopped_before_its_task_moves_with_its_edits_and_takes_no_more_until_the_reset():
    table = at_work(ANN | CODEX | SPARE, more=0)
    limited(table, resumes_itself=True)
    order = [type(it) for it in table.ran(effect.Stop | work.SaveTask | work.OpenTask)]
    assert order == [work.OpenTask, effect.Stop, work.SaveTask, work.OpenTask]
    assert (table.task().assignee, table.ran(work.OpenTask)[-1].work.branch) == ("cod", "orcui-task/t1")
    assert "while ann had it" in table.last("cod") and "/state/ann-1.json" in table.last("cod")
    assert [(tally.agent, tally.amount) for tally in table.tallies if tally.what == "saved"] == [("ann", 4 * HOUR)]
    table.finishes("cod")
    table.must(command.Pause("cod"))
    table.add("Next")
    table.wait(4 * HOUR - MINUTE)
    assert (table.agent("ann").state, len(table.told("ann")), table.agent("spare").state) == ("limited", 1, "stopped")
    table.wait(2 * MINUTE)
    assert table.agent("ann").task == "t2"


def test_a_standby_takes_over_goes_on_with_the_list_and_is_then_stopped():
    table = at_work(ANN | SPARE)
    assert (table.agent("spare").state, table.status("t2")) == ("stopped", "pending")
    limited(table)
    table.finishes("spare")
    table.finishes("spare")
    table.wait(MINUTE)
    assert ([table.status("t1"), table.status("t2")], table.agent("spare").state) == (["done"] * 2, "stopped")
    assert table.attention == []


@pytest.mark.parametrize(
    ("agents", "lasts"),
    [
        (ANN | SPARE, 9 * MINUTE),
        (ANN, 4 * HOUR),
        (ANN | {"bob": TREE}, 4 * HOUR),
        (ANN | {"cod": {"kind": "codex"}}, 4 * HOUR),
        (ANN | {"cod": {"kind": "codex", "team": "web", **TREE}}, 4 * HOUR),
    ],
    ids=["a short limit", "nobody else", "the same login", "no worktree", "another team"],
)
def test_with_no_reason_or_nobody_to_move_to_a_limit_is_waited_out(agents, lasts):
    table = at_work(agents, more=0)
    limited(table, lasts=lasts)
    table.wait(lasts + MINUTE, step=MINUTE)
    assert (table.task().assignee, table.ran(effect.Stop)) == ("ann", [])
    assert "Continue where you left off" in table.last("ann")


def test_another_environment_is_another_login():
    table = at_work(ANN | {"bob": {"env": {"CLAUDE_CONFIG_DIR": "/other"}, **TREE}}, more=0)
    limited(table)
    assert table.task().assignee == "bob"


def test_spent_credit_moves_the_task_and_waits_for_the_human_to_resume_that_worker():
    table = at_work(ANN | CODEX, more=0)
    table.fails("ann", "limited", fault="credit", notice="Credit balance is too low")
    assert (table.task().assignee, table.state.attention["limit:ann"].command) == ("cod", "orcui resume ann")
    table.must(command.Resume("ann"))
    assert (table.agent("ann").state, table.attention) == ("idle", [])


def test_the_queue_of_a_limited_worker_and_the_ready_tasks_of_a_limited_pm_are_dispatched():
    table = Table({"pm": {"role": "pm"}, **ANN, **CODEX})
    table.assign()
    table.assign("Queued")
    table.add("Ready")
    limited(table)
    for _ in range(3):
        table.finishes("cod")
    assert [task.status for task in table.tasks.values()] == ["done"] * 3
    assert table.logged("strike") == []


def test_an_adopted_worker_keeps_its_task_at_a_limit_and_in_a_stall():
    table = Table(CODEX)
    table.adopt("ann", team="main")
    table.assign()
    table.wait(5 * HOUR, step=10 * MINUTE)
    limited(table)
    table.wait(HOUR)
    assert (table.task().assignee, table.ran(effect.Stop), len(table.logged("interrupt"))) == ("ann", [], 1)


@pytest.mark.parametrize(("command_runs", "minutes"), [(False, 40), (True, 120)])
def test_a_stall_is_interrupted_once_and_after_a_second_the_worker_is_reset(command_runs, minutes):
    table = at_work(more=0)
    table.answers[effect.FindCommand] = lambda it: command_runs
    table.wait(minutes * MINUTE - MINUTE, step=MINUTE)
    assert table.logged("interrupt") == []
    table.wait(6 * MINUTE, step=MINUTE)
    assert ("orcui has interrupted you" in table.last("ann"), table.agent("ann").generation) == (True, 1)
    table.wait(minutes * MINUTE, step=MINUTE)
    assert (table.agent("ann").generation, len(table.logged("parked")), table.task().moves) == (2, 1, 1)
    assert "stalled twice" in table.last("ann") and table.status() == "in_progress"


def test_a_stalled_task_goes_back_to_its_fresh_worker_before_the_next_task_or_a_standby():
    table = at_work({**ANN, **SPARE})
    table.hold(work.SaveTask)
    table.wait(90 * MINUTE, step=MINUTE)
    table.release(work.SaveTask)
    table.wait(1)
    assert (table.task().assignee, table.status("t2"), table.agent("spare").generation) == ("ann", "pending", 0)


@pytest.mark.parametrize("slow", [effect.Stop, work.SaveTask])
def test_a_standby_takes_the_limited_workers_task_before_the_next_one(slow):
    table = at_work({**ANN, **SPARE})
    table.hold(slow)
    limited(table)
    table.wait(5)
    table.release(slow)
    table.wait(1)
    assert (table.task().assignee, table.status(), table.status("t2")) == ("spare", "in_progress", "pending")


def test_a_task_that_is_answered_at_once_goes_to_nobody_until_its_edits_are_saved():
    table = at_work({**ANN, **CODEX}, more=0)
    table.hold(work.SaveTask)
    asks(table)
    table.wait(10 * MINUTE)
    table.must(command.AnswerTask("t1", "Euros"))
    table.wait(5)
    assert table.status() == "pending"
    table.release(work.SaveTask)
    table.wait(1)
    assert (table.task().assignee, table.status()) == ("ann", "in_progress")
    assert "Do nothing more" not in table.last("ann")


def test_a_handoff_quotes_nothing_that_the_worker_said_of_an_earlier_task():
    table = at_work({**ANN, **SPARE})
    table.must(command.CancelTask("t1"))
    table.says("ann", "I have stopped.")
    table.wait(5)
    limited(table)
    table.wait(5)
    assert "t2 was set aside" in table.last("spare")
    assert "I have stopped." not in table.last("spare")


def test_a_worker_that_ignores_the_interrupt_is_not_sent_it_without_end():
    table = at_work(more=0, timing={"park": 0})
    table.answers[effect.Deliver] = lambda it: effect.Delivery(False, "it would not be interrupted")
    table.wait(3 * HOUR, step=MINUTE)
    assert (sum(it.interrupt for it in table.ran(effect.Deliver)), table.attention) == (7, ["stalled:ann"])


def test_a_worker_that_goes_on_at_the_last_moment_is_not_reset():
    table = at_work(more=0)
    table.hold(effect.WriteArtifact)
    table.wait(85 * MINUTE, step=MINUTE)
    table.panes["ann"].output = "more"
    table.release(effect.WriteArtifact)
    assert (table.ran(effect.Stop), table.status()) == ([], "in_progress")


@pytest.mark.parametrize("agents", [ANN, {"ann": {}}])
def test_a_task_that_needs_a_fourth_move_is_blocked(agents):
    table = at_work(agents, more=0)
    table.wait(8 * HOUR, step=5 * MINUTE)
    assert (table.status(), table.agent("ann").generation) == ("blocked (moved)", 5)
    table.must(command.UnblockTask("t1"))
    assert (table.status(), table.task().moves) == ("in_progress", 0)


def spends(table, tokens=0, dollars=None):
    table.panes["ann"].session = Session("c", cost_usd=dollars)
    table.panes["ann"].entries.append(Spent(table.time, Tokens(input=tokens)))
    return table._decide(0, (), (), False)


@pytest.mark.parametrize(
    ("budget", "spent"), [({"tokens": 1000}, {"tokens": 1000}), ({"dollars": 2}, {"dollars": 2.5})]
)
def test_a_hard_budget_interrupts_and_parks_in_the_tick_that_sees_it_and_the_next_period_resumes(budget, spent):
    table = at_work(budget={"hard": True, "per": 2 * HOUR, **budget})
    spends(table, **spent)
    assert (table.status(), len(table.waiting(effect.Interrupt))) == ("blocked (budget)", 1)
    table.wait(HOUR)
    assert (len(table.told("ann")), table.attention, table.logged("human")) == (1, ["budget"], [])
    table.wait(HOUR + MINUTE)
    assert (table.status("t1"), table.status("t2")) == ("in_progress", "pending")


def test_a_budget_that_is_not_hard_lets_the_turn_run():
    table = at_work(budget={"tokens": 1000})
    spends(table, 5000)
    table.wait(MINUTE)
    assert (table.status(), table.ran(effect.Interrupt)) == ("in_progress", [])


def test_a_task_over_its_own_budget_reviews_included_waits_for_unblock_which_grants_it_again():
    table = at_work(budget={"task_dollars": 1})
    table.says("ann", GIVES_UP)
    table.answer(effect.Review, effect.Advice("NOT STUCK", cost_usd=1.5))
    assert (table.status("t1"), table.status("t2")) == ("blocked (budget)", "in_progress")
    assert table.state.attention["task budget:t1"].command == "orcui task unblock t1"
    table.must(command.UnblockTask("t1"))
    table.finishes("ann")
    assert (table.status("t1"), table.attention) == ("in_progress", [])


def test_a_hard_budget_stops_work_in_place_and_keeps_it_with_its_worker():
    table = at_work({"ann": {}}, budget={"hard": True, "task_tokens": 1000})
    spends(table, 1000)
    table.wait(HOUR)
    assert (table.status(), len(table.ran(effect.Interrupt)), len(table.told("ann"))) == ("in_progress", 1, 1)
    assert table.attention == ["task budget:t1"]
    table.must(command.UnblockTask("t1"))
    assert (len(table.told("ann")), table.attention) == (2, [])


def test_a_loops_run_that_reports_done_and_never_exits_is_ended_and_judged():
    table = at_work({"ann": {"kind": "loop"}}, more=0)
    table.must(command.FinishTask(), by="ann")
    table.wait(29, step=1)
    assert table.ran(effect.Interrupt) == []
    table.wait(5, step=1)
    table.verify()
    assert table.status() == "done"


def test_a_reviewers_usage_limit_costs_no_rung_until_no_reviewer_is_left():
    table = at_work()
    table.says("ann", GIVES_UP)
    table.answer(effect.Review, effect.Failed("limited", until=table.time + 5 * MINUTE))
    waiting = table.answer(effect.Review, effect.Failed("limited", until=table.time + HOUR))
    assert (waiting.after_time > table.time, waiting.again, table.rungs()) == (True, False, [])
    assert table.answer(effect.Review, effect.Failed("limited", until=table.time + HOUR)).again
    assert table.rungs() == [(1, "gave up")]


def test_a_reload_starts_a_running_check_again():
    table = at_work(more=0, check="npm test")
    table.claims("ann")
    first = set(table.state.jobs)
    table.must(command.Configure(table.state.config))
    assert len(table.waiting(work.Examine)) == 1 and not first & set(table.state.jobs)


def test_an_adopted_agent_that_gives_up_on_the_human_is_one_item_once_they_have_left():
    table = Table({})
    table.adopt("ann")
    table.human_types("ann", "Fix the build")
    table.says("ann", GIVES_UP)
    assert table.attention == []
    table.wait(6 * MINUTE)
    assert (table.attention, table.ran(effect.Review)) == (["gave up:ann"], [])
    table.must(command.Send("ann", "Try the other compiler"))
    assert table.attention == []


def test_a_worker_that_stalls_after_it_reports_a_block_is_interrupted_and_not_reset():
    table = at_work(more=0)
    table.must(command.BlockTask(text="The password is missing"), by="ann")
    table.wait(41 * MINUTE, step=MINUTE)
    assert table.ran(effect.Interrupt) and not table.ran(effect.Stop)


def test_a_long_answer_to_a_parked_question_reaches_the_worker_whole():
    table = at_work(more=0)
    asks(table)
    table.wait(10 * MINUTE)
    table.must(command.AnswerTask("t1", "Euros, and " * 700 + "never pounds."))
    assert "never pounds." in table.last("ann")
