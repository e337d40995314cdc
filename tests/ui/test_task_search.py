import threading

import pytest

from orcui.model import command as to
from orcui.model.phase import Done
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.ui.task_search import MATCHES_SHOWN, EarlierTasks
from tests.ui.canned import CannedReader, project
from tests.ui.driver import in_loop, open_room


def done(number, title="Tidy up"):
    return Task(f"t{number}", title, phase=Done(result="unchanged"), changed=number)


class LongHistory(CannedReader):
    """500 closed tasks, of which a snapshot has the last."""

    def __init__(self):
        super().__init__(project([], [done(500)], [Team("main")]), [])
        self.state.teams["main"].closed = {"done": 500}
        self.fetched_on = []

    def closed_tasks(self, since):
        self.fetched_on.append(threading.current_thread())
        return [done(1, "Add the coupon"), *map(done, range(2, 501))]


@pytest.mark.slow
@in_loop
async def test_a_filter_finds_a_task_that_closed_long_ago_and_it_can_be_kept():
    async with open_room(reader=LongHistory()) as room:
        await room.press("2")
        await room.poll()
        await room.sees("and 499 closed earlier")
        assert room.reader.fetched_on == []
        await room.press("/", *"coupon", "enter")
        await room.sees("Add the coupon")
        assert "closed earlier" not in room.screen
        await room.press("V", "j", "enter")
        await room.gave(to.KeepTasks(("t1",)))
        await room.press("escape")
        await room.sees("and 499 closed earlier")
        (thread,) = room.reader.fetched_on
        assert thread is not threading.current_thread()


def test_the_latest_matches_are_added_and_the_rest_counted_with_one_read():
    search = EarlierTasks(reader := LongHistory())
    assert search.add_matches(reader.snapshot(), "")[1] is None and reader.fetched_on == []
    snapshot, left_out = search.add_matches(reader.snapshot(), "tidy")
    assert (len(snapshot.state.tasks), left_out) == (MATCHES_SHOWN + 1, 498 - MATCHES_SHOWN)
    assert "t499" in snapshot.state.tasks
    for latest in (done(501, "Drop the coupon"), done(502)):
        reader.state.tasks = {latest.id: latest}
        snapshot, left_out = search.add_matches(reader.snapshot(), "coupon")
    assert (set(snapshot.state.tasks), left_out, len(reader.fetched_on)) == ({"t1", "t501", "t502"}, 0, 1)
