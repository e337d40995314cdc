"""Whether work is getting anywhere: agents that stall, teams that spin, and lists that are finished."""

from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed, Survey
from orcui.model.job import Job
from orcui.model.team import Team

BLOCKED_IN_A_ROW = 3
EMPTY_CLEARS = 5
_SURVEYS_A_STALL = 10


def run(world: World) -> None:
    if not world.automatic:
        return
    every = world.settings.timing.stall / _SURVEYS_A_STALL
    for agent in world.state.agents.values():
        if (
            agent.seen.state == "busy"
            and world.clock - max(agent.observed.active_at, agent.observed.surveyed_at) >= every
        ):
            if agent.folder and not world.working_on(agent, Survey):
                agent.observed.begin_survey(world.clock)
                world.start(Survey(agent.folder), agent)
    for team in world.state.teams.values():
        _watch_spin(world, team)
        if team.had_work and team.goal is None:
            _watch_finish(world, team)


def is_stalled(world: World, agent: Agent) -> bool:
    return agent.seen.state == "busy" and world.clock - agent.observed.active_at >= world.settings.timing.stall


def surveyed(world: World, job: Job, result: str | Failed) -> None:
    agent = world.state.agents.get(job.agent or "")
    if agent and isinstance(result, str) and agent.observed.end_survey(result, world.clock):
        world.team(agent.spec.team).empty_clears = 0


def _watch_spin(world: World, team: Team) -> None:
    if team.paused or world.state.meta.dry_run:
        return
    if team.blocked_in_a_row >= BLOCKED_IN_A_ROW:
        team.paused = f"{team.blocked_in_a_row} tasks were blocked in a row"
    elif team.empty_clears >= EMPTY_CLEARS and not world.state.effects(Survey):
        team.paused = f"its strikes were cleared {team.empty_clears} times with no task done and no file changed"
    if team.paused:
        with world.acting(RULE):
            world.log("spin", f"paused team {team.name}: {team.paused}")


def _watch_finish(world: World, team: Team) -> None:
    tasks = world.state.open_tasks(team.name)
    waiting = sum(task.reason == "question" or bool(task.parked and task.parked.own_budget) for task in tasks)
    if len(tasks) > waiting + sum(task.needs_human for task in tasks):
        return
    team.had_work = False
    done, blocked = team.closed.get("done", 0), len(tasks) - waiting
    unchanged = team.closed.get("unchanged", 0)
    if done:
        ending = "is at its end" if team.red or unchanged or waiting else "is finished"
        red = f", but the check still fails ({', '.join(team.red[:3])})" * bool(team.red)
        idle = f" ({unchanged} unchanged)" * bool(unchanged)
        parked = f", {waiting} parked for you" * bool(waiting)
        text = f"The list of team {team.name} {ending}{red}: {done} done{idle}, {blocked} blocked{parked}."
        world.log("finished", text)
        world.announce("finished", text)
