from orcui.model.observation import Observation, Reading
from orcui.model.observed import Observed


def test_a_screen_that_cannot_be_read_does_not_move_the_start_of_a_turn():
    observed = Observed()
    for time, state in ((10, "idle"), (20, "busy"), (30, "unknown"), (40, "busy")):
        observed.take(Observation(1, Reading(state)), time, time, typing=False)
    assert observed.turn_time == 20
