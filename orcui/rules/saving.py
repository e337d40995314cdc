"""Saving the edits of a task that has left its worker, so that the folder is free for the next."""

from orcui.core import task_flow
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed, Job, Shelve


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.left:
            _shelve(world, agent)


def _shelve(world: World, agent: Agent) -> None:
    task = world.state.tasks[agent.left or ""]
    writing = agent.process and (agent.seen.state == "busy" or any(m.interrupt for m in world.state.waiting_for(agent)))
    if not writing and not world.working_on(task) and not world.working_on(agent, Shelve):
        branch, message = world.team(task.team).branch, f"{task.id} (unfinished): {task.title}"
        with world.acting(RULE if world.automatic else HUMAN):
            world.start(Shelve(agent.folder or "", task.id, task.branch or "", branch, message), agent, task)


def shelved(world: World, job: Job, result: str | Failed | None) -> None:
    task, agent = world.state.tasks[job.task or ""], world.state.agents.get(job.agent or "")
    if agent and agent.left == task.id:
        task_flow.vacate(agent)
    if isinstance(result, Failed):
        world.log("fault", f"the edits of {task.id} are still in {task.folder}: {result.text}", agent, task)
    elif result and task.status != "done":
        task.tip = result
        world.log("task", f"the edits of {task.id} are saved on the branch {task.branch}", agent, task)
