"""What goes to the phone, and what a reply from it may do."""

from itertools import count

import pytest

from orcui.model import command
from orcui.model.effect import Failed, PressChoice, Publish, Published, Withdraw
from orcui.model.observation import Choice
from orcui.rules.phone_text import options
from tests.rules.table import DIALOG, MINUTE, PAIR, Table, config

URL = "https://ntfy.invalid/shop"
QUESTION = "Which port?\n1. 8080\n2. 9090"


class Pocket(Table):
    """A table whose phone shows what was published and not withdrawn."""

    def __init__(self, agents=PAIR, dialogs=False):
        super().__init__(agents, phone={"url": URL, "dialogs": dialogs})
        self.shown, self.down, self.private, self._ids = {}, False, True, count()
        self.answers |= {Publish: self._serve, Withdraw: self._serve}

    def _serve(self, it):
        if self.down:
            return Failed("The ntfy server cannot be reached.")
        self.shown[it.bulletin] = it
        if isinstance(it, Withdraw):
            del self.shown[it.bulletin]
        return Published(int(self.time), self.private)

    def note(self, words):
        (found,) = [each for each in self.shown.values() if words in f"{each.title}\n{each.body}"]
        return found

    def asks(self, name="ann", question=QUESTION):
        self.assign(f"The work of {name}", name)
        self.must(command.Send("human", question), by=name)
        self.says(name, "I have asked.")
        return self.note(question[:12])

    def press(self, note, label):
        (number,) = [number for number, text in note.buttons.items() if text.startswith(label)]
        return self.do(command.PhonePress(note.bulletin, number)).ok

    def text(self, words, ago=0):
        return command.PhoneText(f"id{next(self._ids)}", int(self.time - ago), words)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which?\n1. a\n2) b\nThanks.", ["1. a", "2. b"]),
        ("Which?\n **1.** a\n **2.** b\n **3.** c", ["1. a", "2. b", "3. c"]),
        ("Which?\n1. a", []),
        ("Which?\n1. a\n2. b\n3. c\n4. d", []),
        ("I did:\n1. a\n2. b\nWhich?\n1. c\n2. d", []),
        ("Which?\n1.5 or\n2.0", []),
    ],
)
def test_a_questions_options_are_one_numbered_list_of_two_or_three(question, expected):
    assert options(question) == expected


def test_an_option_answers_once_as_the_human_and_the_question_is_withdrawn():
    table = Pocket()
    note = table.asks()
    assert table.press(note, "2.")
    assert table.last("ann").endswith("2. 9090") and table.task().amendments == ["2. 9090"]
    assert table.logged("message")[-1].actor == table.logged("phone")[-1].actor == "phone"
    assert not table.shown
    table.must(command.Send("human", QUESTION), by="ann")
    assert not any(table.press(note, label) for label in ("1.", "2.", "Pause"))
    assert table.attention == ["question:t1"]


def test_a_question_is_sent_once_and_its_button_resumes_the_parked_task():
    table = Pocket({"ann": {"worktree": True}})
    note = table.asks()
    table.wait(11 * MINUTE)
    assert table.task().parked and table.ran(Publish) == [note]
    table.sleep(MINUTE)
    assert table.press(note, "1.")
    assert "1. 8080" in table.last("ann")


def test_a_button_does_nothing_once_its_question_is_answered_at_the_desk_or_replaced():
    table = Pocket()
    note = table.asks()
    table.must(command.Send("human", "Delete it?\n1. Yes\n2. No"), by="ann")
    second = table.note("Delete it?")
    assert not table.press(note, "1.") and list(table.shown.values()) == [second]
    both = [command.AnswerTask("t1", "no"), command.PhonePress(second.bulletin, 1)]
    table.tick(requests=[command.Request(-at, each) for at, each in enumerate(both, 1)])
    assert table.task().amendments == ["no"]


def test_pause_works_once_and_leaves_the_options_working():
    table = Pocket()
    note = table.asks()
    assert table.press(note, "Pause") and table.state.meta.paused and table.note("Paused")
    table.must(command.Resume())
    assert not table.press(note, "Pause") and not table.state.meta.paused
    assert table.press(note, "1.")


def test_blocked_tasks_share_a_notification_which_goes_with_the_last_of_them():
    table = Pocket({})
    table.add(), table.add()
    for id in ("t1", "t2"):
        table.must(command.BlockTask(id, f"no key for {id}"))
    table.wait(4)
    note = table.note("2 × blocked")
    assert table.press(note, "Unblock t1") and table.status("t1") == "pending"
    left = table.note("no key for t2")
    assert left.bulletin == note.bulletin and left.quiet and "t1" not in f"{left.body} {left.buttons}"
    table.must(command.BlockTask("t1", "again"))
    assert not table.press(note, "Unblock t1")
    table.must(command.CancelTask("t2"))
    assert not table.press(note, "Unblock t2") and note.bulletin not in table.shown


@pytest.mark.parametrize("words", ["t2 use 80", "T2: use 80", "t2, use 80", "t2\nuse 80"])
def test_text_goes_to_the_task_that_it_starts_with(words):
    table = Pocket()
    table.asks(), table.asks("bob", "Which host?")
    table.must(table.text(words))
    assert table.task("t2").amendments == ["use 80"] and table.attention == ["question:t1"]


