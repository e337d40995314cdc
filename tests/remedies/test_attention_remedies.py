"""Each attention item's command, run in the state that raised it."""

import pytest

from orcui.model import command, effect, work
from orcui.model.effect import Failed
from orcui.model.observation import Edited, Spent, Tokens
from orcui.model.receipt import Doubt
from tests.remedies.printed import covers
from tests.rules.table import DIALOG, HOUR, MINUTE, PAIR, SOLO, TEAM, Table, check_run, config

TREES = {"ann": {"worktree": True}}


def working(agents=SOLO, **settings):
    table = Table(agents, **settings)
    table.assign()
    return table


def doubted(agents=TREES):
    table = working(agents, check="pytest")
    table.claims("ann")
    table.verify(check_run(), doubts=(Doubt("changed test", "test_cart.py", "test_total"),))
    table.verdict("NEEDS HUMAN", "Was that test meant to go?")
    return table


def fail(table, name):
    while table.agent(name).want != "failed":
        table.crash(name)


@covers("attention: failed", "attention: ladder")
def test_an_agent_that_kept_giving_up_and_then_failed_is_started_and_then_told(prompt):
    table = Table(SOLO)
    table.must(command.Send("ann", "Look into the cart"))
    table.gives_up_for_good("ann")
    assert table.attention == ["ladder:ann"]
    fail(table, "ann")
    assert table.attention == ["failed:ann"]
    prompt.settle(table, "failed:ann")
    prompt.settle(table, "ladder:ann", TEXT="Try the other library")
    assert (table.attention, table.agent("ann").state) == ([], "busy")


@covers("adapters/interactive.fit_launch: orcui spawn {}")
@covers("engine/effects/start._require: orcui spawn {}", "engine/effects/start._shell_to_return_to: orcui spawn {}")
@pytest.mark.parametrize("passing", [False, True])
def test_an_agent_that_could_not_be_started_starts_once_that_is_mended(prompt, passing):
    table = Table(SOLO)
    start, table.answers[effect.Start] = table.answers[effect.Start], lambda it: Failed("no", passing=passing)
    table.crash("ann")
    table.wait(2 * MINUTE)
    table.answers[effect.Start] = start
    assert table.state.attention["failed:ann"].command == "orcui spawn ann"
    assert "ann is ready" in prompt.settle(table, "failed:ann") and table.attention == []


@covers("attention: chatter")
def test_a_throttled_agent_can_send_again(prompt):
    table = Table()
    while table.do(command.Send("bob", "Thanks!"), by="ann").ok:
        pass
    prompt.settle(table, "chatter:ann")
    assert table.attention == [] and table.do(command.Send("bob", "One more thing"), by="ann").ok


@covers("attention: outside")
def test_edits_outside_a_worktree_are_named_until_the_human_has_seen_them_and_hold_no_work(prompt):
    table = working(TREES)
    for file in ("/shop/cart.py", "/shop/tax.py", "/shop/cart.py"):
        table.records("ann", Edited(table.world().time, (file,)))
    table.finishes("ann")
    table.add("Add the tax")
    table.wait(10)
    table.must(command.Resume())
    assert table.status("t2") == "in_progress"
    assert table.state.attention["outside:ann"].text.endswith(": /shop/cart.py, /shop/tax.py")
    prompt.settle(table, "outside:ann")
    assert table.attention == []


def asks(table):
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.says("ann", "I have asked the human.")


@covers("attention: question", "attention: denied")
@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("question:t1", asks),
        ("denied:ann", lambda table: table.says("ann", "I may not run that.", denied=("Bash(make)",))),
        ("error:ann", lambda table: table.fails("ann", "error", fault="login", notice="Please log in")),
        ("limited:ann", lambda table: table.fails("ann", "limited", fault="credit", notice="No credit is left")),
    ],
)
def test_the_humans_words_reach_an_agent_that_waits_for_them(prompt, key, cause):
    table = working()
    cause(table)
    table.wait(MINUTE)
    prompt.settle(table, key, TEXT="Go on")
    assert table.attention == [] and any("Go on" in text for text in table.told("ann"))


@covers("attention: dialog")
def test_a_dialog_is_answered(prompt):
    table = working()
    table.show("ann", "waiting", **DIALOG)
    prompt.settle(table, "dialog:ann", CHOICE="2")
    assert [it.label for it in table.ran(effect.PressChoice)] == ["No"]


def holds_a_draft(table):
    table.show("ann", "idle", draft="half a")
    table.must(command.Send("ann", "Hello"))


def starts_slowly(table):
    table.first_screen = type(table.first_screen)("starting")
    table.crash("ann")


