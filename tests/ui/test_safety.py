"""No stray key acts, a dialog keeps its target, and what an agent prints stays text."""

import pytest
from rich.cells import cell_len

from orcui.model import command as to
from orcui.model.event import Attention, Event
from orcui.model.observation import Choice, Reading
from orcui.ui.actions import ACTIONS
from tests.ui.canned import NOW, CannedReader, shop
from tests.ui.seat import in_loop, seated

HOSTILE = (
    "[/x] [@click=app.quit]q[/] \x1b[2J\x1b]0;title\x07\x1b]52;c;eA==\x07\x9b2J\r\b\u202e日本語👩‍💻e\u0301\t"
    + "字" * 90
)


@pytest.mark.slow
@in_loop
async def test_text_meant_for_a_shell_confirms_nothing():
    async with seated() as seat:
        for line in ("x\r", "xxxx\r", "ry\r", "xk\r", "rm lock\r", "rm -r proj\r", "xjq\r", "rjx\r"):
            seat.burst(line)
        await seat.press("x", "m", "tab", "enter", "x", "up", "enter", "x", "j", "escape", "p")
        await seat.gave(to.Pause("pm"))


@in_loop
async def test_a_kill_keeps_its_target_while_the_list_changes_and_is_given_once():
    async with seated() as seat:
        await seat.press("j", "x")
        await seat.sees("Kill perm-backend?", "goes back to the board")
        del seat.reader.state.agents["pm"]
        seat.reader.state.agents = dict(reversed(seat.reader.state.agents.items()))
        await seat.poll()
        seat.burst("j\r\r\r1p")
        await seat.gave(to.Kill("perm-backend", force=True), to.Pause("perm-backend"))


@pytest.mark.slow
@in_loop
async def test_the_palette_runs_what_was_typed_however_fast():
    async with seated() as seat:
        seat.burst(":pause\rj")
        await seat.gave(to.Pause("pm"))
        seat.burst(":kill\rj\r")
        await seat.gave(to.Pause("pm"), to.Kill("perm-backend", force=True))


@pytest.mark.slow
@in_loop
async def test_the_cursor_stays_on_its_agent_when_the_order_changes():
    async with seated() as seat:
        await seat.press("j", "o")
        seat.reader.state.agents["perm-backend"].want = "failed"
        await seat.poll()
        assert "perm-backend" in seat.cursor and "failed" in seat.cursor


@in_loop
async def test_a_read_only_room_has_no_action_that_changes_anything():
    async with seated(acting=False) as seat:
        before = seat.screen
        for action in (each for each in ACTIONS.values() if each.order):
            await seat.app.room.act(action.name)
        assert seat.screen == before and "read-only" in before and "kill" not in before


@pytest.mark.parametrize("size", [(80, 24), *(pytest.param(s, marks=pytest.mark.slow) for s in [(40, 20), (250, 70)])])
@in_loop
async def test_what_an_agent_prints_stays_text_and_breaks_no_frame(size):
    state = shop()
    agent, task = state.agents["pm"], state.tasks["t2"]
    agent.last_reply = task.title = task.summary = state.teams["main"].goal = HOSTILE
    agent.task, agent.seen = "t2", Reading("waiting", HOSTILE, question=HOSTILE, choices=(Choice(HOSTILE, ("1",)),))
    state.attention = {"d": Attention("d", "dialog", HOSTILE, ("answer", "pm", "CHOICE"), "pm")}
    evidence = dict.fromkeys(("screen", "reply", "sent"), HOSTILE)
    reader = CannedReader(state, [Event(NOW, "rung", "rule", HOSTILE, "pm", evidence=evidence, seq=1)], HOSTILE)
    reader.text = HOSTILE
    async with seated(reader=reader, size=size) as seat:
        for keys in ("1", "\r", "1d", "2", "3\r", "1y"):
            seat.burst(keys)
            await seat.pilot.pause()
            await seat.settle()
            await seat.sees("[/x]")
            lines = seat.screen.split("\n")
            assert not set(seat.screen) & set("\x1b\x07\x9b\r\b\t\u202e\u200d"), keys
            assert {cell_len(line) for line in lines} == {size[0]}, keys
            assert all(line[-1] in "┃█" for line in lines if line[0] == "┃" and size[0] < 120 and keys != "1y"), keys
        seat.app.notify(HOSTILE)
        await seat.until(lambda: seat.app.screen.query("Toast"))
        assert seat.app.is_running
