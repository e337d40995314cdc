"""Putting the agents that were found in a pane or a session under supervision."""

import re
from pathlib import PurePath

from orcui.commands import preconditions
from orcui.commands.agents import ADOPTED_GOAL
from orcui.core import agent_flow
from orcui.core.world import World
from orcui.model.agent import Agent, roll
from orcui.model.command import Reply
from orcui.model.effect import Failed, TagPane, Taken, TakePanes
from orcui.model.errors import RefusedError
from orcui.model.job import Job
from orcui.model.settings import RESERVED_NAMES, AgentSpec
from orcui.rules import briefs


def found(world: World, job: Job, result: tuple[Taken, ...] | Failed) -> None:
    assert isinstance(job.effect, TakePanes)
    try:
        if isinstance(result, Failed):
            raise RefusedError(result.text)
        plans = _plans(world, job.effect, result)
    except RefusedError as refusal:
        world.answer(job, Reply(False, str(refusal)))
        return
    whole_session = result[0].session == job.effect.where
    world.request = job.request
    for taken, (name, spec) in zip(result, plans.items(), strict=True):
        agent = agent_flow.enlist(world, name, spec)
        agent.adopted, agent.foreign = True, taken.foreign
        agent.teamed = whole_session or job.effect.team is not None or agent.is_pm
        agent.lifecycle.adopt(taken.folder, taken.in_shell, world.clock)
        agent.observed.adopt(taken.process, world.time)
        world.start(TagPane(world.state.target(agent), taken.pane), agent, awaited=True)
    world.request = None


def _word(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text).strip("-_")[:30]


def _plans(world: World, asked: TakePanes, panes: tuple[Taken, ...]) -> dict[str, AgentSpec]:
    if len(panes) > 1 and (asked.name or asked.role == "pm"):
        raise RefusedError(
            f"{asked.where} holds {len(panes)} agents. Leave out --name, and name the PM with --pm PANE."
        )
    whole_session = panes[0].session == asked.where
    team = asked.team or (_word(asked.where) if whole_session else "") or "main"
    plans: dict[str, AgentSpec] = {}
    for taken in panes:
        if any(agent.process == taken.process for agent in world.state.agents.values()):
            raise RefusedError(f"Pane {taken.pane} is already supervised.")
        if asked.name in world.state.agents:
            raise RefusedError(f"There is already an agent named {asked.name}. Choose another --name.")
        stem = _word(taken.window if taken.named else PurePath(taken.folder).name) or taken.kind
        spare = (stem if number == 1 else f"{stem}-{number}" for number in range(1, 10_000))
        name = asked.name or next(each for each in spare if each not in (*world.state.agents, *plans, *RESERVED_NAMES))
        role = "pm" if taken.is_pm else asked.role or "worker"
        preconditions.room_for_pm(world, role, team, name)
        plans[name] = AgentSpec(taken.kind, role, team, command=list(taken.command), permanent=False)
    return plans


def tagged(world: World, job: Job, result: Failed | None) -> None:
    assert isinstance(job.effect, TagPane)
    agent = world.state.agents[job.agent or ""]
    if result:
        del world.state.agents[agent.name]
        reply = Reply(False, result.text)
    else:
        _supervise(world, agent, job.effect.pane)
        fellows = [
            each
            for each in world.state.agents.values()
            if each.adopted and each.lifecycle.started_at == agent.lifecycle.started_at
        ]
        reply = Reply(True, f"Adopted {roll(fellows)}.")
    others = [other for other in world.state.jobs.values() if other.request == job.request]
    if result or not others:
        world.answer(job, reply)


def _supervise(world: World, agent: Agent, pane: str) -> None:
    agent.lifecycle.keep_running()
    agent.observed.place(pane)
    agent.observed.lose_sight("it has not been looked at yet")
    world.state.meta.found = [each for each in world.state.meta.found if each.pane != pane]
    agent.conversation.set_preface(briefs.instructions(world, agent))
    team = world.team(agent.spec.team)
    world.log("lifecycle", f"adopted {agent.name} in pane {pane}", agent)
    if agent.is_pm and team.goal is None:
        team.goal = ADOPTED_GOAL
        world.log("goal", f"{team.name} has a goal: {ADOPTED_GOAL}")
