"""What the keys and the mouse do, against canned projects."""

import threading

import pytest

from orcui.client.preferences import load_preferences, preferences_file
from orcui.model import command as to
from orcui.model.command import Reply
from orcui.ui.actions import ACTIONS, key_table
from orcui.ui.panes.live import live_rows
from orcui.ui.spans import screen_lines, text_of
from orcui.ui.theme import SpanStyles
from tests.support.sandbox import REPO
from tests.ui.canned import crowd, shop
from tests.ui.driver import in_loop, open_room

slow = pytest.mark.slow


def prefer(text, name="preferences.toml"):
    path = preferences_file().parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_manual_has_the_registrys_key_table():
    assert f"\n\n{key_table()}\n\n" in (REPO / "docs/keys.md").read_text()


def test_no_two_actions_share_a_key():
    keys = [key for action in ACTIONS.values() for key in action.keys.split()]
    assert len(keys) == len(set(keys))


def test_a_wider_screen_keeps_its_words_and_a_short_pane_only_those():
    lines = screen_lines(f"\x1b[31mone two three\x1b[0m four five six\n\n\n\n{'─' * 60}\n│ end{' ' * 54}│")
    rows = live_rows(lines, 20, tight=False)
    assert [text_of(row.line)[:20] for row in rows] == ["one two three four", "  five six", "", "─" * 20, "│ end"]
    assert rows[0].line[0][1].color.number == 1
    assert len(live_rows(lines, 20, tight=True)) == 3


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("codes", ["38;5;231", "38;5;16", "48;5;237", "48;2;250;250;250"])
def test_an_agents_colours_can_be_read_in_a_theme_that_it_did_not_expect(theme, codes):
    (line,) = screen_lines(f"\x1b[{codes}mword")
    (segment,) = SpanStyles(load_preferences().themes[theme]).strip(line, 4)
    front, back = (sum(each.get_truecolor()) / 3 for each in (segment.style.color, segment.style.bgcolor))
    assert abs(front - back) > 90


@slow
@in_loop
async def test_one_key_goes_round_what_needs_you():
    async with open_room() as room:
        await room.press("3")
        for text in ("npm install", "t2 is blocked", "npm install"):
            await room.press("!")
            assert text in room.cursor and "2 need you" in room.screen


@slow
@pytest.mark.parametrize(
    ("keys", "command"),
    [
        ("2 u o k enter", to.UnblockTask("t2", "ok")),
        ("2 v j enter", to.AcceptTask("t2")),
        ("2 X j enter", to.CancelTask("t2")),
        ("2 j j j J", to.EditTask("t6", before="t5")),
        ("2 j j j a j enter", to.Assign("t5", "docs")),
        ("2 j j j e tab left enter", to.EditTask("t5", priority="high")),
        ("+ a ctrl+j b enter", to.AddTask("a\nb")),
        ("j j j x j enter", to.Kill("docs")),
        ("P", to.Pause()),
        ("D j enter", to.DryRun(True)),
        ("M j enter", to.Merge("main")),
    ],
)
@in_loop
async def test_keys_give_the_command_that_the_cli_would(keys, command):
    async with open_room() as room:
        await room.press(*keys.split())
        await room.gave(command)
        assert threading.main_thread() not in room.commander.threads | room.reader.threads


@slow
@in_loop
async def test_pausing_on_a_paused_team_resumes_it():
    state = shop()
    state.teams["main"].paused = "it spins"
    async with open_room(state) as room:
        await room.press("g", "p")
        await room.gave(to.Unpause(team="main"))


@slow
@in_loop
async def test_an_unavailable_action_says_why():
    async with open_room() as room:
        await room.press("u")
        await room.sees("pm holds no task.")
        await room.press(":", *"answer")
        await room.sees("pm shows no dialog")
        assert not room.commander.given


@slow
@in_loop
async def test_a_slow_command_shows_progress_and_a_refused_one_keeps_what_was_typed():
    async with open_room() as room:
        commander = room.commander
        commander.gate.clear()
        commander.receipt, commander.reply = Reply(True, "Typing it in", final=False), Reply(False, "pm has gone.")
        await room.press("s", *"precious", "enter")
        await room.sees("Typing it in")
        commander.gate.set()
        await room.sees("pm has gone.")
        await room.press("s")
        await room.sees("Send to pm", "precious")


@slow
@in_loop
async def test_a_filter_finds_one_of_a_hundred_agents():
    async with open_room(crowd(), size=(80, 24)) as room:
        await room.press("/", *"web-97", "enter")
        assert "web-97" in room.cursor and "api-12" not in room.screen
        await room.press("escape")
        await room.sees("web-93")
        assert "web-97" in room.cursor


@slow
@in_loop
async def test_tab_reaches_the_live_output_of_the_selected_agent_past_other_panes():
    async with open_room(size=(130, 30)) as room:
        await room.press("G", "tab", "tab", "tab", "p")
        await room.sees("┏━ docs")
        await room.gave(to.Pause("docs"))


