"""What several commands verify before they change anything."""

import re

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.bounds import MESSAGE_BYTES
from orcui.model.errors import ASK_HUMAN, RefusedError
from orcui.model.phase import Merging
from orcui.model.settings import NAME_PATTERN, RESERVED_NAMES, TASKLESS_ROLES
from orcui.model.task import Task
from orcui.model.text import gist, plain
from orcui.model.work import LandTasks


def given_text(text: str, what: str, *, optional: bool = False) -> str:
    if len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise RefusedError(f"The {what} is over {MESSAGE_BYTES:,} bytes. Put it in a file and name the file.")
    if not (tidy := plain(text).strip()) and not optional:
        raise RefusedError(f"The {what} is empty.")
    return tidy


def given_name(name: str, what: str) -> str:
    if name in RESERVED_NAMES or not re.fullmatch(NAME_PATTERN, name):
        raise RefusedError(
            f"{gist(name, 60)!r} cannot name {what}. Use up to 40 letters, digits, - and _, "
            f"and none of: {', '.join(RESERVED_NAMES)}."
        )
    return name


def task_role(role: str | None) -> str | None:
    """An overflow worker is started with it."""
    if role in TASKLESS_ROLES:
        raise RefusedError(f"The role {role} takes no task. Name a kind of worker, or leave the role out.")
    return given_name(role, "a role") if role else None


def human_only(world: World, what: str) -> None:
    if world.caller:
        raise RefusedError(f"Only the human may {what}. {ASK_HUMAN}")


def own_team(world: World, team: str) -> None:
    if world.caller and world.caller.spec.team != team:
        raise RefusedError(f"That belongs to team {team}, and you are in {world.caller.spec.team}.")


def chosen_team(world: World, name: str | None, *, new: bool = False) -> str:
    """The one named, else the caller's, else the only one, else `main`."""
    teams = set(world.state.staffed_teams())
    if name is not None:
        own_team(world, given_name(name, "a team"))
        if not new and teams and name not in teams | world.state.teams.keys():
            raise RefusedError(f"There is no team {name}. The teams are: {', '.join(sorted(teams))}.")
        return name
    if world.caller:
        return world.caller.spec.team
    if len(teams) > 1 and "main" not in teams:
        raise RefusedError(f"Say which team with --team: {', '.join(sorted(teams))}.")
    return teams.pop() if len(teams) == 1 else "main"


def managed_agent(world: World, name: str) -> Agent:
    agent = world.state.agent(name)
    own_team(world, agent.spec.team)
    return agent


def open_task(world: World, id: str) -> Task:
    task = world.task(id)
    own_team(world, task.team)
    if not task.open:
        raise RefusedError(f"{task.id} is already {task.status}.")
    return task


def not_landing(world: World, task: Task) -> Task:
    if isinstance(task.phase, Merging) or world.working_on(task, LandTasks):
        raise RefusedError(f"{task.id} is being merged. Try again in a moment.")
    return task


def running(world: World, agent: Agent) -> Agent:
    if agent.want == "running":
        return agent
    caller = world.caller
    if caller and (not caller.is_pm or caller.spec.team != agent.spec.team or agent.needs_spawn):
        raise RefusedError(f"{agent.name} is {agent.want}, and you may not start it. {ASK_HUMAN}")
    raise RefusedError(f"{agent.name} is {agent.want}. Start it with `orcui spawn {agent.name}`.")


def room_for_pm(world: World, role: str, team: str, name: str) -> None:
    if role == "pm" and (pm := world.state.pm(team)) and pm.name != name:
        raise RefusedError(f"Team {team} already has a PM, {pm.name}. Choose another role or team.")
