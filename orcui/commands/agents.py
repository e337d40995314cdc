"""Commands on one agent."""

from msgspec import structs

from orcui.commands import preconditions, roster, tasks
from orcui.core import agent_flow, board
from orcui.core.artifacts import begin_compaction
from orcui.core.world import World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import PressChoice, TakePanes, UntagPane
from orcui.model.errors import RefusedError
from orcui.model.settings import AgentSpec
from orcui.model.text import gist

ADOPTED_GOAL = "Keep the team working on what you were asked to do"
PM_SPAWN_LIMIT = 10  # ephemeral workers running in its team


def spawn(world: World, given: command.Spawn) -> Reply:
    name = preconditions.given_name(given.name, "an agent")
    agent = world.state.agents.get(name)
    if agent:
        preconditions.own_team(world, agent.spec.team)
        if agent.want == "running" and (agent.cycle.step == "ready" if agent.cycle else agent.process):
            raise RefusedError(f"{name} is already running. `orcui reset {name}` starts it afresh.")
        _settled(agent)
    spec = _spec_for(world, given, agent)
    if given.task is not None:
        preconditions.given_text(given.task, "task")
        if spec.role == "pm":
            preconditions.human_only(world, "give a PM work")
            raise RefusedError(
                f"A PM takes no task. Start it without one, then run `orcui goal TEXT --team {spec.team}`."
            )
    if world.caller:
        _check_pm_may_spawn(world, agent, spec)
    job = tasks.find_or_add(world, given.task, spec.team) if given.task else None

    agent = agent or agent_flow.enlist(world, name, spec)
    agent.spec = spec
    world.team(spec.team)
    if given.permanent:
        keys = {"kind": spec.kind, "role": spec.role, "team": spec.team, "role_context": given.permanent}
        roster.save(world, agent, **keys, worktree=spec.worktree, permanent=True)
    agent_flow.want_running(agent)
    agent_flow.request(world, agent, "start", f"starting {name}")
    if job:
        board.give(world, job, agent)
    return world.pending(f"Starting {name}…", "agent", name)


def _spec_for(world: World, given: command.Spawn, agent: Agent | None) -> AgentSpec:
    spec = (
        agent.spec if agent else AgentSpec(team=preconditions.chosen_team(world, given.team, new=True), permanent=False)
    )
    asked = {"kind": given.kind, "role": given.role, "team": given.team, "worktree": given.worktree or None}
    changes = {key: value for key, value in asked.items() if value is not None and value != getattr(spec, key)}
    if agent and changes and (agent.adopted or (agent.defined and not given.permanent)):
        raise RefusedError(
            f"{agent.name} is already defined with another {next(iter(changes))}. Edit orcui.toml instead."
        )
    spec = structs.replace(spec, **changes)
    preconditions.given_name(spec.role, "a role")
    preconditions.given_name(spec.team, "a team")
    preconditions.room_for_pm(world, spec.role, spec.team, given.name)
    if not agent or "kind" in changes:  # it runs the way its teammates of that kind do
        model = roster.model_for(world, spec, spec.kind, given.name)
        spec = spec.launched_like(model.spec if model else AgentSpec())
    if spec.kind == "generic" and not spec.command:
        raise RefusedError(f"A generic agent needs a `command`. Define [agents.{given.name}] in orcui.toml.")
    if given.permanent:
        preconditions.human_only(world, "add a permanent worker")
        if agent and agent.adopted:
            raise RefusedError(f"{agent.name} is adopted, so it has no definition to keep.")
        if not given.role_to_come and (fault := world.role_file(given.permanent).fault):
            raise RefusedError(fault)
        return structs.replace(spec, permanent=True, role_context=given.permanent)
    return spec


def _check_pm_may_spawn(world: World, agent: Agent | None, spec: AgentSpec) -> None:
    preconditions.own_team(world, spec.team)
    if agent and (agent.want == "failed" or agent.lifecycle.stays_down):
        preconditions.human_only(world, f"start {agent.name} again")
    if sum(each.ephemeral and each.want == "running" for each in world.state.members(spec.team)) >= PM_SPAWN_LIMIT:
        raise RefusedError(f"Your team already has {PM_SPAWN_LIMIT} ephemeral workers. Assign to one of them.")


def _settled(agent: Agent) -> Agent:
    if agent.cycle:
        doing = "stopping" if agent.want == "stopped" else agent.state
        raise RefusedError(f"{agent.name} is still {doing}. Try again in a moment.")
    return agent


def reset(world: World, given: command.Reset) -> Reply:
    agent = preconditions.managed_agent(world, given.name)
    if agent.want == "failed":
        preconditions.human_only(world, f"start {agent.name} again")
    elif preconditions.running(world, agent).cycle and agent.cycle and agent.cycle.step != "ready":
        _settled(agent)
    reason = preconditions.given_text(given.reason, "reason", optional=True)
    if not world.caller:
        agent_flow.want_running(agent)
    agent_flow.request(world, agent, "reset", f"reset by {world.actor}" + (f": {gist(reason)}" if reason else ""))
    return world.pending(f"Resetting {agent.name}…", "agent", agent.name)


