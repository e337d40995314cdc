"""The queue of messages for a pane."""

import pytest

from orcui.model import command, effect
from orcui.model.observation import Heard
from tests.rules.table import DIALOG, MINUTE, SOLO, TEAM, Table, config


def test_a_message_that_a_dialog_hid_in_the_input_box_is_tried_again_before_the_next():
    table = Table(SOLO)
    table.hold(effect.Deliver)
    table.do(command.Send("ann", "First"))
    table.answer(effect.Deliver, effect.Delivery(True, submitted=True))
    table.show("ann", "waiting", **DIALOG)
    table.do(command.Send("ann", "Second"))

    table.panes["ann"].own_draft = True
    table.show("ann", "idle", draft="[orcui m1] First", accepts_text=False)

    assert [(it.message, it.submitted) for it in table.waiting(effect.Deliver)] == [("m1", True)]


@pytest.mark.parametrize(("own", "held_back", "tries"), [(True, True, 1), (True, False, 0), (False, True, 0)])
def test_at_a_dialog_orcui_touches_only_its_own_text_that_holds_it_back(own, held_back, tries):
    table = Table(SOLO)
    table.hold(effect.Deliver)
    table.do(command.Send("ann", "First"))
    table.answer(effect.Deliver, effect.Delivery(False, "a dialog is up", submitted=True))
    table.panes["ann"].own_draft = own
    table.show("ann", "waiting", question="Proceed?", draft="[orcui m1] First", held_back=held_back)
    table.wait(3)

    assert len(table.waiting(effect.Deliver)) == tries
    assert ("holds the dialog back" in table.do(command.Answer("ann", "1")).text) == held_back


def test_a_goal_that_is_set_before_the_first_start_reaches_the_pm_once_and_drops_nothing():
    table = Table(start=False)
    table.automatic = False
    table.do(command.Configure(config(TEAM)))
    table.must(command.SetGoal("Ship the cart"))
    table.automatic = True
    table.do(command.Configure(config(TEAM), start=True))

    (told,) = table.told("pm")
    assert "Ship the cart" in told
    assert table.logged("dropped") == []


def test_typing_that_an_engine_left_unfinished_waits_for_a_human_who_has_come_meanwhile():
    table = Table(SOLO)
    table.hold(effect.Deliver)
    table.add()
    assert table.waiting(effect.Deliver)
    table.panes["ann"].entries.append(Heard(table.time + 50, "Wait, let me look."))

    table.sleep(MINUTE)
    assert table.waiting(effect.Deliver) == []
    table.wait(5 * MINUTE)
    assert [it.submitted for it in table.waiting(effect.Deliver)] == [True]
