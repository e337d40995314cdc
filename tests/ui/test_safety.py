"""No stray key acts, a dialog keeps its target, and what an agent prints stays text."""

import pytest
from rich.cells import cell_len
from textual import events

from orcui.model import command as to
from orcui.model.event import Attention, Event
from orcui.model.observation import Choice, Reading
from orcui.ui.actions import ACTIONS
from tests.ui.canned import NOW, CannedReader, shop
from tests.ui.driver import in_loop, open_room

HOSTILE = (
    "[/x] [@click=app.quit]q[/] \x1b[2J\x1b]0;title\x07\x1b]52;c;eA==\x07\x9b2J\r\b\u202e日本語👩‍💻e\u0301\t"
    + "字" * 90
)


@pytest.mark.slow
@in_loop
async def test_text_meant_for_a_shell_confirms_nothing():
    async with open_room() as room:
        for line in ("x\r", "xxxx\r", "ry\r", "xk\r", "rm lock\r", "rm -r proj\r", "xjq\r", "rjx\r"):
            room.burst(line)
        await room.press("x", "m", "tab", "enter", "x", "up", "enter", "x", "j", "escape", "p")
        await room.gave(to.Pause("pm"))


@in_loop
async def test_a_kill_keeps_its_target_while_the_list_changes_and_is_given_once():
    async with open_room() as room:
        await room.press("j", "x")
        await room.sees("Kill perm-backend?", "goes back to the board")
        del room.reader.state.agents["pm"]
        room.reader.state.agents = dict(reversed(room.reader.state.agents.items()))
        await room.poll()
        room.burst("j\r\r\r1p")
        await room.gave(to.Kill("perm-backend", force=True), to.Pause("perm-backend"))


@pytest.mark.slow
@in_loop
async def test_the_palette_runs_what_was_typed_however_fast():
    async with open_room() as room:
        room.burst(":pause\rj")
        await room.gave(to.Pause("pm"))
        room.burst(":kill\rj\r")
        await room.gave(to.Pause("pm"), to.Kill("perm-backend", force=True))


@pytest.mark.slow
@in_loop
async def test_enter_in_the_palette_never_runs_a_hit_of_an_earlier_query():
    async with open_room() as room:
        await room.press(":", *"pause")
        await room.sees("Pause or resume all")
        room.burst("zz\r")
        await room.sees("No action matches")
        room.burst("\b\b\t\r")
        await room.gave(to.Pause())


@pytest.mark.slow
@in_loop
async def test_the_cursor_stays_on_its_agent_when_the_order_changes():
    async with open_room() as room:
        await room.press("j", "o")
        room.reader.state.agents["perm-backend"].lifecycle.settle("failed")
        await room.poll()
        assert "perm-backend" in room.cursor and "failed" in room.cursor


@in_loop
async def test_a_read_only_room_has_no_action_that_changes_anything():
    async with open_room(acting=False) as room:
        before = room.screen
        for action in (each for each in ACTIONS.values() if each.first_step):
            await room.app.room.action_act(action.name)
        assert room.screen == before and "read-only" in before and "kill" not in before


@pytest.mark.parametrize("size", [(80, 24), *(pytest.param(s, marks=pytest.mark.slow) for s in [(40, 20), (250, 70)])])
@in_loop
async def test_what_an_agent_prints_stays_text_and_breaks_no_frame(size):
    state = shop()
    agent, task = state.agents["pm"], state.tasks["t2"]
    agent.conversation.last_reply = task.title = task.summary = state.teams["main"].goal = HOSTILE
    agent.task, agent.observed.seen = (
        "t2",
        Reading("waiting", HOSTILE, question=HOSTILE, choices=(Choice(HOSTILE, ("1",)),)),
    )
    state.attention = {"d": Attention("d", "dialog", HOSTILE, ("answer", "pm", "CHOICE"), "pm")}
    evidence = dict.fromkeys(("screen", "reply", "sent"), HOSTILE)
    reader = CannedReader(state, [Event(NOW, "rung", "rule", HOSTILE, "pm", evidence=evidence, seq=1)], HOSTILE)
    reader.text = HOSTILE
    async with open_room(reader=reader, size=size) as room:
        for keys in ("1", "\r", "1d", "2", "3\r", "1y"):
            room.burst(keys)
            await room.pilot.pause()
            await room.settle()
            await room.sees("[/x]")
            lines = room.screen.split("\n")
            assert not set(room.screen) & set("\x1b\x07\x9b\r\b\t\u202e\u200d"), keys
            assert {cell_len(line) for line in lines} == {size[0]}, keys
            assert all(line[-1] in "┃█" for line in lines if line[0] == "┃" and size[0] < 120 and keys != "1y"), keys
        room.app.notify(HOSTILE)
        await room.until(lambda: room.app.screen.query("Toast"))
        assert room.app.is_running


@pytest.mark.slow
@in_loop
async def test_a_correction_typed_ahead_lands_where_it_was_typed():
    async with open_room() as room:
        room.burst("sab\bc\r/dox\bcs\r:pauz\bse\r")
        await room.gave(to.Send("pm", "ac"), to.Pause("docs"))


@pytest.mark.slow
@in_loop
async def test_pasted_text_never_acts_as_keys():
    async with open_room() as room:
        for opening in ("", "x", ":", "s"):
            room.burst(opening)
            room.app.post_message(events.Paste("j\rxj\rp"))
            await room.press("escape")
        room.burst("P")
        await room.gave(to.Pause())
