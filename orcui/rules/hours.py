"""The ledger of time."""

from orcui.core.world import World
from orcui.model.event import Tally

TALLY_EVERY_S = 60


def run(world: World) -> None:
    clock = world.clock
    for agent in world.state.agents.values():
        state, span = agent.state, clock - agent.observed.tallied_at
        if state == agent.observed.tallied_as and (
            state == "stopped" or (span < TALLY_EVERY_S and not world.state.meta.ending)
        ):
            continue
        if span > 0 and agent.observed.tallied_as != "stopped":
            what = f"time:{agent.observed.tallied_as}"
            world.tallies.append(Tally(world.time, agent.name, what, span, agent.task, agent.generation))
        agent.observed.tally(state, clock, world.time)
