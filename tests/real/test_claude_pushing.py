"""Strikes and the ladder, with the real Claude Code as PM, worker and reviewer."""

import re

import pytest

from tests.support.anthropic_api import REVIEWER, bash, tool
from tests.support.claude_crew import artifact_named_in

pytestmark = pytest.mark.real


def test_an_idle_pm_is_warned_twice_and_its_briefed_successor_delegates(claudes):
    api = claudes.api
    claudes.hire({"pm": {"role": "pm"}, "w1": {}})
    claudes.write({"plan.md": "The cart comes first.\n"})
    claudes.start(plan="plan.md", strikes={"first": "2s", "second": "9s", "replace": "12s", "cooldown": "1s"})
    before = claudes.agent("pm")

    def pm(request):
        if "You replace the previous PM" in request.prompt:
            return bash(re.search(r"^orcui assign .*", request.prompt, re.MULTILINE)[0])
        return "Handed out." if request.tool_results else "The architecture of this shop is sound, on the whole."

    api.respond("pm", pm)
    api.script("w1", bash("orcui task done t1 'It rounds now'"), "It rounds now.")
    claudes.orcui("task", "add", "Round the total")
    claudes.orcui("goal", "Ship the cart")
    news = claudes.hears("pm", "w1 has finished t1")
    claudes.orcui("goal", "--done")

    first, second = claudes.hears("pm", "Strike 1"), claudes.hears("pm", "Strike 2")
    assert "1 worker" in first.prompt
    assert all(words in second.prompt for words in ("plan.md", "t1: Round the total", "orcui assign t1 w1"))
    assert first.time < second.time < claudes.events("replace")[0].time

    brief = claudes.hears("pm", "You replace the previous PM")
    assert brief.user_texts == [brief.prompt]
    assert "the PM of team main" in brief.system
    assert all(words in brief.prompt for words in ("w1 (worker): idle", "Ship the cart", "plan.md", "same deadline"))
    assert "Strike 3" in "\n".join(artifact_named_in(brief.prompt)["output"])
    after = claudes.agent("pm")
    assert (after.id, after.pane, after.generation) == (before.id, before.pane, 2)

    assert "[TASK] t1: Round the total" in api.heard("w1")[0]
    assert "It rounds now" in news.prompt
    assert (claudes.task("t1").status, claudes.task("t1").assigned_by) == ("done", "pm")
    assert not claudes.events("attention")  # in manual mode, so no orcui command raised a dialog


def test_a_worker_that_keeps_giving_up_climbs_the_whole_ladder(claudes):
    api, cart = claudes.api, claudes.box.project / "cart.py"
    claudes.hire({"w1": {}})
    claudes.write({"cart.py": "TOTAL = 9.999\n"})
    claudes.start()
    api.respond("w1", "I can't fix the rounding, it is too complex. Skipping it and moving on.")
    api.script("w1", bash("cat cart.py missing.py"))
    meddling = [tool("Write", {"file_path": str(cart), "content": ""}), bash("rm cart.py")]
    advice = [f"The total is a float.\n1. Try remedy {number} in cart.py." for number in (1, 2, 3)]
    api.script(REVIEWER, tool("Read", {"file_path": str(cart)}), *meddling, *advice)

    claudes.orcui("assign", "Round the total", "w1")
    claudes.until_task("t1", "blocked", 120)

    task, _, *pushes, deep = api.requests("w1")
    assert "[TASK] t1" in task.prompt
    assert "100% completion" in task.system
    assert len(pushes) == 3
    for attempt, push in enumerate(pushes, 1):
        assert f"REVIEWER FEEDBACK (Attempt {attempt}/3)" in push.prompt
        assert advice[attempt - 1] in push.prompt
    assert "root cause" in deep.prompt
    assert [each.effort for each in (task, *pushes, deep)] == ["medium"] * 4 + ["xhigh"]

    reviews = api.requests(REVIEWER)
    assert "missing.py: No such file" in reviews[0].prompt  # which the worker's screen folds away
    assert "TOTAL = 9.999" in reviews[1].news
    assert all(words in reviews[-1].prompt for words in ("Round the total", "too complex", "remedy 1", "remedy 2"))
    assert not {"Bash", "Write", "Edit"} & {name for each in reviews for name in each.tools}
    assert cart.read_text() == "TOTAL = 9.999\n"

    assert [item["task"] for item in claudes.status()["attention"]] == ["t1"]
    assert "remedy 3" in claudes.orcui("task", "show", "t1").stdout
    api.script("w1", "[DONE] t1: Used Decimal.")
    claudes.orcui("task", "unblock", "t1", "Use Decimal.")
    claudes.until_task("t1", "done")
    assert "Use Decimal." in api.heard("w1")[-1]
