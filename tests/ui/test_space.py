"""Space and time go to what is happening."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from orcui.model.task import Task
from orcui.ui import screen
from orcui.ui.panes import board
from orcui.ui.panes.live import without_footer
from orcui.ui.spans import end_of_change, screen_lines, text_of, width_of
from tests.support.sandbox import REPO
from tests.ui import scenes
from tests.ui.canned import crowd
from tests.ui.driver import in_loop, open_room

slow = pytest.mark.slow


def counting(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: calls.append(args) or real(*args))
    return calls


LINES = st.lists(st.tuples(st.text("a b界", max_size=3), st.sampled_from(["", "ok"])), max_size=4).map(tuple)


@given(LINES, LINES, LINES, LINES)
def test_every_cell_that_differs_is_repainted(head, old, new, tail):
    def cells(line):
        each = [(letter, half, style) for text, style in line for letter in text for half in range(cell_len(letter))]
        return each + [None] * (80 - len(each))

    old, new = head + old + tail, head + new + tail
    end = end_of_change(old, new)
    assert cells(old)[end:] == cells(new)[end:]
    assert end <= width_of(new) - width_of(tail) or width_of(old) != width_of(new)


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode"])
def test_a_real_screen_loses_its_footer_and_keeps_its_work(kind):
    samples = map(json.loads, (REPO / f"tests/samples/screens/{kind}.jsonl").read_text().splitlines())
    resting = [each for each in samples if each["expect"]["state"] in ("busy", "idle") and not each["expect"]["draft"]]
    cut = 0
    for sample in resting:
        whole = screen_lines(sample["screen"])
        before, after = ("\n".join(map(text_of, lines)) for lines in (whole, without_footer(whole, kind)))
        reply = (sample["expect"]["last_reply"] or "").split()[-1:]
        assert all(word in after for word in reply if word in before), sample["id"]
        cut += after != before
    assert cut > 0.85 * len(resting) > 20


@slow
@in_loop
async def test_at_80x24_with_five_agents_and_an_item_live_output_has_seven_lines_of_work_and_one_toast():
    reader = scenes.parked_question()
    reader.output = lambda *_: "".join(f"step {number}\n\n" for number in range(30)) + scenes.FOOTER
    async with open_room(reader=reader, size=(80, 24)) as room:
        await room.sees("step 23", "step 29")
        assert "auto mode" not in room.screen and "Timeline  the last" not in room.screen
        await room.press("u", "n", "h")
        await room.sees("Select a lane")
        assert len(room.app.screen.query("Toast")) == 1
        await room.press("tab", "z")
        await room.sees("auto mode")


@slow
@in_loop
async def test_a_dialog_is_never_taken_for_a_footer():
    async with open_room(size=(80, 24)) as room:
        room.reader.screen = f"Proceed?\n{scenes.RULE}\n❯ No, exit\n  Yes, I accept"
        await room.press("j", "j")
        await room.sees("No, exit", "Yes, I accept")


@slow
@in_loop
async def test_a_long_board_is_laid_out_once_and_only_where_it_is_in_sight(monkeypatch):
    state = crowd(5)
    state.tasks |= {f"t{n}": Task(f"t{n}", f"Job {n}", team="api", order=n) for n in range(10, 1010)}
    async with open_room(state) as room:
        await room.press("2")
        await room.settle()
        drawn = counting(monkeypatch, board, "status_span")
        room.reader.state.tasks["t10"].tokens += 500
        await room.poll()
        assert not drawn
        room.reader.state.tasks["t10"].title = "Renamed"
        await room.poll()
        assert "Renamed" in room.screen and len(drawn) <= 30


@slow
@in_loop
async def test_nothing_is_read_or_worked_out_for_a_pane_that_is_hidden(monkeypatch):
    reader = scenes.hundred()
    asked, laid = counting(monkeypatch, reader, "lanes"), counting(monkeypatch, screen, "timeline_content")
    async with open_room(reader=reader, size=(170, 48)) as room:
        await room.poll()
        assert not asked and not laid
        await room.press("6")
        await room.sees("Timeline  the last", "api-12")
        assert asked and room.app.room.output.wanted is None
