"""The timeline, the inbox, and what the room says to someone who comes back."""

import pytest

from orcui.client.summary import SummaryReader
from orcui.client.timeline import Stretch
from orcui.client.visits import last_visit, record_visit
from orcui.host.paths import paths_for, private
from orcui.model import command as to
from orcui.model.event import Attention, Tally
from orcui.model.state import UnreadNote
from orcui.ui.history import History, HistoryPoller, Reach
from orcui.ui.panes.timeline import timeline_content
from tests.ui import scenes
from tests.ui.canned import NOW
from tests.ui.driver import context_of, in_loop, lines, open_room
from tests.ui.terminal import Terminal

slow = pytest.mark.slow
HOUR = 3600


def at(reader, time):
    reader.now = reader.state.pulse.time = time


def test_a_lane_tells_every_use_and_mark_apart_with_no_colour():
    context, end = context_of(scenes.quiet()), NOW // 60 * 60 + 59
    uses = ["working", "checking", "waiting", "limited", "parked", "idle", "idle_with_work", "paused"]
    lane = [Stretch(end + 1 - 60 * (10 - n), end + 1 - 60 * (9 - n), use) for n, use in enumerate(uses)]
    kinds = ["strike", "rung", "reset", "done", "blocked"]
    marks = [scenes.event((NOW - end) / 60 + 9 - n, kind, "", "pm") for n, kind in enumerate(kinds)]
    marks.append(scenes.event((NOW - end) / 60 + 5, "reset", "", "pm"))  # the graver of two in a cell is shown
    history = History(Reach(600), end, {"gone": lane}, marks)
    content = timeline_content(context, {context.sources[0]: history}, 600, 26, "")
    assert lines(content, 26)[-2:] == ["pm     ▲ ◆ ↻ ✓ ✕          ", "gone  ▆▆▒▒▚▚≈≈══··▁▁--    "]
    assert [spot.target.event for spot in content.rows[0].spots] == marks


def test_the_past_is_read_once_and_then_only_what_is_new():
    reader = scenes.quiet()
    (source,) = context_of(reader).sources
    asked, read = [], reader.lanes
    reader.lanes = lambda since: asked.append(since) or read(since)
    poller = HistoryPoller(lambda _: None, source)
    poller.follow(Reach(HOUR))
    first = poller.poll()[0].history

    reader.spans.append(Tally(NOW + 60, "backend", "time:busy:working", 60))
    reader.log.append(scenes.event(-1, "rung", "gave up", "backend"))
    reader.log[-1].seq = len(reader.log)
    at(reader, NOW + 60)
    source.snapshot = reader.snapshot()
    second = poller.poll()[0].history
    assert asked == [NOW - HOUR, NOW]
    assert second.lanes["backend"] == [Stretch(NOW - 3 * HOUR, NOW + 60, "working")]
    assert [each.kind for each in first.marks] == ["done"] and second.marks == [*first.marks, reader.log[-1]]


@slow
@in_loop
async def test_the_timeline_zooms_from_ten_minutes_to_a_day_and_opens_a_marks_evidence_in_a_watch():
    async with open_room(reader=scenes.quiet(), acting=False) as room:
        await room.press("6", *"]]]]")
        await room.sees("the last 10 minutes")
        assert "◆" not in room.screen
        await room.press(*"[[[[[[")
        await room.sees("the last 24 hours")
        await room.press("j", "h", "h", "h", "enter")
        await room.sees("┏━ Evidence: rung", "attempt 1", "Skipping it.")
        await room.press("escape")
        y, line = next((y, line) for y, line in enumerate(room.screen.split("\n")) if "↻" in line and "backend" in line)
        await room.pilot.click(offset=(line.index("↻"), y))
        await room.sees("Evidence: reset", "planned reset")


@slow
@in_loop
async def test_a_summary_has_the_timeline_and_the_inbox_without_an_agents_words():
    async with open_room(reader=SummaryReader(scenes.parked_question()), acting=False, summary=True) as room:
        await room.press("6")
        await room.sees("▆▆", "══", "◆")
        await room.press("7", "j")
        await room.sees("● unread", "tester")
        assert "staging" not in room.screen and "Norway" not in room.screen


