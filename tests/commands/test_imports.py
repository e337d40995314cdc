from orcui.model import command, effect
from orcui.model.task import ListItem
from tests.rules.table import SOLO, Table

CHAIN = (ListItem("a", "One"), ListItem("b", "Two", after=("a",), priority="high"))


def test_a_task_of_release_1_is_known_by_its_former_key_and_then_ticked_by_the_new():
    table = Table(SOLO)
    table.must(command.ImportTasks("TODO.md", (ListItem("old", "One %%soon%%"),)))
    table.must(command.ImportTasks("TODO.md", (ListItem("new", "One", former_key="old"),), sync=True))
    table.finishes("ann")
    assert (list(table.tasks), [each.key for each in table.ran(effect.Tick)]) == (["t1"], ["new"])


def test_tasks_on_the_board_take_the_lists_order_only_when_that_is_asked_for():
    table = Table()
    table.must(command.ImportTasks("TODO.md", CHAIN))
    assert (table.task("t2").after, table.task("t2").priority) == (["t1"], "high")
    table.must(command.EditTask("t2", after=()))
    table.must(command.ImportTasks("TODO.md", CHAIN))
    assert table.task("t2").after == []
    table.must(command.ImportTasks("TODO.md", CHAIN, reorder=True))
    assert table.task("t2").after == ["t1"]


def test_items_that_wait_for_each_other_leave_one_free_to_start():
    table = Table()
    table.must(command.ImportTasks("issues", (ListItem("a", "One", after=("b",)), CHAIN[1])))
    assert sorted(len(task.after) for task in table.tasks.values()) == [0, 1]


def test_an_id_that_now_has_another_title_is_named():
    table = Table()
    table.must(command.ImportTasks("tasks.json", CHAIN))
    reply = table.must(command.ImportTasks("tasks.json", (CHAIN[0], ListItem("b", "Other work"))))
    assert (
        reply.text.split("\n")[0] == "'Other work' is not added: its place in the list is t2, which has another title."
    )
