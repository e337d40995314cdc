"""Asking for an agent's artifact, which a restart and a compaction both begin with."""

from orcui.core.world import World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import WriteArtifact


def compacting(world: World, given: command.Compacting) -> Reply:
    agent = world.caller
    if agent is None or agent.cycle or agent.compacting_at is not None:
        return Reply(True, "")
    begin_compaction(world, agent, "its CLI is compacting the conversation", awaited=True)
    return Reply(True, "Writing the artifact…", final=False)


def begin_compaction(world: World, agent: Agent, text: str, *, awaited: bool = False, rule: str = "") -> None:
    agent.compacting_at = world.clock
    world.log("compact", text, agent, world.state.task_of(agent), ref=compaction_ref(agent), rule=rule)
    world.start(artifact_of(world, agent, "compaction"), agent, awaited=awaited)


def compaction_ref(agent: Agent) -> str:
    return f"{agent.id}.{agent.generation}.c{agent.compactions}"


def artifact_of(world: World, agent: Agent, reason: str) -> WriteArtifact:
    task = world.state.task_of(agent)
    about = task and {
        "id": task.id,
        "title": task.title,
        "detail": task.detail,
        "amendments": "\n".join(task.amendments),
    }
    return WriteArtifact(
        world.state.target(agent), reason, world.time, about or None, agent.last_reply, tuple(agent.notes)
    )
