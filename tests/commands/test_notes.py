from orcui.client.inbox import inbox
from orcui.model import command
from orcui.model.bounds import UNREAD_NOTES
from tests.rules.table import MINUTE, SOLO, Table


def shown(table):
    return [(each.id, each.task, each.unread, bool(each.question)) for each in inbox(table.state, table.events)]


def asked(text="Which currency?"):
    table = Table({"ann": {"worktree": True}})
    table.add()
    table.must(command.Send("human", text), by="ann")
    return table


def test_a_note_outlasts_its_task_and_its_worker_and_is_kept_whole():
    table = asked(text := "Prices are in cents. " * 500 + "End.")
    assert shown(table) == [("n1", "t1", True, True)]
    table.finishes("ann")
    table.must(command.Kill("ann", force=True))
    table.sleep(3600)
    assert (shown(table), inbox(table.state, table.events)[0].text) == ([("n1", "t1", True, False)], text)


def test_only_the_named_notes_are_marked_and_a_question_stays_open():
    table = asked("Prices are in cents")
    table.must(command.Send("human", "Which currency?"), by="ann")
    assert table.must(command.ReadNotes(("n2",))).text == "Marked 1 note as read."
    assert shown(table) == [("n1", "t1", True, False), ("n2", "t1", False, True)]
    assert table.must(command.ReadNotes(("n2",))).text == "Marked 0 notes as read."
    assert not table.do(command.ReadNotes(("n1", "n3"))).ok
    assert len(table.state.meta.notes) == 1


def test_an_answer_reads_the_question_and_no_other_note():
    table = asked("Prices are in cents")
    table.must(command.Send("human", "Which currency?"), by="ann")
    table.must(command.Send("ann", "Euros"))
    assert shown(table) == [("n1", "t1", True, False), ("n2", "t1", False, False)]


def test_a_parked_question_is_read_by_its_answer_and_not_by_words_on_the_next_task():
    table = asked()
    table.says("ann", "Which currency?")
    table.add("Next")
    table.wait(11 * MINUTE)
    table.human_types("ann", "Mind the tests")
    assert shown(table) == [("n1", "t1", True, True)]
    table.must(command.AnswerTask("t1", "Euros"))
    assert shown(table) == [("n1", "t1", False, False)]


def test_a_flood_of_notes_keeps_the_newest_unread():
    table = Table(SOLO)
    table.tick(requests=[command.Request(-n, command.Send("human", f"{n}")) for n in range(UNREAD_NOTES + 1)])
    assert [len(table.state.meta.notes), table.state.meta.notes[0].id, len(shown(table))] == [
        UNREAD_NOTES,
        "n2",
        UNREAD_NOTES + 1,
    ]
