"""The life of a permanent worker on the real Claude Code: planned resets, compaction, preemption and cost."""

import json
import re
from pathlib import Path

import pytest

from tests.support.anthropic_api import COMPACTION, REVIEWER, SUBAGENT, bash, say, tool
from tests.support.claude_crew import MAY_RUN_ANYTHING, artifact_named_in, writing
from tests.support.sandbox import until

pytestmark = pytest.mark.real

FIELDS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_read": "cache_read_input_tokens",
    "cache_write": "cache_creation_input_tokens",
}


def finishes(request):
    task = re.findall(r"\[TASK\] (t\d)", request.text)[-1]
    return f"[DONE] {task}: Finished."


def assert_the_report_counts_as_the_api_did(claudes, **asked_as):
    """Claude Code may write a turn's usage only after it has drawn the turn."""

    def reported():
        return {each["name"]: each["tokens"] for each in json.loads(claudes.orcui("report", "--json").stdout)["agents"]}

    def served():
        return {
            name: {ours: sum(claudes.api.tokens(each)[theirs] for each in who) for ours, theirs in FIELDS.items()}
            for name, who in asked_as.items()
        }

    until(lambda: reported() == served(), "the report has every token", detail=lambda: f"{reported()}\n{served()}")


def test_the_sixth_task_starts_afresh_with_the_role_and_the_report_counts_every_token(claudes):
    api = claudes.api
    claudes.hire({})
    claudes.write({"role.md": "Mind the pennies.\n", "TASKS.md": "".join(f"- [ ] Job {n}\n" for n in range(1, 7))})
    claudes.start()
    claudes.orcui("spawn", "w1", "--permanent", "role.md")
    looks = bash("orcui status", "Looking first.", thinking="Hm.", usage={"output_tokens": 777})
    api.script("w1", looks, "I can't fix this. Skipping it.")
    api.respond("w1", finishes)
    api.script(REVIEWER, "1. Try again.")

    claudes.orcui("task", "import", "TASKS.md")
    claudes.until_task("t6", "done", 120)

    fifth, sixth = claudes.hears("w1", "[TASK] t5"), claudes.hears("w1", "[TASK] t6")
    assert "[TASK] t1" in fifth.text
    assert api.requests("w1")[-2:] == [fifth, sixth]
    assert sixth.user_texts == [sixth.prompt]
    assert "Mind the pennies." in sixth.system
    assert "Job 5" in Path(artifact_named_in(sixth.prompt)["conversation"]).read_text()
    assert_the_report_counts_as_the_api_did(claudes, w1=["w1"], reviewer=[REVIEWER])


def test_waiting_for_a_subagent_is_no_stop_and_its_tokens_are_counted(claudes):
    api = claudes.api
    claudes.hire({"w1": {}})
    claudes.start()
    errand = {"description": "Look", "prompt": "SUBTASK: find the total.", "run_in_background": True}
    api.script("w1", tool("Agent", errand), "A subagent is looking.", "[DONE] t1: Rounded.")
    finish = claudes.stall(SUBAGENT)

    claudes.orcui("assign", "Round the total", "w1")
    claudes.until(lambda: "A subagent is looking." in claudes.screen("w1"), "its turn ends")
    claudes.let_pass(3)
    finish.set()
    claudes.until_task("t1", "done")

    assert not claudes.events("nudge", "setback", "human")
    assert api.tokens(SUBAGENT)
    assert_the_report_counts_as_the_api_did(claudes, w1=["w1", SUBAGENT])


def test_an_idle_team_sends_no_request(claudes):
    claudes.hire({"pm": {"role": "pm"}, "w1": {}})
    claudes.start(
        strikes={"first": "1s", "second": "2s", "replace": "3s", "cooldown": "1s"},
        reset={"after": "2s"},
        timing={"silence": "2s", "stall": "2s"},
    )
    claudes.let_pass(6)

    assert claudes.api.requests() == []
    assert [(each["state"], each["generation"]) for each in claudes.status()["agents"]] == [("idle", 1)] * 2, (
        claudes.story()
    )
    assert not claudes.status()["attention"]


@pytest.mark.parametrize("by", ["orcui", "the CLI"])
def test_a_compaction_leaves_an_artifact_and_the_agent_has_its_task_afterwards(claudes, by):
    api = claudes.api
    claudes.hire({"w1": {}})
    claudes.start()
    claudes.orcui("send", "w1", "Good morning.")
    claudes.until_rest("w1")
    full = {"input_tokens": 990_000} if by == "the CLI" else {}
    api.script("w1", bash("orcui send human 'Round up or down?'", usage=full), say("I have asked the human."))
    claudes.orcui("assign", "Round the total", "w1")
    claudes.until(lambda: "asked" in claudes.agent("w1").conversation.last_reply, "its turn ends")
    if by == "orcui":
        assert "Compacted" in claudes.orcui("compact", "w1").stdout
    api.script("w1", "[DONE] t1: Rounded down.")
    claudes.orcui("send", "w1", "Down.")
    claudes.until_task("t1", "done")

    (compaction,) = api.requests(COMPACTION)
    after = next(each for each in api.requests("w1") if each.time > compaction.time)
    assert "We worked on the cart." in after.text
    assert "You are w1" in after.system
    told = after.text.partition("Your conversation was compacted.")[2]
    assert "[TASK] t1: Round the total" in told
    artifact = artifact_named_in(told)
    assert "Round the total" in json.dumps(artifact["task"])
    assert "Round up or down?" in Path(artifact["conversation"]).read_text()
    assert len(api.requests("w1")) == 4
    assert (claudes.agent("w1").generation, claudes.agent("w1").compaction.count) == (1, 1)
    assert not claudes.events("human", "rung", "nudge")


def test_a_critical_task_preempts_and_the_first_resumes_with_its_edits(claudes):
    api, box = claudes.api, claudes.box
    claudes.hire({"w1": {"worktree": True, "args": MAY_RUN_ANYTHING}})
    claudes.commit({"cart.py": "old\n"})
    claudes.start()
    api.script("w1", bash(writing({"half.txt": "half done"})))
    claudes.stall("w1")
    claudes.orcui("assign", "Round the total", "w1")
    claudes.until(lambda: len(api.requests("w1")) == 2, "it is in mid-task")

    listings = []

    def worker(request):
        if request.tool_results:
            listings.append(request.tool_results[0].split())
            return finishes(request)
        return bash("touch fix.txt; ls") if "[TASK]" in request.prompt else "Stopped."

    api.respond("w1", worker)
    claudes.orcui("assign", "The shop is down", "w1", "--priority", "critical")
    claudes.until_task("t1", "done")

    assert re.findall(r"\[TASK\] (t\d)", "\n".join(api.heard("w1"))) == ["t1", "t2", "t1"]
    assert "begun earlier" in api.heard("w1")[-1]
    assert listings == [["cart.py", "fix.txt"], ["cart.py", "fix.txt", "half.txt"]]
    assert claudes.task("t2").status == "done"
    assert box.git("show", "orcui/main:half.txt") == "half done"
    assert not claudes.events("human", "rung", "nudge")
