"""Forms check what they are given and lose none of it, and the roster's and the pauses' keys do just what they say."""

import pytest
from textual.screen import Screen
from textual.widgets import Input

from orcui.model import command as to
from orcui.model.command import Reply
from orcui.model.work import Rejection
from orcui.ui.actions import ACTIONS
from tests.ui.canned import shop
from tests.ui.driver import in_loop, open_room
from tests.ui.targets import every_form, source_with_everything, targets_for

slow = pytest.mark.slow


def test_the_canned_project_has_a_target_for_every_action_so_that_no_form_is_missed():
    source = source_with_everything()
    assert [name for name, action in ACTIONS.items() if not targets_for(action, source)] == ["supervise"]


@slow
@in_loop
async def test_every_form_outlasts_a_tiny_terminal_and_a_refusal_with_all_that_was_typed():
    async with open_room(size=(80, 24)) as room:
        assert len(every_form()) >= 12
        for number, form in enumerate(form for _, form in every_form()):
            room.commander.reply = Reply(False, f"Refusal {number}.")
            await room.app.room.dispatcher.take(form)
            room.burst("".join("\t" if field.options else "dear\t" for field in form.fields))
            await room.pilot.resize_terminal(20, 5)
            await room.pilot.resize_terminal(80, 24)
            room.burst("\r")
            await room.sees(form.title, f"Refusal {number}.")
            assert room.screen.count("dear") >= sum(not field.options for field in form.fields)
            await room.until(lambda: room.app.focused)
            room.commander.reply = Reply(True, "Done.")
            room.burst("\r")
            await room.until(lambda: room.app.screen is room.app.room)
            assert room.commander.given[2 * number :] == [room.commander.given[-1]] * 2


@in_loop
async def test_keys_typed_ahead_of_a_refusal_reach_neither_the_form_nor_the_room():
    async with open_room() as room:
        room.commander.reply = Reply(False, "There is no file roles/x.md.")
        room.burst("Sw5\t\t\t\t\t\troles/x.md\rxj\r")
        await room.sees("There is no file")
        await room.until(lambda: room.app.focused)
        room.burst("roles/y.md\r")  # the field that the refusal names is selected
        await room.gave(*(to.Spawn("w5", "claude", team="main", permanent=f"roles/{each}.md") for each in "xy"))


@slow
@in_loop
async def test_a_form_refuses_an_empty_field_and_a_name_that_is_taken_without_asking_the_engine():
    async with open_room() as room:
        await room.press("S", "enter")
        await room.sees("Name is needed.")
        await room.press(*"docs", "enter")
        await room.sees("There is already an agent named docs.")
        assert not room.commander.given


@slow
@in_loop
async def test_a_form_that_waits_takes_no_second_enter_and_keeps_its_text_if_it_is_left():
    async with open_room() as room:
        room.commander.gate.clear()
        room.commander.reply = Reply(False, "The board is closed.")
        room.burst("+precious\r\rxj\r")
        await room.sees("esc leaves it")
        await room.press("escape")
        room.commander.gate.set()
        await room.sees("The board is closed.")
        await room.press("+")
        await room.sees("Add a task", "precious")
        await room.gave(to.AddTask("precious"))


@pytest.mark.parametrize(
    ("keys", "commands"),
    [
        ("jaFix\r", [to.Assign("Fix", "perm-backend")]),
        ("jaFix\t \r", [to.Assign("Fix", "perm-backend", now=True)]),
        pytest.param("2jjjajj\r\r", [to.Assign("t5", "perm-backend")], marks=slow),
        pytest.param("2jjjajj\rj\r", [to.Assign("t5", "perm-backend", now=True)], marks=slow),
        pytest.param("GUj\r", [to.Promote("docs")], marks=slow),
        pytest.param("j:demote\rj\r", [to.Demote("perm-backend")], marks=slow),
        pytest.param("Mjj\r", [to.Merge("main", kept=True)], marks=slow),
        pytest.param(":issues\rbug\r", [("issues", "bug", False)], marks=slow),
        ("G\x7fj\r", [to.Kill("docs"), to.Remove("docs")]),
    ],
)
@in_loop
async def test_keys_give_the_commands_for_a_busy_worker_the_roster_and_the_rest(keys, commands):
    async with open_room() as room:
        room.burst(keys)
        await room.gave(*commands)


@in_loop
async def test_a_worker_that_cannot_be_removed_is_not_killed_for_it():
    state = shop()
    state.agents["docs"].defined = True
    async with open_room(state) as room:
        room.burst("G\x7fj\r")
        await room.sees("docs is defined in orcui.toml")
        assert not room.commander.given


@slow
@pytest.mark.parametrize(("keys", "waive"), [("P\rPj\r", False), ("P\rPjj\r", True)])
@in_loop
async def test_resuming_asks_before_it_goes_over_a_budget(keys, waive):
    state = shop()
    state.meta.paused, state.meta.over_budget = True, "1M tokens are spent"
    async with open_room(state) as room:
        room.burst(keys)
        await room.gave(to.Unpause(waive=waive))


@slow
@in_loop
async def test_a_finished_task_is_rejected_from_the_board():
    async with open_room() as room:
        room.commander.rejection = lambda task: Rejection(along=("t5",))
        room.burst("2G:reject\r")
        await room.sees("Reject t1?", "t5 Email the receipt", "› Cancel")
        room.burst("j\rUse cents\r")
        await room.gave(to.RejectTask("t1", "Use cents", ("t5",)))


@in_loop
async def test_no_key_waits_for_an_editor_that_was_never_mounted(monkeypatch):
    """Textual mounts nothing once the room has begun to exit."""
    monkeypatch.setattr("orcui.ui.key_order.PATIENCE_S", 60)
    async with open_room() as room:
        await room.app.room.dispatcher.take(every_form()[0][1])
        room.app.screen.set_reactive(Screen.focused, Input())
        room.burst("ab")
        passed = []
        room.app.call_later(passed.append, True)  # behind those keys
        await room.until(lambda: passed)
        assert (room.app.focused.value, room.commander.given) == ("", [])
