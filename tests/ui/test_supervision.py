"""When a room starts an engine by itself."""

import os

from orcui.model.errors import OrcuiError
from orcui.model.state import Pulse, Snapshot, State
from orcui.ui.supervision import Supervision


class FailingEngines:
    runs = 0

    def successor(self):
        return self

    def run(self):
        self.runs += 1
        raise OrcuiError("The store is damaged.")


def test_each_death_is_answered_once_and_an_ending_or_its_own_failure_never():
    engines = FailingEngines()
    supervision = Supervision(lambda message: None, engines, lambda fault: None)

    def sees(pid, *, supervising=True, running=False):
        supervision.follow(Snapshot(State(pulse=Pulse(pid=pid, supervising=supervising)), 0, running))
        supervision.wait()
        return engines.runs

    assert [sees(1, running=True), sees(1, supervising=False), sees(1), sees(1), sees(os.getpid())] == [0, 0, 1, 1, 1]
    assert supervision.note == "The store is damaged."
    assert (sees(2, running=True), supervision.note, sees(2)) == (1, "", 2)
