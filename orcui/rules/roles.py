"""A role file that changes under a running agent.

A worker is started afresh with it, just before its next task. Where that cannot be, the text goes with a message.
"""

from orcui.core import agent_flow
from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.profile import RoleFile
from orcui.model.task import Task
from orcui.rules import gate


def run(world: World) -> None:
    for agent in world.state.agents.values():
        role = _present(world, agent)
        agent.lifecycle.compare_role(None if role.fault else role.mark, running=agent.alive and not agent.cycle)
        if not agent.spec.takes_tasks and not world.state.meta.dry_run:
            _tell(world, agent, role)


def _present(world: World, agent: Agent) -> RoleFile:
    return world.role_file(agent.spec.role_context) if agent.spec.role_context else RoleFile()


def restarts_first(world: World, agent: Agent, task: Task) -> bool:
    """For a worker that is about to take this task. One that it has begun keeps the conversation that knows it."""
    role = _present(world, agent)
    if role.fault or agent.lifecycle.role_mark in (None, role.mark) or world.state.meta.dry_run:
        return False
    begun = task.reason == "preempted" or task.resumes == agent.name
    resting = agent.seen.state == "idle" and not (agent.seen.draft or world.state.waiting_for(agent))
    if begun or not resting or gate.closed(world, agent) or not world.traits(agent).takes_role:
        _tell(world, agent, role)
        return False
    with world.acting(RULE):
        agent_flow.request(world, agent, "refresh", "planned reset: its role file has changed", rule="its role file")
    return True


def _tell(world: World, agent: Agent, role: RoleFile) -> None:
    if agent.lifecycle.role_file == "changed":
        conversation, opening = agent.conversation, world.text(agent, "role-changed", text="")
        conversation.drop_from_preface(*(part for part in conversation.preface if part.startswith(opening)))
        conversation.add_to_preface(world.text(agent, "role-changed", text=role.text))
        agent.lifecycle.tell_role(role.mark)
        world.log("lifecycle", f"the role file of {agent.name} has changed, and goes with its next message", agent)