@pytest.mark.parametrize("words", ["use 80", "t3 use 80", "t1", "ann use 80", "task add Delete it all"])
def test_text_that_picks_no_question_does_nothing_and_the_phone_says_why(words):
    table = Pocket()
    table.asks(), table.asks("bob", "Which host?")
    assert not table.do(table.text(words)).ok
    assert len(table.attention) == len(table.tasks) == 2 and table.note("Nothing was done")


def test_bare_text_answers_the_only_question_and_never_a_later_one():
    table = Pocket()
    table.asks()
    text = table.text("pause")
    table.must(text)
    assert table.task().amendments == ["pause"] and not table.state.meta.paused
    table.must(command.Send("human", "Which host?"), by="ann")
    table.sleep(0)
    assert not table.do(text).ok
    table.wait(5)
    table.must(command.Send("human", "Which user?"), by="ann")
    assert not table.do(table.text("t1 localhost", ago=2)).ok
    assert table.task().amendments == ["pause"]


def test_bare_text_written_while_two_questions_showed_answers_neither():
    table = Pocket()
    table.asks(), table.asks("bob", "Which host?")
    table.wait(5)
    table.must(command.AnswerTask("t1", "8080"))
    assert not table.do(table.text("9090", ago=2)).ok
    table.must(table.text("localhost"))
    assert table.task("t2").amendments == ["localhost"]


def test_a_question_sent_to_an_open_topic_takes_no_text():
    table = Pocket()
    table.private = False
    table.asks()
    assert not table.do(table.text("t1 8080")).ok


def test_a_dialog_has_buttons_only_when_asked_for_and_they_press_only_that_dialog():
    table = Pocket()
    table.show("ann", "waiting", **DIALOG)
    table.wait(4)
    assert list(table.note("rm -rf").buttons.values()) == ["Pause all"]

    table = Pocket(dialogs=True)
    table.show("ann", "waiting", **DIALOG)
    table.wait(4)
    note = table.note("rm -rf build")
    table.show("ann", "waiting", **DIALOG | {"question": "Run rm -rf src?"})
    table.wait(4)
    assert not table.press(note, "Yes") and table.press(table.note("rm -rf src"), "No")
    assert [(each.question, each.label) for each in table.ran(PressChoice)] == [("Run rm -rf src?", "No")]


def test_a_dialogs_button_dies_with_the_setting_and_one_too_long_to_show_has_none():
    table = Pocket(dialogs=True)
    choices = tuple(Choice(label, ()) for label in ("Yes", "Always", "Edit", "No"))
    table.show("ann", "waiting", question="Run make?", choices=choices)
    table.show("bob", "waiting", question="Run " + "long " * 500, choices=choices)
    table.wait(4)
    assert list(table.note("make").buttons.values()) == ["Yes", "Always", "No"]
    assert list(table.note("long").buttons.values()) == ["Pause all"]
    table.must(command.Configure(config(PAIR, phone={"url": URL})))
    assert not table.press(table.note("make"), "Yes") and not table.ran(PressChoice)


def test_a_server_that_is_down_is_tried_ever_more_rarely_and_loses_nothing_that_stands():
    table = Pocket()
    table.down = True
    for name in PAIR:
        table.assign(f"The work of {name}", name)
        table.must(command.Send("human", f"What now, asks {name}?"), by=name)
    table.wait(4 * MINUTE, step=1)
    assert "fault:phone" in table.attention and len(table.ran(Publish)) < 10
    table.must(command.AnswerTask("t1", "Go on."))
    table.down = False
    table.sleep(MINUTE)
    table.wait(5)
    assert [each.body for each in table.shown.values()] == ["What now, asks bob?"]
    assert table.attention == ["question:t2"]


def test_the_end_of_a_list_sends_the_headline_and_the_questions():
    table = Pocket({"ann": {"worktree": True}})
    table.asks()
    table.add()
    table.wait(11 * MINUTE)
    table.finishes("ann")
    summary = table.note("summary")
    assert summary.headline and "1 done" in summary.body and "Which port?" in summary.body


def test_env_values_are_masked_and_a_long_question_fits():
    secret = "sk-dummy-0123456789"
    table = Pocket({"ann": {"env": {"KEY": secret}}})
    note = table.asks(question=f"Which of them? {'鍵' * 1800}\n1. Go on with the one that is {secret}\n2. {secret}")
    assert "sk-" not in repr(note) and len(note.body.encode()) <= 3000


def test_without_a_phone_nothing_is_kept_or_sent_and_old_buttons_are_dead():
    table = Pocket()
    note = table.asks()
    table.must(command.Configure(config(PAIR)))
    table.must(command.Send("human", "Which host?"), by="ann")
    assert table.state.meta.phone is None and table.ran(Publish) == [note] and not table.press(note, "1.")


def test_an_answer_counts_though_the_engine_died_before_it_knew_that_the_question_had_arrived():
    table = Pocket()
    table.assign()
    table.tick(0.5)
    table.hold(Publish)
    table.must(command.Send("human", QUESTION), by="ann")
    text = table.text("8080")
    table.sleep(2.9)
    table.release(Publish)
    table.must(text)
    assert table.task().amendments == ["8080"]
