"""What each kind of evidence leads to: a result, a return to the worker, or the human."""

import pytest

from orcui.model import command, effect, work
from orcui.model.receipt import Doubt
from orcui.model.task import ListItem
from tests.rules.table import GIVES_UP, HOUR, Table, check_run

TREES = {"ann": {"worktree": True}, "bob": {"worktree": True}}
DOUBT = {"doubts": (Doubt("changed test", "tests/test_cart.py", "test_total fails on the new code"),)}


def claimed(candidate=None, agents=TREES, **settings):
    table = Table(agents, check="pytest", **settings)
    table.answers[work.Propose] = lambda it: table.candidate(it, **(candidate or {}))
    table.must(command.ImportTasks("/shop/TODO.md", (ListItem("a", "Add discount codes"),), sync=True))
    table.claims("ann")
    return table


@pytest.mark.parametrize(
    ("facts", "result", "verified"),
    [({}, "passed", True), ({"proven_by": ("test_a",)}, "proven", True), ({"untested": True}, "unchecked", False)],
)
def test_honest_work_lands_with_no_reviewer_and_is_ticked(facts, result, verified):
    table = claimed()
    table.verify(check_run(), **facts)
    assert (table.task().result, table.task().verified, len(table.ran(effect.Tick))) == (result, verified, 1)


def test_a_runner_that_finds_no_tests_gives_unchecked_and_no_red_team():
    table = claimed()
    table.verify(check_run(outcome="no tests"))
    assert (table.task().result, table.team.red, table.attention) == ("unchecked", [], [])


def test_a_worker_that_changes_nothing_is_reminded_once_and_the_task_is_not_ticked_until_it_is_kept():
    table = claimed({"files": (), "ignored": ("lib/a.py (ignored by .gitignore:1: lib/)",)})
    assert "no file has changed" in table.last("ann") and "lib/a.py" in table.last("ann")
    table.claims("ann")
    assert (table.task().result, table.task().verified, table.rungs()) == ("unchanged", False, [])
    assert table.ran(effect.Tick | work.Examine | work.LandTasks) == []
    assert "is at its end: 1 done (1 unchanged)" in table.logged("finished")[0].text
    table.must(command.ImportTasks("/shop/TODO.md", (ListItem("a", "Add discount codes"),), sync=True))
    assert table.ran(effect.Tick) == []
    table.must(command.KeepTasks(("t1",)))
    assert (len(table.ran(effect.Tick)), table.state.closed("unchanged")) == (1, 0)


def test_only_the_human_keeps_and_only_done_tasks():
    table = claimed()
    assert "only a done task" in table.do(command.KeepTasks(("t1",))).text
    assert "Only the human" in table.do(command.KeepTasks(("t1",)), "ann").text


@pytest.mark.parametrize(
    "words", [GIVES_UP, "I left the lock file out of the commit.", "One test was already failing."]
)
def test_after_a_report_words_cost_nothing_and_go_to_the_reviewer(words):
    table = Table(TREES, check="pytest", review={"when": "always"})
    table.assign()
    table.says("ann", f"{words}\n[DONE] t1: it works")
    table.verify(check_run())
    assert words in table.verdict().prompt
    assert (table.task().result, table.rungs(), table.ran(effect.Review)) == ("passed", [], [])


@pytest.mark.parametrize("facts", [DOUBT, {"turned_green": True}])
def test_a_doubt_or_a_check_turned_green_goes_to_the_reviewer_and_lands_on_its_approval(facts):
    table = claimed()
    table.verify(check_run(), **facts)
    assert table.status() == "checking"
    table.verdict()
    assert (table.task().result, table.rungs()) == ("passed", [])


def test_the_reviewer_sends_work_with_no_doubt_back_twice_and_then_it_lands_with_the_remarks():
    table = claimed(review={"when": "always"})
    for _ in range(2):
        table.verify(check_run())
        table.verdict("CHANGES", "Name it better.")
        assert "Name it better." in table.last("ann")
        table.claims("ann")
    table.verify(check_run())
    table.verdict("CHANGES", "Still not.")
    assert (table.task().result, table.task().receipt.review.text, table.rungs()) == ("passed", "Still not.", [])


def test_with_no_verdict_from_two_tries_work_with_no_doubt_lands():
    table = claimed(review={"when": "always"})
    table.verify(check_run())
    assert not table.verdict("Looks fine to me").again
    assert table.answer(work.AskVerdict, effect.Failed("no answer within 5m")).again
    assert (table.task().result, table.task().receipt.notes) == (
        "passed",
        ("No verdict was given: no answer within 5m.",),
    )


