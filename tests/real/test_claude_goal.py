"""Claude Code's own /goal keeps one turn going, which orcui's stalls and budgets still end."""

import json
import threading

import pytest

from tests.support.anthropic_api import ASIDE, say

pytestmark = pytest.mark.real
GIVES_UP = "I can't fix test_total, so I'm skipping it."
UNMET = "The total is not rounded yet."


def pursue(claudes, last, **settings):
    """Its task's first three replies give up, and the goal sends it on after each. `last` is the fourth."""
    api = claudes.api
    claudes.hire({"w1": {}})
    claudes.commit({"cart.py": "TOTAL = 1\n"})
    claudes.start(**settings)
    claudes.until_rest("w1")
    answer = threading.Event()
    api.respond(
        ASIDE, lambda request: json.dumps({"ok": False, "reason": UNMET}) if "is rounded" in request.text else None
    )
    api.script("w1", say("Starting.", hold=answer), GIVES_UP, GIVES_UP, GIVES_UP, last)
    claudes.orcui("assign", "Round the total", "w1")
    claudes.hears("w1", "[TASK] t1")
    claudes.type(claudes.agent("w1").pane, "/goal the total is rounded", "Enter")
    claudes.until(lambda: "Goal set" in claudes.screen("w1"), "the goal is set")
    answer.set()
    claudes.until(lambda: len(api.requests("w1")) >= 5, "the goal has sent it on")
    assert all(UNMET in request.news for request in api.requests("w1")[2:5]), claudes.story()
    assert not claudes.task("t1").ladder.rungs


def test_a_hard_budget_ends_it(claudes):
    claudes.api.respond("w1", say("Still at it.", stall=threading.Event()))
    costly = say(GIVES_UP, usage={"output_tokens": 1_000_000})
    pursue(claudes, costly, timing={"human": 0}, budget={"task_tokens": 500_000, "hard": True})
    claudes.until(lambda: claudes.task("t1").parked and claudes.agent("w1").state == "idle", "it is stopped")
    assert claudes.task("t1").parked.reason == "budget"
    assert claudes.events("interrupt")


def test_a_stall_ends_it(claudes):
    pursue(claudes, say("Thinking.", stall=threading.Event()), timing={"human": 0, "stall": "2s"})
    assert "[TASK] t1" in claudes.hears("w1", "[orcui m2]").prompt
    assert "it has stalled" in claudes.events("interrupt")[0].text
