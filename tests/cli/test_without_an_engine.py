import pytest

from tests.cli.shell import WORKS_ON, as_agent, facts, has_offset, refusal
from tests.support.trials import is_alive, users_agent

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def test_the_board_works_and_says_that_nothing_is_supervising(crew):
    crew.stand_in("ann")
    crew.save()
    first = crew.orcui("task", "add", "-", stdin="Fix the cart\nTotals are wrong.")
    assert (first.stdout, "Nothing is supervising" in first.stderr) == ("t1: Fix the cart\n", True)
    options = ("--priority", "high", "--role", "backend", "--after", "t1", "--check", "make test")
    assert facts(crew, "--project", crew.box.project, "task", "add", "Ship", "it", *options, cwd="/")["id"] == "t2"
    shown = facts(crew, "task", "show", "t2")
    wanted = {"title": "Ship it", "priority": "high", "role": "backend", "after": ["t1"], "check": "make test"}
    assert shown.items() >= wanted.items() and has_offset(shown["created"])
    assert "cycle" in refusal(crew, 1, "task", "edit", "t1", "--after", "t2")
    crew.orcui("task", "edit", "t2", "Ship it soon", "--no-after", "--priority", "low")
    crew.orcui("task", "block", "t1", "no key")
    assert [(each["task"], each["remedy"]) for each in crew.status()["attention"]] == [("t1", "orcui task unblock t1")]
    crew.orcui("task", "unblock", "t1", "It is in .env")
    assert "It is in .env" in crew.orcui("task", "show", "t1").stdout
    crew.orcui("task", "cancel", "t1")
    assert "task accept t2" in refusal(crew, 1, "task", "done", "t2")
    crew.orcui("task", "accept", "t2")
    (inner := crew.box.project / "src").mkdir()
    listed = facts(crew, "task", "list", cwd=inner)
    assert [(each["title"], each["status"], each["after"]) for each in listed] == [
        ("Fix the cart", "cancelled", []),
        ("Ship it soon", "done", []),
    ]
    assert "done (accepted)" in crew.orcui("task", "list").stdout
    assert "no task 't9'" in refusal(crew, 1, "task", "show", "t9")
    assert (crew.recorded("ann", "launches"), crew.box.processes()) == ([], [])


def test_the_humans_commands_run_to_their_end_and_no_rule_does(crew):
    crew.stand_in("ann", WORKS_ON)
    crew.stand_in("bob")
    crew.save(check="true")
    crew.orcui("task", "add", "Nobody asked for this yet")
    assert "ann is ready" in crew.orcui("spawn", "ann", "--task", "Fix the cart").stdout
    crew.until(lambda: crew.prompts("ann"), "it has its task")
    assert crew.orcui("assign", "Fix the tax", "ann").stdout == "t3 is queued for ann: it is on t2.\n"
    crew.orcui("task", "cancel", "t3")
    crew.script("ann")
    crew.orcui("reset", "ann")
    assert "[TASK] t2" in crew.prompts("ann")[-1]
    assert crew.orcui("task", "done", "t2").stdout == "t2 is done, verified (passed).\n"
    assert crew.orcui("send", "ann", "Thanks").stdout.startswith(("delivered", "queued"))
    status = crew.status()
    assert (status["engine"]["running"], status["tasks"][0]["status"]) == (False, "pending")
    assert crew.recorded("bob", "launches") == []
    crew.orcui("down")
    crew.until(lambda: crew.box.processes() == [], "nothing is left")


def test_an_agents_command_waits_in_the_inbox_for_the_next_engine(crew):
    crew.stand_in("ann", WORKS_ON)
    crew.start()
    crew.orcui("assign", "Fix the cart", "ann")
    crew.stop()
    no_tools = as_agent(crew, "ann") | {"PATH": "/nowhere"}
    assert "waits" in crew.orcui("task", "done", "t1", "it works", env=no_tools).stdout
    assert "Only the human" in refusal(crew, 1, "pause", env=no_tools)
    assert crew.task("t1").status == "in_progress"
    crew.script("ann", now="It works.")
    crew.start()
    crew.until_task("t1", "done")
    assert (crew.task("t1").summary, crew.agent("ann").generation) == ("it works", 1)


def test_adopt_release_and_a_spawn_into_a_worktree(crew):
    crew.stand_in("ann")
    crew.save()
    crew.box.git("init", "-q")
    crew.box.git("commit", "-qm", "Start", "--allow-empty")
    pane = users_agent(crew, "mine")
    assert "%99" in refusal(crew, 1, "adopt", "%99", "--name", "mine")
    crew.orcui("adopt", pane, "--name", "mine", "--role", "backend", "--team", "web")
    crew.orcui("spawn", "temp", "--worktree", "--team", "main")
    _, mine, temp = crew.status()["agents"]
    assert (mine["pane"], mine["role"], mine["team"], mine["permanent"]) == (pane, "backend", "web", False)
    assert temp["folder"] in crew.box.git("worktree", "list") and temp["folder"] != str(crew.box.project)
    assert [each["name"] for each in facts(crew, "status", cwd=temp["folder"])["agents"]] == ["ann", "mine", "temp"]
    crew.orcui("release", "mine")
    assert (list(crew.state.agents), is_alive(mine["pid"]), crew.bytes("mine")) == (["ann", "temp"], True, b"")
