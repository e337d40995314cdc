"""Changes to who is on the team, which the roster keeps."""

from msgspec import structs

from orcui.core import agent_flow, board
from orcui.core.world import World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import DropWorktree, SaveRoster
from orcui.model.errors import RefusedError
from orcui.model.settings import AgentSpec


def model_for(world: World, spec: AgentSpec, kind: str, name: str) -> Agent | None:
    """The teammate whose program, options and environment a worker takes."""

    def likeness(other: Agent) -> tuple[bool, ...]:
        its, listed = other.spec, other.name not in world.state.config.rostered
        return its.team == spec.team, its.role == spec.role, its.role != "pm", listed

    others = (each for each in world.state.agents.values() if each.defined and each.name != name)
    return max((each for each in others if each.spec.kind == kind), key=likeness, default=None)


def save(world: World, agent: Agent, **keys: str | bool) -> None:
    """Set these keys of its definition. One that orcui.toml does not have is saved whole."""
    config, spec = world.state.config, structs.replace(agent.spec, **keys)
    if not agent.defined:
        config.rostered.append(agent.name)
    if agent.name in config.rostered and ("kind" in keys or not agent.defined):
        own = {key: getattr(spec, key) for key in ("kind", "role", "team", "role_context", "worktree", "dir", "check")}
        own["like"] = _launched_like(world, agent.name, spec)
        keys = {key: value for key, value in own.items() if value is not None} | keys
        config.settings.agents[agent.name] = spec
    else:
        config.settings.agents[agent.name] = structs.replace(config.settings.agents[agent.name], **keys)
    agent.spec, agent.defined = spec, True
    world.start(SaveRoster(agent.name, dict(keys)))


def _launched_like(world: World, name: str, spec: AgentSpec) -> str | None:
    """The roster names that agent and copies nothing of it, since a command line or an `env` may hold a secret."""
    config = world.state.config
    same = [
        other
        for other, its in config.settings.agents.items()
        if other != name and its.kind == spec.kind and spec.launched_like(its) == spec
    ]
    if same:
        return max(
            same, key=lambda other: (other not in config.rostered, config.settings.agents[other].team == spec.team)
        )
    model = model_for(world, spec, spec.kind, name) if spec.launched_like(AgentSpec()) != spec else None
    return model.name if model else None


def demote(world: World, given: command.Demote) -> Reply:
    named = [world.state.agent(given.name)] if given.name else list(world.state.agents.values())
    chosen = [agent for agent in named if agent.permanent and not agent.is_pm and not agent.adopted]
    if not chosen:
        raise RefusedError(
            f"{given.name} is not a permanent worker." if given.name else "There is no permanent worker."
        )
    for agent in chosen:
        if agent.defined:
            save(world, agent, permanent=False)
        else:  # its definition has gone, and it only runs on
            agent.spec = structs.replace(agent.spec, permanent=False)
        world.log("command", f"demoted {agent.name}: it is now ephemeral", agent)
    return Reply(True, f"Now ephemeral: {', '.join(agent.name for agent in chosen)}.")


def promote(world: World, given: command.Promote) -> Reply:
    agent = world.state.agent(given.name)
    if agent.adopted:
        raise RefusedError(f"{agent.name} is adopted, so it has no definition to keep.")
    if agent.permanent and agent.defined:
        raise RefusedError(f"{agent.name} is already permanent.")
    if agent.cycle and agent.want == "stopped":
        raise RefusedError(f"{agent.name} is still stopping. Try again in a moment.")
    save(world, agent, permanent=True)
    world.log("command", f"promoted {agent.name}: it is now permanent", agent)
    if agent.want == "running" or agent.spec.standby:
        return Reply(True, f"{agent.name} is now permanent.")
    agent_flow.want_running(agent)
    agent_flow.request(world, agent, "start", f"starting {agent.name}")
    return world.pending(f"{agent.name} is now permanent. Starting it…", "agent", agent.name)


def remove(world: World, given: command.Remove) -> Reply:
    state, agent = world.state, world.state.agent(given.name)
    name = agent.name
    if agent.adopted:
        raise RefusedError(f"{name} is adopted. `orcui release {name}` lets it go.")
    if agent.defined and name not in state.config.rostered:
        raise RefusedError(
            f"{name} is defined in {state.meta.root}/orcui.toml, which orcui does not edit. "
            f"Delete its table there, then run `orcui reload`."
        )
    if agent.want == "running" or (agent.want == "failed" and (agent.pane or agent.process)):
        raise RefusedError(
            f"{name} is not stopped. Stop it first, with `orcui kill {name + ' --force' * agent.permanent}`."
        )
    if agent.cycle or agent.left or world.working_on(agent):
        raise RefusedError(f"{name} is still stopping. Try again in a moment.")
    board.give_back(world, agent, f"{name} was removed")
    world.log("lifecycle", f"removed {name}", agent)
    del state.agents[name]
    if agent.in_worktree and agent.folder and agent.permanent:
        world.start(DropWorktree(agent.folder), agent)
    if agent.defined:
        del state.settings.agents[name]
        state.config.rostered.remove(name)
    world.start(SaveRoster(name, None))
    return Reply(True, f"Removed {name}.")
