import msgspec
import pytest

from orcui.commands import TABLE
from orcui.model import command
from orcui.model.issues import IssueListing
from orcui.model.settings import Config
from tests.rules.table import TEAM, Table

HUMAN_ONLY = [
    command.PhonePress("b1", 1),
    command.PhoneText("id", 0, "yes"),
    command.Kill("ann", force=True),
    command.UnblockTask("t3"),
    command.AcceptTask("t1"),
    command.AnswerTask("t1", "Euros"),
    command.KeepTasks(("t1",)),
    command.RejectTask("t1", "why"),
    command.AddTask("New", check="true"),
    command.EditTask("t1", check=""),
    command.Merge(),
    command.PushPulls(),
    command.RepairPull("t1"),
    command.Answer("ann", "1"),
    command.Pause(),
    command.Resume(),
    command.DryRun(True),
    command.Configure(Config()),
    command.Down(),
    command.Adopt("%1"),
    command.Release("ann"),
    command.Demote("ann"),
    command.Promote("temp"),
    command.Remove("gone"),
    command.ReadNotes(),
    command.Unpause(),
    command.ImportTasks("/shop/todo.md", ()),
    command.ImportIssues(IssueListing("https://forge.example/owner/shop", "orcui")),
    command.Spawn("new", permanent="role.md"),
    command.SetGoal("Rest"),
]
MANAGING = [
    command.AddTask("New"),
    command.EditTask("t1", priority="high"),
    command.Assign("New", "bob"),
    command.CancelTask("t1"),
    command.BlockTask("t1"),
    command.FinishTask("t1"),
    command.SetGoal(None),
    command.Spawn("new"),
    command.Reset("ann"),
    command.Compact("ann"),
    command.Kill("temp"),
]
ANYONES = [command.Send("pm", "Hello"), command.Send("human", "Hello"), command.WriteNote("Hm"), command.Compacting()]
IN_ANOTHER_TEAM = [
    command.AddTask("New", team="web"),
    command.Assign("New", "cy"),
    command.Assign("t2", "bob"),
    command.EditTask("t2", priority="low"),
    command.CancelTask("t2"),
    command.FinishTask("t2"),
    command.SetGoal(None, "web"),
    command.Spawn("new", team="web"),
    command.Spawn("gone", team="main"),
    command.Reset("cy"),
    command.Compact("cy"),
]


@pytest.fixture
def table():
    table = Table({**TEAM, "cy": {"team": "web"}})
    table.assign()
    table.assign("Style it", "cy")
    table.must(command.BlockTask(table.add()))
    table.must(command.Spawn("temp"))
    table.must(command.Spawn("gone", team="web"))
    table.crash("gone", clean=True)
    for team in ("main", "web"):
        table.must(command.SetGoal("Ship", team))
    return table


def assert_refused(table, given, by):
    before = msgspec.json.encode(table.state)
    assert not table.do(given, by).ok
    assert msgspec.json.encode(table.state) == before
    assert (table.events[-1].kind, table.events[-1].actor) == ("refused", by)


def test_these_lists_and_the_table_cover_every_command():
    assert set(map(type, HUMAN_ONLY + MANAGING + ANYONES)) == set(TABLE) == set(command.Command.__subclasses__())


@pytest.mark.parametrize("by", ["pm", "ann"])
def test_no_agent_may_give_the_humans_commands(table, by):
    for given in HUMAN_ONLY:
        assert_refused(table, given, by)


@pytest.mark.parametrize("given", MANAGING, ids=lambda given: type(given).__name__)
def test_a_pm_manages_its_team_and_a_worker_does_not(table, given):
    assert_refused(table, given, "bob")
    table.must(given, by="pm")


@pytest.mark.parametrize("given", IN_ANOTHER_TEAM, ids=lambda given: type(given).__name__)
def test_a_pm_does_not_manage_another_team(table, given):
    assert_refused(table, given, "pm")


def test_a_worker_sends_messages_and_reports_on_its_own_task_in_its_own_name(table):
    for given in (*ANYONES, command.FinishTask()):
        table.must(given, by="ann")
    assert "From ann: Hello" in table.last("pm")
    assert {table.logged(kind)[-1].actor for kind in ("letter", "note", "task")} == {"ann"}


def test_a_pm_cannot_undo_the_humans_kill_or_the_restart_limit(table):
    table.must(command.Kill("bob", force=True))
    for _ in range(4):
        table.crash("ann")
    for name in ("ann", "bob"):
        for given in (command.Spawn(name), command.Reset(name), command.Assign("New", name)):
            assert_refused(table, given, "pm")


def test_a_pm_cannot_close_a_task_that_nobody_worked_on(table):
    assert_refused(table, command.FinishTask(table.add()), "pm")


def test_a_pm_cannot_spawn_without_end(table):
    assert [table.do(command.Spawn(f"w{number}"), by="pm").ok for number in range(11)] == [True] * 9 + [False] * 2


def test_a_stopped_agent_gives_no_command(table):
    table.must(command.Kill("temp"))
    assert_refused(table, command.Send("pm", "Hello"), "temp")
