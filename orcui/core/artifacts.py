"""Asking for an agent's artifact, which a restart and a compaction both begin with."""

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import WriteArtifact


def begin_compaction(world: World, agent: Agent, text: str, *, awaited: bool = False, rule: str = "") -> None:
    agent.compaction.begin(world.clock)
    world.log("compact", text, agent, world.state.task_of(agent), ref=compaction_ref(agent), rule=rule)
    world.start(artifact_of(world, agent, "compaction"), agent, awaited=awaited)


def compaction_ref(agent: Agent) -> str:
    return f"{agent.id}.{agent.generation}.c{agent.compaction.count}"


def artifact_of(world: World, agent: Agent, reason: str) -> WriteArtifact:
    task = world.state.task_of(agent)
    about = task and {
        "id": task.id,
        "title": task.title,
        "detail": task.detail,
        "amendments": "\n".join(task.amendments),
    }
    return WriteArtifact(
        world.state.target(agent),
        reason,
        world.time,
        about or None,
        agent.conversation.last_reply,
        tuple(agent.conversation.notes),
    )
