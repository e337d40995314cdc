"""Saving the edits of a task that has left its worker, so that the folder is free for the next."""

from msgspec.structs import replace

from orcui.core import task_flow
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.work import SaveTask


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.left:
            _save(world, agent)


def _save(world: World, agent: Agent) -> None:
    task = world.state.tasks[agent.left or ""]
    writing = agent.process and (agent.seen.state == "busy" or any(m.interrupt for m in world.state.waiting_for(agent)))
    if not writing and not world.working_on(task) and not world.working_on(agent, SaveTask):
        assert task.work
        with world.acting(RULE if world.automatic else HUMAN):
            world.start(SaveTask(replace(task.work, folder=agent.folder or ""), task.title), agent, task)


def saved(world: World, job: Job, result: str | Failed | None) -> None:
    task, agent = world.state.tasks[job.task or ""], world.state.agents.get(job.agent or "")
    if agent and agent.left == task.id:
        task_flow.vacate(agent)
    if isinstance(result, Failed):
        world.log("fault", f"the edits of {task.id} are still in {agent and agent.folder}: {result.text}", agent, task)
    elif result and task.status != "done":
        task.tip = result
        world.log("task", f"the edits of {task.id} are saved on the branch {task.branch}", agent, task)
