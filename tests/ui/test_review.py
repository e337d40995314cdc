"""The review, driven by its keys."""

import threading

import pytest
from msgspec.structs import replace

from orcui.client.preferences import load_preferences
from orcui.client.summary import SummaryReader
from orcui.model.command import AcceptTask, KeepTasks, Merge, RejectTask, Reply
from orcui.model.work import Rejection
from orcui.ui.review.bindings import key_table
from tests.support.sandbox import REPO
from tests.ui.driver import in_loop
from tests.ui.finished import MorningReader, finished, open_review

slow = pytest.mark.slow


def two_landed():
    return MorningReader([finished(1, "First", lines=9), finished(2, "Second", lines=1)])


def test_the_manual_lists_the_keys():
    assert key_table() in (REPO / "docs/review.md").read_text(), "Run `python scripts/key_table.py`"


@in_loop
async def test_one_key_keeps_and_goes_on_and_another_takes_that_back():
    async with open_review(two_landed()) as review:
        await review.press("V")
        await review.on("t2")
        await review.sees("1 to read · 1 kept")
        await review.press("U")
        await review.on("t1")
        await review.gave(KeepTasks(("t1",)), KeepTasks(("t1",), undo=True))
        await review.sees("2 to read")
        assert threading.main_thread() not in review.reader.threads | review.commander.threads


@slow
@in_loop
async def test_a_keep_that_is_refused_says_why_and_is_unmarked():
    async with open_review(two_landed()) as review:
        review.commander.reply = Reply(False, "t1 is already being rejected.")
        await review.press("V")
        await review.sees("already being rejected", "2 to read")


@slow
@in_loop
async def test_work_in_place_leaves_once_kept_and_comes_back_with_undo():
    async with open_review(MorningReader([finished(1, "Here", place="in place")])) as review:
        await review.press("V")
        await review.sees("Nothing waits for review", "U undo")
        await review.press("U")
        await review.sees("1 to read")


@in_loop
async def test_rejecting_names_what_goes_along_before_it_asks_why():
    async with open_review(two_landed()) as review:
        review.commander.foretold = Rejection(("t2",))
        await review.press("R")
        await review.sees("Reject t1?", "go back with it", "t2 Second", "› Cancel")
        await review.press("down", "enter")
        await review.sees("Reason")
        review.burst("Very Rough\r")
        await review.gave(RejectTask("t1", "Very Rough", ("t2",)))
        await review.on("t2")


@slow
@in_loop
async def test_rejecting_too_late_says_that_nothing_is_reverted():
    async with open_review(two_landed()) as review:
        review.commander.foretold = Rejection(follow_up=True)
        await review.press("R")
        await review.sees("nothing is reverted")


@slow
@pytest.mark.parametrize(
    ("item", "question", "given"),
    [
        (finished(1, "A", "doubted", "waiting"), "Accept and keep t1?", [AcceptTask("t1"), KeepTasks(("t1",))]),
        (finished(1, "A", "unchanged", "nowhere"), "Keep t1?", [KeepTasks(("t1",))]),
    ],
    ids=["doubted", "unchanged"],
)
@in_loop
async def test_a_keep_that_does_more_than_mark_asks_first(item, question, given):
    async with open_review(MorningReader([item, finished(2, "Next")])) as review:
        await review.press("V")
        await review.sees(question, "› Cancel")
        assert not review.commander.given
        await review.press("down", "enter")
        await review.gave(*given)
        await review.on("t2")


@slow
@in_loop
async def test_a_merge_offers_what_its_dry_runs_allow():
    async with open_review(two_landed()) as review:
        asked = [KeepTasks(("t1",)), Merge("main", True, True), Merge("main", False, True)]
        await review.press("V", "M")
        await review.sees("Would merge what is kept", "Would merge it all", "Merge the 1 kept", "Merge all 2")
        await review.press("escape")
        review.commander.dry_runs[False] = Reply(False, "You have uncommitted changes.")
        await review.press("M")
        await review.sees("uncommitted changes", "Merge the 1 kept")
        assert "Merge all" not in review.screen
        await review.press("down", "enter")
        await review.gave(*asked, *asked[1:], Merge("main", kept=True))


@slow
@in_loop
async def test_quitting_warns_once_of_a_merge_that_only_this_process_carries_out():
    reader = two_landed()
    reader.running = False
    async with open_review(reader) as review:
        await review.press("M")
        await review.sees("Merge all 2")
        review.commander.receipt = Reply(True, "Merging orcui/main…", final=False)
        review.commander.gate.clear()
        await review.press("down", "enter")
        await review.sees("Merging orcui/main…")
        await review.press("q")
        await review.sees("That is not over")
        await review.press("q")
        await review.until(lambda: review.app.return_code == 0)
        review.commander.gate.set()


