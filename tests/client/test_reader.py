"""What a reader of the store takes from it, and how often."""

from contextlib import closing

from orcui.client.reader import StoreReader
from orcui.client.timeline import Stretch
from orcui.host.paths import locate
from orcui.model.event import Tally
from orcui.model.phase import Cancelled
from orcui.model.task import Task
from tests.client.stores import save, team_of


def test_only_a_task_that_was_written_is_decoded_again(project):
    state = team_of("w1", tasks=[Task(f"t{n}", "Uses s3cret-Value-77") for n in (1, 2, 3)])
    save(locate(), state)
    with closing(StoreReader(locate())) as reader:
        first = reader.snapshot().state.tasks
        state.tasks["t2"].title, state.tasks["t3"].phase = "Renamed", Cancelled()
        save(locate(), state)
        second = reader.snapshot().state.tasks
        assert second["t1"] is first["t1"] and (second["t2"].title, second["t3"].status) == ("Renamed", "cancelled")

        state.agents["w1"].spec.env["KEY"] = "s3cret-Value-77"
        save(locate(), state)
        masked = reader.snapshot().state.tasks["t1"]
        assert masked.title == "Uses •••" and reader.snapshot().state.tasks["t1"] is masked


def test_lanes_join_what_goes_on_and_keep_the_gap_of_a_sleep(project):
    spans = [(60, "time:busy:working"), (120, "time:busy:working"), (900, "time:busy:working"), (960, "time:limited")]
    tallies = [Tally(end, "w1", what, 60) for end, what in spans]
    others = [Tally(840, "orcui", "time:asleep", 720), Tally(90, "w1", "tokens:input", 9)]
    save(locate(), team_of("w1"), tallies=tallies + others)
    with closing(StoreReader(locate())) as reader:
        lane = [Stretch(0, 120, "working"), Stretch(840, 900, "working"), Stretch(900, 960, "limited")]
        assert (reader.lanes(0), reader.lanes(900)) == ({"w1": lane}, {"w1": lane[-1:]})
