"""A night with the real Claude Code and Codex, in which a question, a stall and a usage limit stop nothing."""

import re
import threading
import time

import pytest

from tests.support.anthropic_api import AnthropicApi
from tests.support.claude_crew import MAY_RUN_ANYTHING
from tests.support.codex_cli import OUTSIDE_TMP
from tests.support.mixed_crew import Apis, MixedCrew
from tests.support.ntfy import Ntfy
from tests.support.openai_api import OpenAiApi
from tests.support.sandbox import Sandbox
from tests.support.scripted_api import bash, say, usage_limit

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]
AGENTS = {
    "claude": {"kind": "claude", "worktree": True, "args": MAY_RUN_ANYTHING},
    "codex": {"kind": "codex", "standby": True},
}
SETTINGS = {
    "check": "! grep -L finished *.txt | grep .",
    "review": {"when": "never"},
    "reset": {"after_tasks": 0},
    "timing": {"park": "2s", "stall": "4s"},
}
QUESTION = "Which currency?\n1. Euros\n2. Dollars"
TASKS = [f"t{number}" for number in range(1, 11)]
ASKS, STALLS, LIMITED = "t2", "t4", "t8"


@pytest.fixture
def night():
    box = Sandbox(OUTSIDE_TMP)
    with AnthropicApi() as claude, OpenAiApi() as codex:
        crew = MixedCrew(box, Apis(claude=claude, codex=codex))
        crew.hire(AGENTS, subscription=True)
        yield crew
        faults = crew.faults()
        box.close()
    assert not faults


def model(name, mishaps):
    """It adds a line to each task's file. A task in `mishaps` gets a first line, and then those replies."""

    def respond(request):
        handed = re.findall(r"\[TASK\] (t\d+)", "\n".join(request.user_texts))
        if not handed:
            return "Ready."
        task = handed[-1]
        if mishaps.get(task):
            return mishaps[task].pop(0)
        if "[TASK]" not in request.prompt:
            return "That is all."
        return bash(f"echo finished by {name} >> {task}.txt && orcui task done {task} 'Wrote it'")

    return respond


def begun(task):
    return bash(f"echo begun by claude > {task}.txt && orcui note 'The first line of {task} is written'")


def add(night, tasks):
    night.commit({"todo.md": "".join(f"- [ ] Write {task}.txt\n" for task in tasks)})
    night.orcui("task", "import", "todo.md")


def cloned(night):
    clone = night.box.root / "clone"
    night.box.git("clone", "-q", "--branch", "orcui/main", night.box.project, clone)
    return {path.stem: path.read_text().splitlines() for path in clone.glob("*.txt")}


def until_in_reserve(night):
    night.until(lambda: night.agent("codex").in_reserve and not night.agent("codex").cycle, "the standby is stopped")
    assert not night.box.processes("codex-bin")


@pytest.fixture
def phone(night):
    with Ntfy(night.box) as ntfy:
        yield ntfy


