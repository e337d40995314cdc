"""How long the engine waits between two ticks."""

from types import SimpleNamespace

import pytest

from orcui.engine.engine import CROWD, Engine
from tests.rules.table import Table


@pytest.mark.parametrize(("agents", "rest"), [(3, 1), (CROWD, 1), (CROWD + 1, 1.5)])
def test_a_crowd_is_looked_at_less_often_but_a_second_look_comes_as_soon(agents, rest):
    state = Table({f"w{number}": {} for number in range(agents)}).state
    engine = Engine(host=None, store=SimpleNamespace(load=lambda: state), runner=None)
    assert engine.rest == rest

    engine.observer.unsettled = True
    assert engine.rest == 0.25