def kill(world: World, given: command.Kill) -> Reply:
    agent = preconditions.managed_agent(world, given.name)
    if given.force:
        preconditions.human_only(world, "force a kill")
    if agent.adopted:
        preconditions.human_only(world, "kill an adopted agent")
    if agent.want == "stopped" and not agent.cycle and not agent.process:
        raise RefusedError(f"{agent.name} is already stopped.")
    if agent.permanent and not given.force:
        stop = "only the human may stop it" if world.caller else f"`orcui kill {agent.name} --force` stops it"
        fresh = f"`orcui reset {agent.name}` gives it a fresh start; " * (agent.want == "running")
        raise RefusedError(
            f"{agent.name} is permanent. {fresh}{stop}." if fresh else f"{agent.name} is permanent: {stop}."
        )
    reason = preconditions.given_text(given.reason, "reason", optional=True)
    if not world.caller:
        agent.lifecycle.keep_down()
    words = f"{'force-' if given.force else ''}killed by {world.actor}" + (f": {gist(reason)}" if reason else "")
    agent_flow.request(world, agent, "kill", words)
    return world.pending(f"Stopping {agent.name}…", "agent", agent.name)


def compact(world: World, given: command.Compact) -> Reply:
    agent = _settled(preconditions.running(world, preconditions.managed_agent(world, given.name)))
    if not world.traits(agent).compacts:
        raise RefusedError(f"A {agent.spec.kind} agent cannot be compacted. Use `orcui reset {agent.name}`.")
    if not agent.compaction.turns_since and not agent.adopted and agent.seen.state != "busy":
        raise RefusedError(
            f"{agent.name} has had no turn since it was started or compacted: there is nothing to compact."
        )
    agent.compaction.want(world.actor)
    return world.pending(f"Compacting {agent.name} once it is idle…", "compaction", agent.name)


def compacting(world: World, given: command.Compacting) -> Reply:
    agent = world.caller
    if agent is None or agent.cycle or agent.compaction.began_at is not None:
        return Reply(True, "")
    begin_compaction(world, agent, "its CLI is compacting the conversation", awaited=True)
    return Reply(True, "Writing the artifact…", final=False)


def answer(world: World, given: command.Answer) -> Reply:
    agent = preconditions.running(world, world.state.agent(given.name))
    choices = agent.seen.choices
    if agent.seen.held_back:
        remedy = "Try again in a moment, or clear it" if agent.observed.own_draft else "Send or clear it"
        raise RefusedError(f"Text in its input box holds the dialog back. {remedy}: `orcui attach {agent.name}`.")
    if not choices:
        raise RefusedError(
            f"{agent.name} shows no dialog that orcui can answer. Look with `orcui attach {agent.name}`."
        )
    item = world.state.attention.get(f"dialog:{agent.name}")
    if given.question not in (None, agent.seen.question) or (given.question is None and item is None):
        raise RefusedError(f"{agent.name} now shows another dialog. No key was sent; see `orcui status`.")
    if world.working_on(agent, PressChoice):
        raise RefusedError(f"An answer to {agent.name} is already on its way.")
    wanted = given.choice.strip().casefold()
    exact = [each for at, each in enumerate(choices, 1) if wanted in (str(at), each.label.casefold())]
    picked = exact or [each for each in choices if wanted and each.label.casefold().startswith(wanted)]
    if len(picked) != 1:
        listed = "; ".join(agent.seen.numbered_choices)
        raise RefusedError(f"{gist(given.choice, 40)!r} does not pick one of: {listed}")
    world.start(PressChoice(world.state.target(agent), agent.seen.question, picked[0].label), agent, awaited=True)
    return Reply(True, f"Answering {agent.name}…", final=False)


def adopt(world: World, given: command.Adopt) -> Reply:
    for value, what in ((given.name, "an agent"), (given.role, "a role"), (given.team, "a team")):
        if value is not None:
            preconditions.given_name(value, what)
    world.start(TakePanes(given.target, given.name, given.role, given.team, given.pm), awaited=True)
    return Reply(True, f"Looking at {given.target}…", final=False)


def release(world: World, given: command.Release) -> Reply:
    agent = _settled(world.state.agent(given.name))
    if not agent.adopted:
        who = agent.name + " --force" * agent.permanent
        stop = f" `orcui kill {who}` stops it." * (agent.want != "stopped")
        raise RefusedError(f"orcui started {agent.name}, so there is nobody to release it to.{stop}")
    board.give_back(world, agent, f"{agent.name} was released")
    world.call_off(agent)
    del world.state.agents[agent.name]
    if agent.is_pm and (team := world.team(agent.spec.team)).goal == ADOPTED_GOAL:
        team.goal = None
    world.log("lifecycle", f"released {agent.name}", agent)
    world.start(UntagPane(world.state.target(agent)), awaited=True)
    return Reply(True, f"Releasing {agent.name}…", final=False)