@covers("attention: unknown", "attention: stalled", "attention: held", "attention: slow")
@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("dialog:ann", lambda table: table.show("ann", "waiting")),
        ("unknown:ann", lambda table: table.show("ann", "unknown")),
        ("stalled:ann", lambda table: table.assign()),
        ("held:ann", holds_a_draft),
        ("slow:ann", starts_slowly),
    ],
)
def test_what_needs_a_look_leads_to_the_pane(prompt, key, cause):
    table = Table(SOLO)
    cause(table)
    table.wait(30 * MINUTE)
    prompt.settle(table, key)
    assert prompt.attached == ["%ann"]


@covers("cli/agents.attach: orcui status")
def test_an_agent_that_is_slow_to_get_a_pane_has_remedies_that_need_none(prompt):
    table = Table(SOLO, timing={"start": 20 * MINUTE})
    table.hold(effect.Start)
    table.do(command.Spawn("bob"))
    table.do(command.Send("bob", "Hello"))
    for key in ("held:bob", "slow:bob"):
        table.wait(12 * MINUTE)
        assert "starting bob" in prompt.settle(table, key)
    assert "bob" in prompt.follow(table, prompt.refusal(table, "orcui attach bob"))


@covers("attention: budget")
def test_work_goes_on_over_the_budget(prompt):
    table = working(budget={"tokens": 100})
    table.records("ann", Spent(table.time, Tokens(output=500)))
    table.finishes("ann")
    table.add()
    assert table.status("t2") == "pending"
    prompt.settle(table, "budget")
    assert (table.attention, table.status("t2")) == ([], "in_progress")


@covers("attention: blocked", "attention: spin")
def test_a_team_that_spins_is_resumed_and_its_blocked_tasks_go_on(prompt):
    table = Table(SOLO)
    while not table.team.paused:
        table.assign()
        table.gives_up_for_good("ann")
    prompt.settle(table, "spin:main")
    prompt.settle(table, "blocked:t1")
    assert table.status() == "in_progress" and not {"spin:main", "blocked:t1"} & {*table.attention}


@covers("rules/attention._of_task: orcui task unblock {}")
@pytest.mark.parametrize("agents", [SOLO, TREES])
def test_a_doubted_task_is_accepted_or_read_and_unblocked(prompt, agents):
    table = doubted(agents)
    assert "test_total" in prompt.follow(table, table.state.attention["blocked:t1"].text)
    assert (table.attention, table.status()) == ([], "in_progress")
    table = doubted(agents)
    prompt.settle(table, "blocked:t1")
    assert (table.attention, table.task().result) == ([], "accepted")
    assert len(table.ran(work.LandTasks)) == (agents is TREES)


def test_accepted_work_that_could_not_be_merged_is_accepted_again(prompt):
    table = doubted()
    lands, table.answers[work.LandTasks] = table.answers[work.LandTasks], lambda it: Failed("It is checked out.")
    assert "It is checked out." in prompt.refusal(table, "orcui task accept t1")
    table.answers[work.LandTasks] = lands
    prompt.settle(table, "blocked:t1")
    assert (table.attention, table.task().result, table.task().phase.unmerged) == ([], "accepted", False)
    assert "could not be merged" not in table.task().summary + table.logged("done")[0].text


@covers("attention: orphan")
@pytest.mark.parametrize("rest", [[], ["t2"]])
def test_an_orphan_stops_waiting_for_the_cancelled_task_and_no_other(prompt, rest):
    table = working(PAIR)
    table.assign("Add the index", "bob")
    table.add(after=("t1", *rest))
    table.must(command.CancelTask("t1"))
    prompt.settle(table, "orphan:t3")
    assert (table.attention, table.task("t3").after) == ([], rest)


@covers("attention: unmerged")
def test_each_task_that_waits_for_accepted_work_whose_branch_has_gone_is_freed(prompt):
    table = working(TREES)
    table.add(after=("t1",))
    table.add(after=("t1", "t2"))
    table.answers[work.FindTask] = lambda it: Failed("Its branch has been deleted.")
    table.gives_up_for_good("ann")
    table.must(command.AcceptTask("t1"))
    for _ in range(2):
        prompt.settle(table, "unmerged:t1")
    assert (table.attention, table.status("t2"), table.task("t3").after) == ([], "in_progress", ["t2"])


@covers("attention: trouble")
@pytest.mark.parametrize("step", [work.OpenTask, work.Propose, work.Examine, work.LandTasks, work.UpdateTask])
def test_a_step_that_failed_is_tried_again(prompt, step):
    table = Table(TREES, check="pytest")
    table.answers[work.Examine] = lambda it: work.Examined(it.receipt)
    table.release(work.Examine)
    mended = dict(table.answers)
    table.answers[work.LandTasks] = lambda it: work.Landing(conflicts={"t1": ()})
    table.answers[step] = lambda it: Failed("The disk is full.")
    table.habits["ann"] = "[DONE] t1: it works"
    table.add()
    table.wait(10)
    assert ".." not in table.state.attention["trouble:t1"].text
    table.answers = mended
    prompt.settle(table, "trouble:t1")
    table.wait(10)
    assert (table.attention, table.status()) == ([], "done")


