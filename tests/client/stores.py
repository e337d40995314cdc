"""Stores written by hand, for tests of what reads them."""

from contextlib import closing

from orcui.host.paths import private
from orcui.model.settings import AgentSpec
from orcui.model.state import State
from orcui.model.team import Team
from orcui.store.store import Store
from tests.support.records import agent_with


def team_of(*names, tasks=()):
    agents = {name: agent_with(f"a-{name}", name, AgentSpec(role="pm" if name == "pm" else "worker")) for name in names}
    return State(agents=agents, teams={"main": Team("main")}, tasks={task.id: task for task in tasks})


def save(paths, state, events=(), tallies=()):
    private(paths.database.parent)
    state.meta.root = str(paths.root)
    with closing(Store(paths.database, write=True)) as store:
        store.share()
        store.load()
        store.record(state, events, tallies, {}, state.pop_closed())