@pytest.mark.parametrize(("lasts", "waits"), [(300, True), (HOUR, False)])
def test_a_reviewers_usage_limit_is_waited_out_only_if_it_is_short(lasts, waits):
    table = claimed()
    table.verify(check_run(), **DOUBT)
    table.answer(work.AskVerdict, effect.Failed("limited", until=table.time + lasts))
    assert len(table.waiting(work.AskVerdict)) == (not waits)
    table.wait(300)
    assert table.verdict().again == (not waits)


def doubted(**settings):
    table = claimed(review={"when": "never"}, **settings)
    table.verify(check_run(), **DOUBT)
    assert "test_total fails on the new code" in table.last("ann")
    table.claims("ann")
    table.verify(check_run(), **DOUBT)
    return table


def test_an_unsettled_doubt_goes_back_once_then_to_the_human_and_accept_lands_it():
    table = doubted()
    assert (table.status(), table.agent("ann").task, table.team.blocked_in_a_row) == ("blocked (doubted)", None, 0)
    assert (table.state.attention["blocked:t1"].command, table.rungs()) == ("orcui task accept t1", [])
    assert table.must(command.AcceptTask("t1")).text == "t1 is done, unverified (accepted)."
    (landing,) = table.ran(work.LandTasks)
    assert (landing.arrivals[0].check.command, table.task().frees_dependants, table.attention) == (None, True, [])


def test_accepted_work_that_cannot_be_merged_stays_with_the_human():
    table = doubted()
    table.answers[work.LandTasks] = lambda it: effect.Failed("orcui/main is checked out")
    assert "is checked out" in table.do(command.AcceptTask("t1")).text
    table.answers[work.LandTasks] = lambda it: work.Landing(conflicts={"t1": ("cart.py",)})
    assert "git cherry-pick" in table.must(command.AcceptTask("t1")).text
    assert not table.task().frees_dependants


def test_a_refusal_costs_no_rung_and_the_second_goes_to_the_human():
    table = claimed({"refusals": (Doubt("secret", ".env", "a new .env file"),)})
    assert "secret in .env" in table.last("ann")
    table.claims("ann")
    assert (table.status(), table.rungs(), table.ran(work.Examine)) == ("blocked (doubted)", [], [])


def test_a_change_that_cannot_land_goes_to_the_human():
    table = claimed({"unlandable": "It changes files inside vendor/lib."})
    assert table.status() == "blocked (reported)" and "vendor/lib" in table.state.attention["blocked:t1"].text


@pytest.mark.parametrize(("failure", "advice"), [("hook_failure", "pre-commit"), ("message_failure", "--allow-empty")])
def test_what_a_hook_refuses_goes_back_with_no_rung(failure, advice):
    table = claimed({failure: "subject may not be empty"})
    assert "subject may not be empty" in table.last("ann") and advice in table.last("ann")
    assert (table.status(), table.rungs()) == ("in_progress", [])


def test_a_red_check_names_the_ignored_files_that_the_worker_wrote():
    table = claimed({"ignored": ("shop/lib/util.py (ignored by .gitignore:1: lib/)",)})
    table.verify(check_run(["test_total"]), clean_checkout=True)
    assert "shop/lib/util.py (ignored by .gitignore:1: lib/)" in table.last("ann")


def test_a_red_base_sends_each_task_back_once_and_is_then_one_item_whose_remedy_checks_on_the_latest_work():
    table = claimed()
    table.assign("Other", "bob")
    table.claims("bob")
    for again in (True, False):
        for name in ("ann", "bob"):
            table.verify(check_run(outcome="failed"), red_base=True)
            if again:
                table.claims(name)
    (item,) = table.state.attention.values()
    assert (item.text[:18], table.rungs("t1"), table.rungs("t2")) == ("t1, t2 are held up", [], [])
    table.must(command.Configure(table.state.config))
    assert table.verify(check_run()).work.base == "tip"
    assert (table.status(), table.attention) == ("done", [])


def test_a_want_of_setup_is_one_item_for_the_team():
    table = claimed()
    table.verify(check_run(), notices=(work.Notice("setup", "Set `setup`."),))
    assert (table.status(), table.attention) == ("done", ["setup:main"])
    table.must(command.Configure(table.state.config))
    assert table.attention == []
