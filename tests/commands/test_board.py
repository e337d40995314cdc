import msgspec
import pytest

from orcui.model import command, effect, work
from orcui.model.task import ListItem
from tests.rules.table import SOLO, TEAM, Table

ITEMS = (
    ListItem("cart", "Fix the cart", "Totals are wrong.", after=("tax", "old")),
    ListItem("tax", "Fix the tax"),
    ListItem("old", "Done long ago", done=True),
)


def test_an_import_keeps_the_order_and_the_nesting_and_adds_only_what_is_new():
    table = Table()
    table.must(command.ImportTasks("/shop/todo.md", ITEMS))
    table.must(command.CancelTask("t2"))
    reply = table.must(command.ImportTasks("/shop/todo.md", (ListItem("new", "Ship it"), *ITEMS)))
    board = [(task.title, task.detail, task.after) for task in table.tasks.values()]
    assert board == [("Fix the cart", "Totals are wrong.", ["t2"]), ("Fix the tax", "", []), ("Ship it", "", [])]
    assert "Added 1 of 4" in reply.text


def test_an_item_nested_later_holds_back_its_parent():
    table = Table()
    table.must(command.ImportTasks("/shop/todo.md", (ListItem("cart", "Fix the cart"),)))
    table.must(command.ImportTasks("/shop/todo.md", ITEMS))
    assert table.task("t1").after == ["t2"]


def test_only_with_sync_is_a_done_task_ticked_even_one_done_before():
    table = Table(SOLO)
    table.must(command.ImportTasks("/shop/todo.md", ITEMS))
    table.finishes("ann")
    assert table.ran(effect.Tick) == []
    table.must(command.ImportTasks("/shop/todo.md", ITEMS, sync=True))
    table.finishes("ann")
    assert [it.key for it in table.ran(effect.Tick)] == ["tax", "cart"]


def test_an_edit_changes_only_what_it_names_and_reaches_the_worker():
    table = Table(SOLO)
    table.add(role="worker", check="make", priority="high")
    table.must(command.EditTask("t1", "Fix the tax\nIn euros.", role=""))
    task = table.task()
    assert (task.title, task.role, task.check, task.priority) == ("Fix the tax", None, "make", "high")
    assert "has been changed" in table.last("ann") and "In euros." in table.last("ann")


def test_an_edit_reaches_a_worker_whose_task_is_still_on_its_way():
    table = Table(SOLO)
    table.show("ann", "idle", accepts_text=False)
    table.assign()
    table.must(command.EditTask("t1", "Fix the tax"))
    table.show("ann", "idle")
    assert "Fix the tax" in table.last("ann")


def test_a_task_can_be_moved_ahead_of_another():
    table = Table()
    for priority in ("high", "high", "low"):
        table.add(priority=priority)
    table.must(command.EditTask("t3", before="t2"))
    assert [task.id for task in table.state.ready_tasks("main")] == ["t1", "t3", "t2"]


def test_a_long_first_line_is_kept_whole_in_the_detail():
    table = Table()
    table.add("word " * 100)
    assert (len(table.task().title), table.task().detail) == (200, ("word " * 100).strip())


def test_the_human_closes_a_task_by_done_only_where_nothing_could_be_checked():
    table = Table()
    table.must(command.FinishTask(table.add()))
    assert "task accept t2" in table.do(command.FinishTask(table.add(check="make"))).text
    table.must(command.AcceptTask("t2"))
    assert {(task.status, task.verified) for task in table.tasks.values()} == {("done", False)}


def test_accepting_a_blocked_task_says_where_its_edits_are():
    table = Table({"ann": {"worktree": True}})
    table.assign()
    table.gives_up_for_good("ann")
    assert "git cherry-pick squashed" in table.must(command.AcceptTask("t1")).text
    assert (table.status(), table.ran(work.LandTasks), table.attention) == ("done", [], [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (command.EditTask("t1", after=("t3",)), "cycle"),
        (command.EditTask("t1", after=("t1",)), "cycle"),
        (command.EditTask("t1", priority="low", before="t9"), "no task 't9'"),
        (command.EditTask("t1", priority="low", role="a b"), "cannot name a role"),
        (command.AddTask("New", after=("t9",)), "no task 't9'"),
        (command.AddTask(" \x1b[0m\n"), "empty"),
        (command.AddTask("x" * 100_001), "over 100,000 bytes"),
        (command.AddTask("New", team="nobody"), "no team nobody"),
        (command.AddTask("New", role="../../etc/motd"), "cannot name a role"),
        (command.Assign("New", role="pm"), "takes no task"),
        (command.Assign("New", "pm"), "takes no task"),
        (command.Assign("New", "nobody"), "no agent named"),
        (command.Assign("t9", "ann"), "no task 't9'"),
        (command.Assign("t4", "ann"), "already cancelled"),
        (command.Assign("t5", "ann"), "task unblock t5"),
        (command.UnblockTask("t1"), "does not wait for you"),
        (command.BlockTask("t5"), "already blocked"),
        (command.FinishTask(), "Name the task"),
        (command.SetGoal(None), "no open goal"),
        (command.Send("ann", ""), "empty"),
        (command.Merge("nobody"), "no team nobody"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_refusal_names_its_cause_and_changes_nothing(given, cause):
    table = Table()
    table.add(after=(table.add(after=(table.add(),)),))
    table.must(command.CancelTask(table.add()))
    table.must(command.BlockTask(table.add()))
    before = msgspec.json.encode(table.state)
    reply = table.do(given)
    assert (reply.ok, msgspec.json.encode(table.state)) == (False, before)
    assert cause in reply.text


@pytest.mark.parametrize(("agents", "hinted"), [(TEAM, True), (SOLO, False)])
def test_an_import_says_that_the_pm_is_told(agents, hinted):
    reply = Table(agents).must(command.ImportTasks("/shop/todo.md", ITEMS))
    assert ("pm is told" in reply.text) == hinted


def test_a_list_that_has_grown_never_closes_a_cycle_with_the_humans_own_order():
    table = Table()
    cart, tax = ListItem("cart", "Fix the cart"), ListItem("tax", "Fix the tax")
    table.must(command.ImportTasks("TODO.md", (cart, tax)))
    table.must(command.EditTask("t2", after=("t1",)))
    grown = (ListItem("cart", "Fix the cart", after=("sum",)), ListItem("sum", "Fix the sum", after=("tax",)), tax)
    table.must(command.ImportTasks("TODO.md", grown))
    assert [task.after for task in table.tasks.values()] == [[], ["t1"], ["t2"]]
