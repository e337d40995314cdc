import pytest

from orcui.model import command, effect
from tests.rules.table import DIALOG, HOUR, MINUTE, SOLO, TEAM, Table


def test_a_dialog_appears_once_with_its_question_and_remedy_and_goes_with_its_cause():
    table = Table(SOLO)
    table.assign()
    table.show("ann", "waiting", **DIALOG)
    table.wait(HOUR)
    table.sleep(HOUR)
    (item,) = table.state.attention.values()
    assert item.text == "ann waits at a dialog: Run rm -rf build? [1] Yes [2] No"
    assert (item.command, item.task) == ("orcui answer ann CHOICE", "t1")
    assert (len(table.logged("attention")), len(table.ran(effect.Notify)), table.ran(effect.PressChoice)) == (1, 1, [])
    table.show("ann", "busy")
    assert table.attention == []


def test_a_dialog_that_is_not_drawn_yet_is_told_once_it_is_and_one_that_never_is_is_told_too():
    table = Table()
    table.show("ann", "waiting")
    table.show("bob", "waiting")
    table.wait(1)
    table.show("ann", "waiting", **DIALOG)
    table.wait(MINUTE)
    assert [event.text for event in table.logged("attention")] == [
        "ann waits at a dialog: Run rm -rf build? [1] Yes [2] No",
        "bob waits at a dialog that orcui cannot read.",
    ]


def test_another_dialog_is_another_item():
    table = Table(SOLO)
    table.show("ann", "waiting", **DIALOG)
    table.show("ann", "waiting", **DIALOG | {"question": "Push?"})
    assert len(table.logged("attention")) == 2


def test_a_quota_menu_is_a_dialog_and_gets_no_key_even_after_the_reset():
    table = Table(SOLO)
    table.fails("ann", "limited", resets_at=table.time + MINUTE, **DIALOG)
    table.wait(HOUR)
    assert (table.attention, table.heard) == (["dialog:ann"], {})


@pytest.mark.parametrize("choice", ["2", "no", "N"])
def test_the_human_answers_by_number_or_label(choice):
    table = Table(SOLO)
    table.show("ann", "waiting", **DIALOG)
    assert table.must(command.Answer("ann", choice, DIALOG["question"])).text == "Answered ann: No"
    assert [(it.question, it.label) for it in table.ran(effect.PressChoice)] == [(DIALOG["question"], "No")]


@pytest.mark.parametrize(("choice", "question"), [("1", "An earlier question?"), ("3", None), ("", None)])
def test_no_key_is_sent_for_another_dialog_or_an_unknown_choice(choice, question):
    table = Table(SOLO)
    table.show("ann", "waiting", **DIALOG)
    assert not table.do(command.Answer("ann", choice, question)).ok
    assert table.ran(effect.PressChoice) == []


def test_items_with_one_cause_make_one_notification():
    table = Table()
    for name in TEAM:
        table.fails(name, "error", fault="login", notice="Please log in")
        table.wait(1)
    table.wait(MINUTE)
    (notice,) = table.ran(effect.Notify)
    assert (notice.title, notice.body.count("Please log in")) == ("orcui: shop (3 × error)", 3)


def test_a_human_who_is_in_the_pane_is_not_notified_of_its_dialog():
    table = Table(SOLO)
    table.human_types("ann", "Clean up")
    table.show("ann", "waiting", **DIALOG)
    table.wait(MINUTE)
    assert (table.attention, table.ran(effect.Notify)) == (["dialog:ann"], [])


def test_a_human_who_left_a_dialog_behind_is_notified_once():
    table = Table(SOLO)
    table.human_types("ann", "Clean up, I am off to bed")
    table.show("ann", "waiting", **DIALOG)
    table.wait(HOUR)
    assert len(table.ran(effect.Notify)) == 1


@pytest.mark.parametrize(
    ("screen", "why"),
    [({"state": "idle", "draft": "half a"}, "a draft"), ({"state": "idle", "accepts_text": False}, "takes no text")],
)
def test_a_held_message_says_why_goes_to_attention_and_arrives_once(screen, why):
    table = Table(SOLO)
    table.show("ann", **screen)
    reply = table.must(command.Send("ann", "Hello"))
    assert (reply.data["status"], why in reply.text) == ("held", True)
    table.wait(5 * MINUTE - 1)
    assert table.attention == []
    table.wait(1)
    assert table.attention == ["held:ann"]
    table.show("ann", "idle")
    assert (table.attention, table.told("ann")) == ([], ["[orcui m1] Hello"])


def test_a_message_whose_cause_has_lapsed_is_dropped():
    table = Table()
    table.add()
    table.heard.clear()
    table.show("pm", "busy", accepts_text=False)
    table.wait(3 * MINUTE)
    table.assign("t1", by="pm")
    table.show("pm", "idle")
    assert (table.told("pm"), len(table.logged("dropped"))) == ([], 1)


def test_agents_that_acknowledge_each_other_without_end_are_throttled():
    table = Table()
    replies = [table.do(command.Send("bob", "Thanks!"), by="ann") for _ in range(12)]
    assert ([reply.ok for reply in replies].count(True), table.attention) == (8, ["chatter:ann"])
    table.must(command.Resume("ann"))
    assert table.attention == []


def test_a_worker_that_was_throttled_gets_work_again_once_the_chatter_is_long_over():
    table = Table({"ann": {}, "bob": {"team": "web"}})
    for _ in range(9):
        table.do(command.Send("bob", "Thanks!"), by="ann")
    table.says("bob", "You are welcome.")
    table.wait(11 * MINUTE)
    table.add()
    assert (table.attention, table.status()) == ([], "in_progress")


def test_the_sentry_is_sent_each_new_item_once_and_none_about_itself():
    table = Table({**TEAM, "eye": {"role": "sentry"}})
    table.habits["eye"] = "I can't fix this, so I'm leaving it for the human."
    table.show("ann", "waiting", **DIALOG)
    table.wait(HOUR)
    table.show("eye", "waiting", **DIALOG)
    table.show("eye", "idle")
    (told,) = table.told("eye")
    assert "rm -rf build" in told and "orcui answer ann CHOICE" in told
    assert table.waiting(effect.Review) == []


def test_the_sentrys_look_at_a_silent_team_does_not_raise_that_item_again():
    table = Table({"eye": {"role": "sentry"}})
    table.add()
    for _ in range(3):
        table.wait(10 * MINUTE)
        table.says("eye", "There is no worker.")
    assert (table.attention, len(table.told("eye")), len(table.ran(effect.Notify))) == (["silence:main"], 1, 1)


def test_the_sentry_is_no_worker():
    table = Table({"eye": {"role": "sentry"}})
    table.add()
    assert table.status() == "pending"
    assert not table.do(command.Assign("t1", "eye")).ok


def test_every_automatic_action_leaves_its_rule_and_the_screen():
    table = Table()
    table.assign()
    table.says("ann", "I have added the index.")
    table.crash("ann")
    table.gives_up_for_good("ann")
    table.add()
    table.wait(10 * MINUTE, step=30)
    for kind in ("nudge", "restart", "rung", "strike", "replace"):
        event = table.logged(kind)[0]
        assert (event.actor, event.evidence["screen"]) == ("rule", f"the screen of {event.agent}")
        assert event.evidence["rule"]
