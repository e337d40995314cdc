"""Each command that a refusal or a reply names, run by whoever was told."""

import pytest

from orcui.model import command, effect, work
from tests.remedies.printed import QUOTED, covers
from tests.rules.table import DIALOG, SOLO, TEAM, Table, config

TWO_TEAMS = {**TEAM, "boss": {"role": "pm", "team": "web"}, "cat": {"team": "web"}}


def put_down(table, how):
    if how == "failed":
        while table.agent("ann").want != "failed":
            table.crash("ann")
    elif how == "killed":
        table.must(command.Kill("ann", force=True))
    else:
        table.must(command.Demote("ann"))
        table.must(command.Kill("ann"), by="pm")


@covers("commands/preconditions.running: orcui spawn {}")
@pytest.mark.parametrize("by", [None, "pm", "bob", "boss"])
@pytest.mark.parametrize("how", ["failed", "killed", "ended"])
def test_whoever_finds_an_agent_down_starts_it_or_asks_the_human(prompt, how, by):
    table = Table(TWO_TEAMS)
    put_down(table, how)
    prompt.follow(table, prompt.refusal(table, "orcui send ann Hello", by), by, TEXT="Please start ann")
    if by is None or (by, how) == ("pm", "ended"):
        assert table.do(command.Send("ann", "Hello"), by).ok
    else:
        assert f"question:{by}" in table.attention


@covers("cli/agents.attach: orcui spawn {}")
def test_an_agent_with_no_pane_gets_one(prompt):
    table = Table()
    put_down(table, "killed")
    prompt.follow(table, prompt.refusal(table, "orcui attach ann"))
    prompt.run(table, "orcui attach ann")
    assert prompt.attached == ["%ann"]


@covers("model/errors: orcui send human TEXT")
@pytest.mark.parametrize(
    ("by", "line"),
    [
        ("ann", "orcui pause"),
        ("ann", "orcui reload"),
        ("pm", "orcui kill ann --force"),
        ("pm", "orcui spawn eve --permanent role.md"),
    ],
)
def test_an_agent_asks_for_what_only_the_human_may_do(prompt, by, line):
    table = Table()
    prompt.follow(table, prompt.refusal(table, line, by), by, TEXT="Would you?")
    assert table.attention == [f"question:{by}"]


@covers("commands/__init__.permit: orcui send human TEXT")
def test_an_agent_whose_command_is_newer_than_the_engine_tells_the_human(prompt):
    table = Table()
    prompt.follow(table, table.do(command.Command(), by="ann").text, "ann", TEXT="orcui needs a restart")
    assert table.attention == ["question:ann"]


@covers("commands/agents.spawn: orcui reset {}", "commands/agents.kill: orcui reset {}")
@covers("commands/agents.kill: orcui kill {} --force")
@pytest.mark.parametrize("by", [None, "pm"])
@pytest.mark.parametrize("line", ["orcui spawn ann", "orcui kill ann"])
def test_a_running_agent_is_reset_or_stopped(prompt, line, by):
    table = Table()
    prompt.follow(table, prompt.refusal(table, line, by), by)
    stopped = (line, by) == ("orcui kill ann", None)
    assert (table.agent("ann").generation, table.agent("ann").want) == (2, "stopped" if stopped else "running")


def test_no_reset_is_offered_where_it_would_be_refused(prompt):
    table = Table(TWO_TEAMS)
    assert not QUOTED.search(prompt.refusal(table, "orcui spawn ann", "boss"))
    put_down(table, "killed")
    assert not QUOTED.search(prompt.refusal(table, "orcui kill ann"))
    table.hold(effect.Start)
    table.do(command.Reset("bob"))
    assert not QUOTED.search(prompt.refusal(table, "orcui spawn bob"))


@covers("commands/agents.compact: orcui reset {}")
def test_an_agent_that_cannot_be_compacted_is_reset(prompt):
    table = Table({"ann": {"kind": "generic", "command": "./loop"}})
    prompt.follow(table, prompt.refusal(table, "orcui compact ann"))
    assert table.agent("ann").generation == 2


@covers("commands/agents.release: orcui kill {}")
@pytest.mark.parametrize("name", ["ann", "eve"])
def test_an_agent_that_cannot_be_released_is_stopped(prompt, name):
    table = Table()
    table.must(command.Spawn("eve"))
    prompt.follow(table, prompt.refusal(table, f"orcui release {name}"))
    assert table.agent(name).want == "stopped"


@covers("commands/agents.spawn: orcui goal TEXT --team {}")
def test_a_new_pm_is_given_a_goal_in_place_of_a_task(prompt):
    table = Table()
    refusal = prompt.refusal(table, "orcui spawn boss --role pm --team web --task Plan")
    prompt.run(table, "orcui spawn boss --role pm --team web")
    prompt.follow(table, refusal, TEXT="Ship the site")
    assert "Ship the site" in table.last("boss")