@slow
@in_loop
async def test_live_output_scrolls_back_searches_and_zooms():
    async with open_room() as room:
        room.reader.scrollback = "".join(f"old line {number}\n" for number in range(300))
        await room.press("tab", "z", "/", *"e 170", "enter")
        await room.sees("old line 171", "scrollback")
        assert "Needs you" not in room.screen
        await room.press("escape", "escape")
        await room.sees("Running the tests", "Needs you")


@slow
@in_loop
async def test_the_mouse_selects_opens_and_changes_view():
    async with open_room() as room:
        row = next(y for y, line in enumerate(room.screen.split("\n")) if "◔ limited" in line)
        await room.pilot.click(offset=(8, row))
        await room.until(lambda: "docs" in room.cursor)
        await room.pilot.double_click(offset=(8, row))
        await room.sees("ephemeral codex worker")
        await room.pilot.click(offset=(room.screen.index("Tasks"), 0))
        await room.sees("1 of 6 done")


@slow
@in_loop
async def test_a_click_runs_a_key_of_the_footer_and_an_entry_of_the_palette():
    async with open_room() as room:
        await room.click_on("p pause")
        await room.gave(to.Pause("pm"))
        await room.press(":", *"pause all")
        await room.loses("Send the agent")
        await room.click_on("Pause or resume all")
        await room.gave(to.Pause("pm"), to.Pause())


@slow
@in_loop
async def test_the_scroll_bar_takes_the_cursor_along():
    async with open_room(crowd(), size=(130, 30)) as room:
        first, bar = room.cursor, room.app.room.panes["team"].vertical_scrollbar
        await room.pilot.click(bar, offset=(0, bar.size.height - 1))
        await room.until(lambda: room.cursor not in ("", first))
        assert "★ api-0 " not in room.screen


@slow
@in_loop
async def test_a_stopped_engine_and_stale_data_are_plain_and_never_all_clear():
    async with open_room(crowd(3)) as room:
        assert "all clear" in room.screen
        room.reader.running = False
        await room.poll()
        assert "NOT SUPERVISING" in room.screen and "all clear" not in room.screen
        room.reader.running, room.reader.fault = True, "the disk has gone"
        await room.poll()
        assert "STALE" in room.screen and "the disk has gone" in room.screen and "all clear" not in room.screen


@slow
@in_loop
async def test_keys_are_rebound_and_a_bad_file_gives_a_notice():
    prefer('[keys]\npause = "f5"\nkill = []\nfly = "w"\n')
    prefer("[colors]\ntext = 3", "themes/mine.toml")
    async with open_room() as room:
        await room.sees("f5 pause", "no such action", "ignored")
        await room.press("p", "x", "f5")
        await room.gave(to.Pause("pm"))


@slow
@in_loop
async def test_keys_can_be_swapped_taken_from_another_action_and_given_to_one_that_had_none():
    prefer('[keys]\npause = ["x", ","]\nkill = "p"\npause_all = "j"\nnote = "#"\n')
    async with open_room() as room:
        await room.sees("x pause", "p kill")
        await room.press("x", ",", "j", "P", "#", "a", "enter", "down", "p", "down", "enter")
        await room.gave(
            to.Pause("pm"), to.Pause("pm"), to.Pause(), to.WriteNote("a"), to.Kill("perm-backend", force=True)
        )


@slow
@in_loop
async def test_a_theme_of_ones_own_is_offered_and_remembered():
    prefer("# mine\n")
    prefer((REPO / "themes/light.toml").read_text(), "themes/paper.toml")
    async with open_room() as room:
        await room.press("T", *"jjjjj", "enter")
        await room.until(lambda: load_preferences().theme == "paper")
        assert "# mine" in preferences_file().read_text()


@slow
@in_loop
async def test_a_summary_has_no_live_pane_and_reads_no_screen():
    async with open_room(acting=False, summary=True, size=(80, 39)) as room:
        assert "Team" in room.screen.split("\n")[5] and not room.reader.captured


@slow
@in_loop
async def test_every_view_survives_every_size():
    async with open_room() as room:
        for size in ((250, 70), (120, 24), (72, 12), (40, 10), (20, 5), (3, 2), (80, 24)):
            await room.pilot.resize_terminal(*size)
            room.burst("\r4?23\r1")
            await room.pilot.pause()
        await room.sees("perm-backend", "Running the tests")


@slow
@pytest.mark.parametrize("size", [(80, 24), (40, 36), (100, 42), (120, 24), (250, 70)])
@in_loop
async def test_whichever_pane_has_the_keys_every_pane_has_a_row_and_none_is_cut_off(size):
    state = shop()
    state.agents |= crowd(30).agents
    async with open_room(state, size=size) as room:
        panes = [pane for pane in room.app.room.panes.values() if pane.display]
        for _ in panes:
            await room.press("tab")
            await room.settle()
            assert sum(map(room.screen.count, "╯┛")) == len(panes) >= 3
            assert all(pane.size.height for pane in panes), room.screen


@slow
@pytest.mark.parametrize("keys", ["1", "2", "3", "?"])
@in_loop
async def test_a_poll_that_brings_nothing_new_repaints_nothing(keys):
    async with open_room(size=(80, 24)) as room:
        await room.press(keys)
        await room.settle()
        await room.poll()
        painted = []
        room.app.post_display_hook = lambda: painted.append(room.screen)
        await room.poll()
        assert not painted