def test_nine_of_ten_tasks_end_done_with_no_human_and_the_phone_finishes_the_tenth(night, phone):
    hang = say("Thinking.", stall=threading.Event())
    mishaps = {
        ASKS: [begun(ASKS), bash(f"orcui send human '{QUESTION}'"), "I have asked, and wait for the answer."],
        STALLS: [begun(STALLS), hang, hang],
        LIMITED: [begun(LIMITED), usage_limit(time.time() + 3 * 3600)],
    }
    night.api["claude"].respond("claude", model("claude", mishaps))
    night.api["codex"].respond("codex", model("codex", {}))
    night.start(ready=False, phone={"url": phone.url}, **SETTINGS)
    add(night, TASKS)

    for task in TASKS:
        if task != ASKS:
            night.until_task(task, "done", 200)
    until_in_reserve(night)
    assert not night.events("human", "rung")
    assert (night.task(ASKS).status, night.task(ASKS).reason) == ("blocked", "question")
    assert [(each.agent, each.task) for each in night.events("failover")] == [("codex", LIMITED)]
    assert f"The first line of {LIMITED} is written" in night.hears("codex", f"[TASK] {LIMITED}").prompt
    assert f"[TASK] {LIMITED}" in night.api["codex"].requests("codex")[0].prompt
    assert [each.task for each in night.events("interrupt")] == [STALLS]

    phone.press(phone.until_shown(f"{ASKS}.txt) asks"), "1.")
    night.until_task(ASKS, "done", 200)
    until_in_reserve(night)
    resumed = night.hears("codex", f"[TASK] {ASKS}").prompt
    assert "Which currency?" in resumed
    assert resumed.count("Euros") > resumed.count("Dollars")
    night.until(lambda: not phone.shown(f"{ASKS}.txt) asks"), "the question is withdrawn")

    assert cloned(night) == {
        **{task: ["finished by claude"] for task in TASKS[:7]},
        **{task: ["finished by codex"] for task in TASKS[8:]},
        STALLS: ["begun by claude", "finished by claude"],
        LIMITED: ["begun by claude", "finished by codex"],
        ASKS: ["begun by claude", "finished by codex"],
    }
    assert night.agent("claude").state == "limited"
    assert f"[TASK] {LIMITED}" in night.api["claude"].requests("claude")[-1].text


def test_a_task_moves_from_a_claude_that_stands_at_the_menu_of_its_weekly_limit(night):
    mishaps = {"t1": [begun("t1"), usage_limit(time.time() + 3 * 86400, "seven_day")]}
    night.api["claude"].respond("claude", model("claude", mishaps))
    night.api["codex"].respond("codex", model("codex", {}))
    night.start(ready=False, **SETTINGS)
    night.orcui("pause", "codex")
    add(night, ["t1"])
    night.until(lambda: night.agent("claude").state == "limited" and night.agent("claude").seen.choices, "its menu")
    night.orcui("resume", "codex")

    night.until_task("t1", "done", 100)
    assert cloned(night) == {"t1": ["begun by claude", "finished by codex"]}
    assert night.agent("claude").state == "limited"
    assert len(night.api["claude"].requests("claude")) == 2


def test_a_hard_budget_in_dollars_interrupts_claude_in_a_long_command(night):
    costly = bash("echo begun by claude > t1.txt && sleep 4321", usage={"output_tokens": 50_000})
    night.api["claude"].respond("claude", model("claude", {"t1": [costly]}))
    night.start(ready=False, budget={"dollars": 0.25, "hard": True}, **SETTINGS | {"timing": {}})
    add(night, ["t1"])

    night.until(lambda: night.task("t1").reason == "budget" and night.agent("claude").state == "idle", "it is parked")
    assert not night.box.processes("4321")
    night.orcui("resume")
    night.until_task("t1", "done")
    assert cloned(night) == {"t1": ["begun by claude", "finished by claude"]}
    assert "Do nothing more" not in night.hears("claude", "was begun earlier").prompt
    assert not night.events("human", "rung")


@pytest.mark.long
def test_claude_is_interrupted_before_its_models_first_word_and_later_in_a_command_that_hangs(night):
    def finish(task):
        return bash(f"echo finished > {task}.txt && orcui task done {task} 'Wrote it'")

    silence = say("Too late.", hold=threading.Event())
    night.api["claude"].script("claude", silence, finish("t1"), "Done.", bash("sleep 4321"), finish("t2"))
    night.start(ready=False, **SETTINGS | {"timing": {"stall": "3s"}})
    add(night, ["t1", "t2"])

    night.until_task("t2", "done", 200)
    assert "[TASK] t1" in night.hears("claude", "interrupted you").text
    assert ["a command still runs" in each.evidence["rule"] for each in night.events("interrupt")] == [False, True]
    assert not night.box.processes("4321")
    assert not night.events("human", "rung", "parked")