@covers("commands/agents.answer: orcui attach {}", "rules/outcomes._report: orcui attach {}")
def test_a_dialog_that_orcui_cannot_answer_is_shown(prompt):
    table = Table(SOLO)
    for screen in ({}, {"held_back": True, "draft": "half a"}):
        table.show("ann", "waiting", **screen)
        prompt.follow(table, prompt.refusal(table, "orcui answer ann 1"))
    table.show("ann", "waiting", **DIALOG)
    table.answers[effect.PressChoice] = lambda it: False
    prompt.follow(table, prompt.run(table, "orcui answer ann 1"))
    assert prompt.attached == ["%ann"] * 3


@covers("commands/tasks.find_or_add: orcui task unblock {}")
def test_a_blocked_task_is_freed(prompt):
    table = Table()
    table.must(command.BlockTask(table.add(), "No key yet"))
    prompt.follow(table, prompt.refusal(table, "orcui assign t1 ann", "pm"))
    assert table.status() == "in_progress"


@covers("commands/reports.finish: orcui task accept {}")
def test_a_task_that_cannot_be_checked_is_accepted(prompt):
    table = Table(check="pytest")
    prompt.follow(table, prompt.refusal(table, f"orcui task done {table.add()}"))
    assert table.task().result == "accepted"


@covers('commands/reports.report_done: orcui note "what you changed and learned"')
def test_an_ephemeral_worker_can_report_once_it_has_left_a_note(prompt):
    table = Table()
    table.must(command.Spawn("eve", task="Fix the cart"))
    prompt.follow(table, prompt.refusal(table, "orcui task done", "eve"), "eve")
    prompt.run(table, "orcui task done", "eve")
    assert table.status() == "checking"


@covers("commands/configuration.configure: orcui kill {} --force")
def test_an_agent_that_is_no_longer_defined_is_stopped(prompt):
    table = Table()
    prompt.config = config(SOLO)
    prompt.follow(table, prompt.run(table, "orcui reload"))
    assert [name for name, agent in table.state.agents.items() if agent.want == "running"] == ["ann"]


@covers("commands/configuration._check_definition: orcui release {}")
def test_an_adopted_agent_makes_way_for_its_definition(prompt):
    table = Table(SOLO)
    table.adopt("bob")
    prompt.config = config(TEAM)
    prompt.follow(table, prompt.refusal(table, "orcui reload"))
    prompt.run(table, "orcui reload")
    assert table.agent("bob").defined


@covers("commands/control.pause: orcui resume", "commands/control.resume: orcui resume")
@pytest.mark.parametrize("lines", [["orcui pause ann"], ["orcui pause"], ["orcui pause", "orcui resume ann"]])
def test_a_pause_is_lifted(prompt, lines):
    table = Table(SOLO)
    said = [prompt.run(table, line) for line in lines][-1]
    table.add()
    assert table.status() == "pending"
    prompt.follow(table, said)
    assert table.status() == "in_progress"


@covers("rules/final_replies._down: orcui down")
def test_going_down_is_finished_once_tmux_answers(prompt):
    table = Table(SOLO)
    table.blind, table.state.meta.faults["tmux"] = True, "tmux does not answer."
    refusal = prompt.refusal(table, "orcui down")
    table.blind, table.state.meta.faults = False, {}
    assert "orcui is down" in prompt.follow(table, refusal) and table.panes == {}


@covers('cli/tasks.list_: orcui task add "TEXT"')
def test_an_empty_board_gets_a_task(prompt):
    table = Table()
    prompt.follow(table, prompt.run(table, "orcui task list"), TEXT="Fix the cart")
    assert "Fix the cart" in prompt.run(table, "orcui task list")


@covers("client/report._headline: orcui task keep {}")
def test_tasks_that_changed_nothing_are_kept(prompt):
    table = Table(SOLO)
    table.answers[work.Propose] = lambda it: table.candidate(it, files=())
    for _ in range(2):
        table.assign()
        table.claims("ann")
        table.claims("ann")
    headline = next(line for line in prompt.run(table, "orcui report --json").split('"') if "task keep" in line)
    prompt.follow(table, headline)
    assert [task.phase.kept for task in table.tasks.values()] == [True, True]


@pytest.mark.parametrize("by", [None, "pm"])
@pytest.mark.parametrize(("line", "listed"), [("orcui reset nobody", "bob"), ("orcui task cancel t9", "Fix the cart")])
def test_a_wrong_name_leads_to_the_list_of_right_ones(prompt, line, listed, by):
    table = Table()
    table.add()
    assert listed in prompt.follow(table, prompt.refusal(table, line, by), by)


def test_a_full_queue_says_why_it_is_held():
    table = Table(SOLO)
    table.show("ann", "idle", draft="half a")
    while (reply := table.do(command.Send("ann", "Hello"))).ok:
        pass
    assert "draft" in reply.text
