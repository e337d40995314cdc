"""Marks on a team's strike timeline, and clearing its clock. The policy is in rules/strikes.py."""

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import Survey
from orcui.model.team import Mark, MarkKind, Team

KEPT_MARKS = 12


def mark(world: World, team: Team, kind: MarkKind, ref: str | None) -> None:
    team.marks = [*team.marks[1 - KEPT_MARKS :], Mark(kind, world.time, team.strikes.elapsed, ref)]


def clear(world: World, team: Team, why: str) -> None:
    strikes = team.strikes
    if strikes.level:
        mark(world, team, "cleared", strikes.warning)
        world.log("cleared", f"strikes cleared: {why}", world.state.pm(team.name), ref=strikes.warning)
        team.empty_clears += 1
        for agent in world.state.members(team.name):  # to tell a team that works from one that spins
            if agent.folder:
                world.start(Survey(agent.folder), agent)
    team.clear_strikes()


def note_message(world: World, team: Team, worker: Agent) -> None:
    """The PM's message clears its strikes only if it leads to something, which is looked for afterwards."""
    if worker.task is None and worker.name not in team.strikes.asked:
        team.strikes.asked[worker.name] = worker.observed.cursor.offset
        if worker.folder:
            world.start(Survey(worker.folder), worker)
