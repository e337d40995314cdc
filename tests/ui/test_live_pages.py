"""The check's page while it runs, and the report of a night with parking."""

from orcui.model.event import Attention, Event
from orcui.model.phase import Checking, Claim, Parked
from tests.ui.canned import NOW, CannedReader, shop
from tests.ui.driver import in_loop, open_room


@in_loop
async def test_the_check_page_follows_a_running_check():
    state = shop()
    for task in state.tasks.values():
        task.phase = Checking(worker=task.assignee, claim=Claim("done", "", 0), step="check")
    async with open_room(state) as room:
        room.reader.check_output = lambda task: "first line"
        await room.press("2", "j", "c")
        await room.sees("first line")
        room.reader.check_output = lambda task: "first line\nsecond line"
        await room.sees("second line")


@in_loop
async def test_the_report_opens_with_the_questions_and_shows_what_is_parked_and_what_moved():
    state = shop()
    state.tasks["t3"].phase = Parked(reason="question", waits_for="your answer")
    remedy = ("task", "answer", "t3", "TEXT")
    state.attention = {"q": Attention("q", "question", "", remedy, task="t3", time=NOW, detail="Which [b]currency?")}
    reader = CannedReader(state, [Event(NOW, "failover", "rule", "", "docs", "t2", seq=1)])
    async with open_room(reader=reader, size=(80, 45)) as room:
        await room.press("4")
        parts = (
            "Which [b]currency?",
            "orcui task answer t3 TEXT",
            "% working",
            "Waits for your answer",
            "t2 moved to docs",
        )
        await room.sees(*parts)
        assert sorted(parts, key=room.screen.index) == list(parts)


@in_loop
async def test_a_parked_task_shows_under_its_worker_with_what_it_waits_for_and_as_parked_on_the_board():
    state = shop()
    state.tasks["t2"].phase = Parked(worker="docs", reason="question", waits_for="your answer")
    async with open_room(state, size=(140, 45)) as room:
        await room.sees("└ t2 parked: waiting for your answer")
        await room.press("2")
        await room.sees("‖ parked")
