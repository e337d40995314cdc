"""The real Codex, Gemini CLI and Claude Code in one team, judged by what their scripted APIs received."""

import re
import time

import pytest

from tests.support.anthropic_api import AnthropicApi
from tests.support.claude_crew import writing
from tests.support.codex_cli import OUTSIDE_TMP, set_up_codex
from tests.support.gemini_api import GeminiApi
from tests.support.mixed_crew import Apis, MixedCrew
from tests.support.openai_api import OpenAiApi
from tests.support.sandbox import Sandbox
from tests.support.scripted_api import COMPACTION, REVIEWER, bash, usage_limit

pytestmark = [pytest.mark.real, pytest.mark.timeout(600)]
GIVES_UP = "I can't fix test_total, so I'm skipping it."


@pytest.fixture
def team():
    box = Sandbox(OUTSIDE_TMP)
    with AnthropicApi() as claude, OpenAiApi() as codex, GeminiApi() as gemini:
        crew = MixedCrew(box, Apis(claude=claude, codex=codex, gemini=gemini))
        yield crew
        faults = crew.faults()
        box.close()
    assert not faults


@pytest.mark.long
def test_a_gemini_pm_is_replaced_and_a_codex_worker_climbs_the_ladder_under_a_claude_reviewer(team):
    team.hire({"pm": {"kind": "gemini", "role": "pm"}, "w1": {"kind": "codex"}}, also=["claude"])
    timers = {"first": "2s", "second": "8s", "replace": "14s", "cooldown": "1s"}
    team.start(strikes=timers, ladder={"reviewer_kind": "claude"})

    def pm(request):
        if "You replace the previous PM" in request.prompt:
            return bash(re.search(r"^orcui assign .*", request.prompt, re.MULTILINE)[0])
        return "The architecture of this shop is sound, on the whole."

    team.api["gemini"].respond("pm", pm)
    team.api["codex"].respond("w1", lambda _: GIVES_UP)
    team.api["claude"].script(REVIEWER, *(f"Read cart.py, line {number}." for number in (1, 2, 3)))
    team.orcui("task", "add", "Round the total")
    team.until(lambda: team.task("t1").needs_human, "t1 is blocked", 400)

    warning, brief = team.hears("pm", "Strike 2"), team.hears("pm", "You replace the previous PM")
    assert team.hears("pm", "Strike 1").time < warning.time < brief.time
    assert brief.user_texts == [brief.prompt]
    assert "the PM of team main" in brief.system
    assert team.task("t1").assigned_by == "pm"

    pushes = [team.hears("w1", f"REVIEWER FEEDBACK (Attempt {number}/3)") for number in (1, 2, 3)]
    assert [f"line {number}." in push.prompt for number, push in enumerate(pushes, 1)] == [True] * 3
    deep = team.hears("w1", "Attempt 4")
    assert deep.effort == "max" != pushes[-1].effort
    assert "[TASK] t1" in deep.user_texts[0]  # the same conversation
    assert len(team.api["codex"].requests("w1")) == 5
    assert (team.task("t1").reason, len(team.task("t1").ladder.rungs)) == ("retries", 5)
    assert not team.events("human")


@pytest.mark.parametrize("kind", ["codex", "gemini"])
@pytest.mark.long
def test_a_worker_is_reviewed_by_its_own_cli_then_reports_and_has_its_work_merged(team, kind):
    args = ["--approval-mode", "yolo"] if kind == "gemini" else []
    team.hire({"w1": {"kind": kind, "worktree": True, "args": args}})
    team.start(check="grep -q 2 cart.py")
    api = team.api[kind]
    edit = bash(writing({"cart.py": "TOTAL = 2\n"}))
    api.script("w1", GIVES_UP, edit, bash("orcui task done t1 'It is 2 now'"), "It is 2 now.")
    api.script(REVIEWER, "Set TOTAL in cart.py.")
    team.orcui("task", "add", "Round the total")
    team.until_task("t1", "done", 200)

    assert "Set TOTAL in cart.py." in team.hears("w1", "REVIEWER FEEDBACK").prompt
    assert "Reported t1 as done" in api.requests("w1")[-1].news
    assert team.task("t1").verified
    assert team.box.git("show", "orcui/main:cart.py") == "TOTAL = 2"
    assert (team.box.project / "cart.py").read_text() == "TOTAL = 1\n"
    team.orcui("merge")
    assert (team.box.project / "cart.py").read_text() == "TOTAL = 2\n"
    assert not team.events("attention", "human")

    team.until_rest("w1")
    team.orcui("compact", "w1")
    assert api.requests(COMPACTION)
    assert (team.agent("w1").compaction.count, team.agent("w1").generation) == (1, 1)


@pytest.mark.long
def test_codex_waits_out_a_usage_limit_and_is_told_once_to_continue(team):
    team.hire({"w1": {"kind": "codex"}})
    team.start(timing={"wake": "1s"})
    resets = (time.time() + 75) // 60 * 60  # it shows whole minutes
    team.api["codex"].script("w1", usage_limit(resets), "[DONE] t1: Rounded")
    team.orcui("assign", "Round the total", "w1")
    team.until_state("w1", "limited")
    assert team.agent("w1").limits.resets_time == resets
    team.write({"cart.py": "TOTAL = 2\n"})  # its edit, so that the task is no unchanged one
    team.until_task("t1", "done", 200)

    _, wake = team.api["codex"].requests("w1")
    assert wake.time >= resets
    assert "Continue where you left off" in wake.prompt
    assert not team.events("rung", "nudge", "restart", "attention")


def test_killing_an_adopted_codex_ends_its_turn_and_spares_the_server_that_others_share(team):
    api = team.api["codex"]
    set_up_codex(team.box, api)
    team.commit({"cart.py": "TOTAL = 1\n"})
    pane = team.box.tmux("new-session", "-d", "-P", "-F", "#D", "-x", "120", "-y", "40", "codex").strip()
    team.start()
    team.until(lambda: team.orcui("adopt", pane, "--name", "w1", check=False).returncode == 0, "it is adopted")
    team.until_rest("w1")
    api.script("w1", bash("sleep 4321; touch went-on"))
    team.orcui("send", "w1", "Take your time")

    team.until(lambda: team.box.processes("4321") and team.agent("w1").state == "busy", "its command runs")
    servers = team.box.processes("app-server")
    team.orcui("kill", "w1")

    assert servers
    assert all(each.is_running() for each in servers)
    assert any("turn_aborted" in path.read_text() for path in (team.box.home / ".codex/sessions").rglob("*.jsonl"))
    assert len(api.requests("w1")) == 1
