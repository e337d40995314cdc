"""Taking in the configuration, at a start or a reload, and saying what of it does not apply yet."""

from orcui.core import agent_flow, board, forge_trouble, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.settings import AgentSpec, Settings
from orcui.model.text import counted

# The keys that an agent is launched with.
_AT_START = ("kind", "command", "args", "env", "worktree", "dir", "process", "pause", "role")


def configure(world: World, given: command.Configure) -> Reply:
    state, specs = world.state, given.config.settings.agents
    if state.config.exists and not given.config.exists:
        raise RefusedError(
            f"{state.meta.root}/orcui.toml has gone, and the checks would go with it. Nothing was changed.\n"
            "Put it back, or switch to a branch that has it. To go on with no settings, leave an empty file there."
        )
    for name, spec in specs.items():
        _check_definition(world, name, spec, specs)
    if given.config != state.config:
        world.log("engine", f"read the configuration: {counted(len(specs), 'agent')}")
    for name in given.config.unmatched:  # it goes on as it was started
        if name in state.agents:
            specs[name] = specs[name].launched_like(state.agents[name].spec)
    later = [*state.socket_note(given.config.settings), *_at_next_start(world, given.config.settings)]
    for text in later:
        world.log("warning", text)
    state.config = given.config
    state.meta.approved = given.approved or state.meta.approved
    left_over = _forget_undefined(world)
    for name, spec in specs.items():
        _define(world, name, spec, start=given.start or (name not in state.agents and world.automatic))
    state.meta.faults.pop("roster", None)  # what was not saved has now been undone
    forge_trouble.retry_now(world)
    for task in state.tasks.values():
        board.mend(world, task)
        if task.step == "check" and world.automatic and world.working_on(task):
            task_flow.apply(world, task, Move.STEP, "again, after a reload", **board.CHECK_AGAIN)
    for team in state.teams.values():  # one that still holds is found again
        team.notices = {topic: notice for topic, notice in team.notices.items() if notice.remedy}
    notes = [f"{name} is no longer defined, and runs until `orcui kill {name} --force`." for name in left_over]
    return Reply(True, "\n".join(["Read the configuration.", *given.config.warnings, *later, *notes]))


def _at_next_start(world: World, settings: Settings) -> list[str]:
    notes = []
    for name, spec in settings.agents.items():
        agent, old = world.state.agents.get(name), world.settings.agents.get(name, spec)
        keys = [key for key in _AT_START if getattr(old, key) != getattr(spec, key)]
        if keys and agent and agent.alive and agent.want == "running":
            notes.append(
                f"{name} gets its new {', '.join(keys)} at its next start. `orcui reset {name}` does that now."
            )
    return notes


def _define(world: World, name: str, spec: AgentSpec, *, start: bool) -> None:
    agent = world.state.agents.get(name) or agent_flow.enlist(world, name, spec)
    # What describes a running process holds until its next start.
    agent.spec, agent.defined = agent.spec.updated(spec) if agent.process else spec, True
    world.team(spec.team)
    if start and spec.permanent and not spec.standby and agent.want == "stopped" and not agent.lifecycle.stays_down:
        agent.lifecycle.keep_running()


def _forget_undefined(world: World) -> list[str]:
    """Agents that the config no longer has, and a PM whose place it fills. Returns those that run on without end."""
    specs, left_over = world.settings.agents, []
    managed = {spec.team for spec in specs.values() if spec.role == "pm"}
    for agent in list(world.state.agents.values()):
        was_defined, agent.defined = agent.defined, agent.name in specs
        lasting = agent.permanent or (agent.is_pm and agent.spec.team in managed)
        if agent.defined or not (lasting or was_defined):
            continue
        if not _is_live(world, agent):
            board.give_back(world, agent, f"{agent.name} is no longer defined")
            del world.state.agents[agent.name]
        elif lasting:
            left_over.append(agent.name)
    return left_over


def _is_live(world: World, agent: Agent) -> bool:
    return agent.alive or agent.adopted or agent.cycle is not None or world.working_on(agent)


def _check_definition(world: World, name: str, spec: AgentSpec, specs: dict[str, AgentSpec]) -> None:
    if (agent := world.state.agents.get(name)) and agent.adopted:
        raise RefusedError(
            f"orcui.toml defines {name}, which is an adopted agent. Rename it, or `orcui release {name}`."
        )
    pm = world.state.pm(spec.team) if spec.role == "pm" else None
    if pm and pm.name not in specs and _is_live(world, pm):
        raise RefusedError(f"Team {spec.team} would have two PMs, {pm.name} and {name}. Kill or release {pm.name}.")