@slow
@in_loop
async def test_text_for_another_window_decides_nothing():
    async with open_review(two_landed()) as review:
        review.commander.gate.clear()  # what follows R comes before its dialog does
        review.burst("make test\rrm -r build\rRun VVV Make\r\r")
        await review.sees("Looking at what needs")
        review.commander.gate.set()
        await review.sees("Reject t")
        review.burst("yes\r")
        await review.loses("Reject t")
        await review.pilot.pause()
        assert review.commander.given == []


@slow
@in_loop
async def test_a_task_whose_diff_has_not_been_shown_is_not_kept():
    reader, gate = two_landed(), threading.Event()
    reader.diff = lambda task: reader.text if task == "t1" or gate.wait() else ""
    async with open_review(reader) as review:
        review.burst("VVV")
        await review.sees("t2 was not kept")
        gate.set()
        await review.gave(KeepTasks(("t1",)))


@in_loop
async def test_keys_go_from_doubt_to_doubt_and_from_file_to_file():
    async with open_review() as review:
        await review.press("enter", "d")
        await review.sees("doubt 1 of 2", "◆ 89 +", "Doubt, stub: leaves work undone")
        await review.press("d")
        await review.sees("doubt 2 of 2", "◆ 13       def test_whole_order", "file 3 of 3")
        await review.press("[", "[")
        await review.sees("file 2 of 3", "docs/refund.png  new, binary")
        await review.press("[", "[")
        await review.sees("Whole orders get their shipping back", "carrier's fee", "$0.42 · 120k tokens")


@slow
@in_loop
async def test_a_search_goes_to_each_match_and_the_end_can_be_reached():
    lines = "".join(f"+line {n} {'needle' * (n % 9000 == 0)}\n" for n in range(1, 20_001))
    async with open_review(MorningReader(patch=f"diff --git a/a b/a\n@@ -0,0 +1,20000 @@\n{lines}")) as review:
        review.burst("\r/needle\r")
        await review.sees("line 9000 needle")
        await review.press("n")
        await review.sees("line 18000 needle")
        await review.press("G")
        await review.sees("20000 + line 20000")


@slow
@in_loop
async def test_a_watch_reads_and_cannot_act():
    async with open_review(acting=False) as review:
        before = review.screen
        await review.press(*"VURMPE")
        assert review.screen == before and "keep" not in before and "pager" not in before
        await review.press("d")
        await review.sees("Doubt, stub")


@slow
@in_loop
async def test_a_summary_shows_the_list_and_none_of_the_words():
    async with open_review(SummaryReader(MorningReader()), size=(170, 48), acting=False, summary=True) as review:
        await review.sees("2 doubts to settle", "diffs are left out")
        assert not any(word in review.screen for word in ("refund.py", "carrier", "shipping back", "skipped test"))


@slow
@in_loop
async def test_the_cursor_stays_on_its_task_as_others_finish_and_a_fault_is_shown():
    async with open_review(two_landed()) as review:
        review.reader.items.append(finished(3, "Urgent", "unchecked"))
        review.app.screen.listing._read_at.clear()
        await review.sees("Urgent")
        assert "t1" in review.cursor
        review.reader.fault = "the store is locked"
        review.app.screen.listing._read_at.clear()
        await review.sees("cannot be read: the store is locked", "Urgent")


@slow
@in_loop
async def test_the_room_leads_there_and_back_and_own_keys_and_the_mouse_work():
    own = replace(load_preferences(), keys={"keep": ("f5",), "next_doubt": ("f6",)})
    async with open_review(size=(170, 48), preferences=own) as review:
        await review.press("2")
        await review.loses("6 to read")
        await review.press("5")
        await review.sees("6 to read", "f5 keep", "f6 doubt")
        await review.click_on("Export orders")
        await review.on("t4")
        await review.click_on("A docs/refund.png")
        await review.sees("file 2 of 3")
        await review.press("V", "f5")
        await review.gave(KeepTasks(("t4",)))
        await review.press("escape")
        await review.loses("to read")


@slow
@in_loop
async def test_a_click_on_another_view_leaves_the_review_and_the_keys_still_work():
    async with open_review(two_landed(), size=(120, 30)) as review:
        await review.click_on("3 Log")
        review.burst("?")
        await review.sees("Show the event log")
