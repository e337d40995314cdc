"""Getting tasks to workers: the queue of each, preemption, and a ready folder."""

from collections import defaultdict

from msgspec.structs import replace

from orcui.core import agent_flow, board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.phase import (
    Assigned,
    Preempted,
    Queued,
    Starting,
)
from orcui.model.task import Task
from orcui.model.work import Opened, OpenTask, Work
from orcui.rules import assignment, gate, limits, notices, parking, returns, roles
from orcui.rules.assignment import Queues


def run(world: World) -> None:
    state = world.state
    queues: Queues = defaultdict(list)
    unowned: Queues = defaultdict(list)
    for task in state.tasks.values():
        if isinstance(task.phase, Queued) or (task.parked and task.wanted):
            unowned[task.team].append(task)
        elif isinstance(task.phase, (Assigned, Preempted)):
            queues[task.assignee or ""].append(task)
            if task.id in world.team(task.team).waits:
                unowned[task.team].append(task)
    for agent in state.agents.values():
        if agent.cycle and agent.cycle.why == "limit" and (held := state.task_of(agent)):
            unowned[held.team].append(assignment.as_parked(held))
    for team, tasks in unowned.items():
        assignment.hand_out(world, team, tasks, queues)
    active: dict[str | None, list[Task]] = defaultdict(list)
    for agent in state.agents.values():
        if queue := queues.get(agent.name):
            _work_through(world, agent, queue)
        if held := state.task_of(agent):
            if isinstance(held.phase, Starting):
                _begin(world, agent, held)
            elif held.work and not held.branch:
                active[held.work.folder].append(held)
    for tasks in active.values():
        for task in tasks:
            task.shared |= len(tasks) > 1


def _work_through(world: World, agent: Agent, queue: list[Task]) -> None:
    if limits.is_long(world, agent) and not gate.held(world, agent):
        for task in queue:
            _pass_on(world, agent, task)
        return
    if gate.waited_out(world, agent) and not gate.paused(world, agent) and agent.teamed:
        unstopped = {
            message.task for message in world.state.waiting_for(agent) if message.interrupt
        }  # its turn is on these
        for task in (each for each in queue if each.id not in unstopped):
            if not task.reason and _has_relief(world, agent) and world.may(agent, f"move {task.id} to another worker"):
                task_flow.apply(world, task, Move.QUEUE, f"{agent.name} is waiting for the human", wanted=True)
        return
    ready = [task for task in queue if not world.state.unmet(task)]
    if not ready:
        return
    task = min(ready, key=lambda each: (-each.urgency, each.reason != "preempted", each.rank))
    actor = assignment.behest(world, agent, task)
    if actor is None or (world.state.meta.over_budget and not task.reason):
        return
    with world.acting(actor):
        if assignment.can_start(world, agent):
            if not world.working_on(agent) and world.may(agent, f"start it for {task.id}"):
                agent.lifecycle.keep_running()
                agent_flow.request(world, agent, "start", f"starting {agent.name} for {task.id}")
        elif gate.in_transit(agent):
            return
        elif current := world.state.task_of(agent):
            _preempt(world, agent, current, task)
        elif _can_take(world, agent, task) and world.may(agent, f"hand it {task.id}"):
            if not roles.restarts_first(world, agent, task):
                task_flow.apply(world, task, Move.TAKE, f"back to {agent.name}" if task.reason else "")


def _pass_on(world: World, agent: Agent, task: Task) -> bool:
    """A task that its limited worker has not begun."""
    if not (assignment.could_take_over(world, task, agent) and world.may(agent, f"move {task.id} to another worker")):
        return False
    task.assigned_by = RULE
    task_flow.apply(world, task, Move.QUEUE, f"{agent.name} is at a usage limit", wanted=True, resumes=agent.name)
    return True


def _has_relief(world: World, agent: Agent) -> bool:
    return any(each is not agent and each.want == "running" for each in world.state.workers(agent.spec.team))


def _can_take(world: World, agent: Agent, task: Task) -> bool:
    if agent.left or agent.limits.barred or world.state.setback_of(agent) or agent.compaction.wanted_by:
        return False
    # Neither it nor the task's last worker may still be on a turn that is to be stopped.
    if any(m.interrupt and (m.to == agent.name or m.task == task.id) for m in world.state.messages.values()):
        return False
    if agent.conversation.turns and not gate.held(world, agent) and agent.seen.state != "busy":
        return False
    urgent = task.urgency > 0 and agent.seen.state == "busy" and not agent.in_worktree
    return agent.seen.state == "idle" or urgent or assignment.loops(world, agent)


def _preempt(world: World, agent: Agent, current: Task, task: Task) -> None:
    outranks = task.urgency > current.urgency
    can_stop = not current.claim and not world.working_on(current, OpenTask)
    if outranks and can_stop and world.may(agent, f"set {current.id} aside for {task.id}"):
        board.stop_worker(world, current, "set-aside", why=f"{task.id} is urgent, and comes first.")
        task_flow.apply(world, current, Move.PREEMPT, f"for {task.id}")


def _begin(world: World, agent: Agent, task: Task) -> None:
    unheard = all(message.status == "held" and not message.submitted for message in board.telling(world, task))
    if unheard and limits.is_long(world, agent) and not gate.closed(world, agent) and not world.working_on(task):
        if _pass_on(world, agent, task):
            return
    under_way = board.telling(world, task) or world.working_on(task)
    if under_way or task.trouble or gate.in_transit(agent) or agent.folder is None:
        return
    if actor := assignment.behest(world, agent, task):
        with world.acting(actor):
            if world.may(agent, f"hand it {task.id}"):
                world.start(OpenTask(_work_for(world, agent, task), agent.in_worktree, task.stale), agent, task)


def _work_for(world: World, agent: Agent, task: Task) -> Work:
    """An earlier try's edits are still the task's: on its branch, or in place in the same folder."""
    new, old = Work(task.id, agent.folder or "", world.team(task.team).branch), task.work
    resumes = old and (old.branch is not None if agent.in_worktree else not old.branch and old.folder == new.folder)
    return replace(new, branch=old.branch, base=old.base) if old and resumes else new


def opened(world: World, job: Job, result: Opened | Failed) -> None:
    assert isinstance(job.effect, OpenTask)
    task, agent = world.state.tasks[job.task or ""], world.state.agents.get(job.agent or "")
    if isinstance(result, Opened):
        task.work = result.work
        notices.take(world, task.team, result.notices)
    if agent is None or world.holder(task) is not agent or not isinstance(task.phase, Starting):
        return
    if isinstance(result, Failed):
        trouble = f"the folder of {agent.name} could not be made ready: {result.text}"
        task_flow.apply(world, task, Move.HOLD_UP, trouble=trouble)
        return
    agent.conversation.drop_turns()
    parking.handed_back(world, agent, task)
    task.stale, text = False, board.task_text(world, agent, task, resumed=job.effect.work.base is not None)
    if result.conflicts:
        text += "\n\n" + world.text(agent, "conflict", id=task.id, files=returns.bulleted(result.conflicts))
    world.say(agent, text, "task", task)
