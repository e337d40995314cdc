"""The commands that a parked task, or one that could not be parked, prints."""

import pytest

from orcui.model import command, effect
from tests.remedies.printed import covers
from tests.rules.table import GIVES_UP, HOUR, MINUTE, Table

ANN, CODEX = {"ann": {"worktree": True}}, {"cod": {"kind": "codex", "worktree": True}}


def working(agents=ANN, **settings):
    table = Table(agents, **settings)
    table.assign()
    return table


@covers("commands/messages._point_to_answer: orcui task answer {} TEXT")
@covers("commands/reports.unblock: orcui task answer {} TEXT")
@pytest.mark.parametrize("tried", ["orcui send ann Euros", "orcui task unblock t1", None])
def test_a_parked_question_is_answered(prompt, tried):
    table = working()
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.says("ann", "I have asked.")
    table.wait(10 * MINUTE)
    text = prompt.refusal(table, tried) if tried else f"`{table.state.attention['question:t1'].command}`"
    prompt.follow(table, text, TEXT="Euros")
    assert (table.status(), table.attention, "Euros" in table.last("ann")) == ("in_progress", [], True)


@covers("commands/reports.answer: orcui task unblock {} TEXT")
def test_a_blocked_task_is_guided_and_not_answered(prompt):
    table = working()
    table.gives_up_for_good("ann")
    prompt.follow(table, prompt.refusal(table, "orcui task answer t1 Euros"), TEXT="Use euros")
    assert (table.status(), table.attention) == ("in_progress", [])


@covers("attention: limit")
def test_a_worker_whose_credit_was_spent_takes_work_again(prompt):
    table = working(ANN | CODEX)
    table.fails("ann", "limited", fault="credit")
    table.add("Next")
    prompt.settle(table, "limit:ann")
    assert (table.agent("ann").task, table.attention) == ("t2", [])


@covers("attention: task budget")
@pytest.mark.parametrize("agents", [ANN, {"ann": {}}])
def test_a_task_is_granted_its_budget_again(prompt, agents):
    table = working(agents, budget={"task_dollars": 1})
    table.says("ann", GIVES_UP)
    table.answer(effect.Review, effect.Advice("NOT STUCK", cost_usd=1.5))
    prompt.settle(table, "task budget:t1")
    assert (table.agent("ann").state, table.attention) == ("busy", [])


@covers("attention: in place")
def test_work_in_place_that_a_limit_holds_can_be_looked_at_and_goes_on_at_the_reset(prompt):
    table = working({"ann": {}} | CODEX)
    table.fails("ann", "limited", resets_at=table.time + HOUR)
    assert "Fix the cart" in prompt.settle(table, "in place:ann")
    table.wait(HOUR + MINUTE, step=MINUTE)
    assert (table.agent("ann").state, table.attention) == ("busy", [])


@covers("attention: gave up")
def test_an_adopted_agent_that_gave_up_is_told_what_to_do(prompt):
    table = Table({})
    table.adopt("ann")
    table.human_types("ann", "Fix the build")
    table.says("ann", GIVES_UP)
    table.wait(6 * MINUTE)
    prompt.settle(table, "gave up:ann", TEXT="Try the other compiler")
    assert (table.agent("ann").state, table.attention) == ("busy", [])