@slow
@in_loop
async def test_a_note_is_marked_read_by_a_key_and_never_by_arriving():
    reader = scenes.parked_question()
    reader.state.attention.clear()
    async with open_room(reader=reader) as room:
        await room.press("7")
        await room.gave(to.ReadNotes(("n3",)))
        reader.state.meta.notes[1:] = [UnreadNote("n4", NOW, "docs", None, "Fresh news.")]
        await room.poll()
        await room.sees("Fresh news.", "Norway", "2 unread")
        await room.press("j")
        await room.gave(to.ReadNotes(("n3",)), to.ReadNotes(("n2",)))
        assert "Note from tester" in room.screen and not room.app.screen.query("Toast")


@slow
@in_loop
async def test_a_note_shows_with_its_task_and_in_the_report():
    async with open_room(reader=scenes.parked_question(), size=(130, 30)) as room:
        await room.press("2", "G", "k", "k", "k")
        await room.sees("✉ note", "For you    tester: The staging database")
        await room.press("4")
        await room.sees("tester on t4", "The staging database")


@slow
@in_loop
async def test_a_question_is_answered_from_the_inbox_whether_or_not_it_has_a_task():
    reader = scenes.parked_question()
    reader.state.meta.notes.clear()
    reader.state.agents["pm"].conversation.ask("human", "Ship today?", 0)
    asked = Attention("question:pm", "question", "pm asks: Ship today?", ("send", "pm", "TEXT"), "pm", time=NOW)
    reader.state.attention[asked.key] = asked
    async with open_room(reader=reader) as room:
        await room.press("7", "y", *"no", "enter")
        await room.gave(to.Send("pm", "no"))
        await room.until(lambda: room.app.screen is room.app.room)
        await room.press("j", "y", *"swap", "enter")
        await room.gave(to.Send("pm", "no"), to.AnswerTask("t7", "swap"))


@slow
@in_loop
async def test_after_an_hour_with_no_key_the_room_says_what_changed_since_the_last():
    reader = scenes.quiet()
    at(reader, NOW - 5 * HOUR)
    async with open_room(reader=reader, acting=False) as room:
        at(reader, NOW - 4.2 * HOUR)
        await room.poll()
        await room.press("j")
        at(reader, NOW - 3.3 * HOUR)
        await room.poll()
        assert "away" not in room.screen
        at(reader, NOW)
        await room.poll()
        await room.sees("While you were away", "4h12m ago", "3 tasks finished    t3, t4, t5", "1 reset")
        await room.press("2")
        await room.sees("While you were away", "5 of 8 done")
        await room.press("shift+tab", "enter")
        await room.sees("t4 done: proven")
        await room.press("escape", "escape")
        await room.loses("While you were away")


@slow
@pytest.mark.parametrize(
    ("gone_s", "acting", "told"), [(2 * HOUR, True, True), (60, True, False), (2 * HOUR, False, False)]
)
@in_loop
async def test_a_room_that_is_reopened_remembers_the_last_visit_and_a_watch_leaves_it(tmp_path, gone_s, acting, told):
    reader = scenes.quiet()
    root = reader.state.meta.root = str(tmp_path)
    private(paths_for(tmp_path).state)
    record_visit(root, NOW - gone_s)
    async with open_room(reader=reader, acting=acting) as room:
        await room.press("j")
        await room.until(lambda: last_visit(root) == (NOW if acting else NOW - gone_s))
        await room.poll()
        await room.settle()
        assert ("1 task finished     t5" in room.screen) == told


@slow
@in_loop
async def test_enter_on_an_agent_shows_its_notes_its_role_file_and_its_strikes():
    async with open_room(reader=scenes.strike_2(), size=(100, 40)) as room:
        await room.press("enter")
        await room.sees("Money is kept in cents", "Role file roles/pm.md", "You own this part", "▲ strike 2 at 6m")
        await room.press("j", "enter")
        await room.sees("idle for 6m")


@slow
@pytest.mark.tmux
def test_a_workers_note_outlasts_its_task_in_the_header_and_the_title_until_it_is_read(crew):
    turn = [{"run": ["orcui", "send", "human", "The licence is missing."]}, {"reply": "[DONE] t1: Done."}]
    crew.stand_in("w1", {"on": [{"turns": [turn]}]})
    crew.start()
    crew.orcui("task", "add", "Tidy up")
    crew.until_task("t1", "done")
    room = Terminal(crew.box, size=(120, 30))

    def title():
        return room.tmux("display", "-p", "-t", room.pane, "#T")

    room.sees("1 unread note", "✉1", "✓ done", without="all clear")
    assert title().startswith("1 unread note · ")
    room.type("7")
    room.sees("The licence is missing.", "all clear", without="✉")
    assert title().startswith("all clear · ")
    room.type("q")
    room.sees("ended with 0")
    assert "orcui" not in title()