def test_a_check_that_kept_failing_in_a_shared_folder_is_run_again(prompt):
    table = working(PAIR, check="pytest")
    table.assign("Add the index", "bob")
    while not table.task().trouble:
        table.claims("ann")
        table.verify(check_run(["test_index"]))
    prompt.settle(table, "trouble:t1")
    table.wait(10)
    table.verify(check_run())
    assert (table.attention, table.status()) == ([], "done")


@covers("engine/effects/open_task.in_worktree: orcui reset NAME")
def test_a_task_is_opened_in_the_folder_that_a_reset_gives_its_worker(prompt):
    table = Table(TREES)
    table.agent("ann").lifecycle.launched_in("/elsewhere")
    refused = Failed("/elsewhere is not a worktree that orcui made. `orcui reset NAME` gives its agent one.")
    table.answers[work.OpenTask] = lambda it: refused if it.work.folder == "/elsewhere" else table._open(it)
    table.add()
    prompt.follow(table, table.state.attention["trouble:t1"].text, NAME="ann")
    table.says("ann", "Ready.")
    prompt.settle(table, "trouble:t1")
    assert (table.attention, table.status()) == ([], "in_progress")


@covers("attention: red")
@pytest.mark.parametrize("others", [{}, {"bob": {}}, {"bob": {"team": "docs"}}])
def test_a_red_team_is_given_the_task_that_mends_it(prompt, others):
    table = working({"ann": {"team": "web"}, **others}, check="pytest")
    table.claims("ann")
    table.verify(check_run(["test_old"]), before=check_run(["test_old"]))
    if table.waiting(work.AskVerdict):
        table.verdict()
    prompt.settle(table, "red:web", TEXT="Mend test_old")
    assert (table.attention, table.task("t2").assignee) == ([], "ann")


def kill(name):
    return lambda table: table.must(command.Kill(name, force=True))


@covers("attention: silence")
@pytest.mark.parametrize(
    ("agents", "cause", "name"),
    [
        ({}, None, "eve"),
        (SOLO, kill("ann"), None),
        ({"eye": {"role": "sentry"}}, None, "eve"),
        ({"ann": {}, "bob": {"role": "tester"}}, kill("bob"), "ann"),
    ],
)
def test_a_task_that_waits_for_a_worker_gets_one(prompt, agents, cause, name):
    table = Table(agents)
    if cause:
        cause(table)
    table.add(role="tester")
    table.wait(10 * MINUTE)
    prompt.settle(table, "silence:main", NAME=name)
    assert (table.attention, table.status()) == ([], "in_progress")


@pytest.mark.parametrize(("agents", "cause"), [(SOLO, None), (TEAM, kill("pm"))])
def test_a_goal_with_no_pm_gets_one(prompt, agents, cause):
    table = Table(agents)
    if cause:
        cause(table)
    table.must(command.SetGoal("Ship the cart"))
    table.wait(HOUR)
    prompt.settle(table, "silence:main", NAME="pm")
    assert table.attention == [] and "Ship the cart" in table.last("pm")


@pytest.mark.parametrize("boss", [{}, {"pm": {"role": "pm", "team": "web"}}])
def test_a_team_that_waits_for_another_teams_task_is_not_told_to_spawn(prompt, boss):
    table = working({"ann": {}, "bob": {"team": "web"}, **boss})
    table.habits["pm"] = "t2 waits for t1, which is the other team's."
    table.add(team="web", after=("t1",))
    table.wait(10 * MINUTE)
    assert table.attention == []


@covers("attention: fault")
def test_a_definition_that_was_not_saved_is_given_again_after_a_reload(prompt):
    table = Table(SOLO)
    table.answers[effect.SaveRoster] = lambda it: Failed("Cannot save ann in roster.toml: No space left on device.")
    prompt.run(table, "orcui demote ann")
    del table.answers[effect.SaveRoster]
    prompt.config = config(SOLO)
    prompt.settle(table, "fault:roster")
    assert table.attention == []
    prompt.run(table, "orcui demote ann")
    assert (table.attention, len(table.ran(effect.SaveRoster))) == ([], 2)


def test_a_notice_with_no_command_of_its_own_goes_at_a_reload(prompt):
    table = working(check="pytest")
    table.claims("ann")
    table.verify(check_run(), notices=(work.Notice("checkout", "The check runs only in the worker's folder."),))
    prompt.settle(table, "checkout:main")
    assert table.attention == []
