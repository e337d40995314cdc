"""Getting tasks to workers: who gets which, the queue of each, preemption, and a ready folder."""

from collections import defaultdict

from msgspec.structs import replace

from orcui.core import agent_flow, board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, RULE, World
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
from orcui.rules import gate, notices

Queues = dict[str, list[Task]]


def run(world: World) -> None:
    state = world.state
    queues: Queues = defaultdict(list)
    unowned: Queues = defaultdict(list)
    for task in state.tasks.values():
        if isinstance(task.phase, Queued):
            unowned[task.team].append(task)
        elif isinstance(task.phase, (Assigned, Preempted)):
            queues[task.assignee or ""].append(task)
    for team, tasks in unowned.items():
        _hand_out(world, team, tasks, queues)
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


def _behest(world: World, agent: Agent, task: Task) -> str | None:
    """In whose name the task may go to this worker now, if anyone's. No pause holds the human's."""
    if task.assigned_by == HUMAN and not world.blind and not world.state.meta.ending:
        return HUMAN
    return None if gate.held(world, agent) else RULE


def _hand_out(world: World, team: str, pending: list[Task], queues: Queues) -> None:
    state = world.state
    managed = state.pm(team) is not None
    ready = [task for task in pending if (task.wanted or not managed) and not state.unmet(task)]
    if not ready or state.meta.over_budget:
        return
    workers = state.workers(team)
    roles = {worker.spec.role for worker in workers}
    free = [each for each in workers if not queues.get(each.name) and _is_free(world, each)]
    free.sort(key=lambda each: (each.want != "running", not each.permanent, each.state != "idle", each.observed.since))
    for task in sorted(ready, key=lambda task: task.rank):
        if not free and not task.wanted and task.priority != "critical":
            continue
        any_role = task.role is None or (task.role not in roles and not task.wanted)
        suited = (each for each in free if any_role or each.spec.role == task.role)
        able = (each for each in suited if _behest(world, each, task) and _may_run(world, each, workers, queues))
        worker = next(able, None) or (_overflow(world, task, workers, queues) if task.wanted else None)
        if worker is None and task.priority == "critical":
            busy = [each for each in workers if any_role or each.spec.role == task.role]
            worker = _least_missed(world, task, busy, queues)
        if worker is None:
            continue
        free = [each for each in free if each is not worker]
        with world.acting(task.assigned_by if task.wanted and task.assigned_by else RULE):
            if world.may(worker, f"give it {task.id}"):
                board.give(world, task, worker)
                queues[worker.name].append(task)


def _least_missed(world: World, task: Task, workers: list[Agent], queues: Queues) -> Agent | None:
    """The worker that can be preempted at the least cost."""
    held = {}
    for worker in workers:
        current = world.state.task_of(worker)
        if current and not current.claim and worker.state in ("idle", "busy") and _behest(world, worker, task):
            if all(each.priority != "critical" for each in (current, *queues.get(worker.name, ()))):
                held[current.rank] = worker
    return held[max(held)] if held else None


def _is_free(world: World, agent: Agent) -> bool:
    if agent.task or agent.paused or agent.troubles or world.state.human_present(agent, world.time):
        return False
    if agent.want != "running":
        return agent.ephemeral and _can_start(world, agent)  # it comes back for another task
    if agent.ephemeral and agent.lifecycle.tasks_since_start:
        return False
    if agent.cycle:
        return agent.seen.state != "waiting" and world.clock - agent.cycle.since < world.settings.timing.start
    return (agent.seen.state == "idle" and not agent.seen.draft and not agent.seen.notice) or _loops(world, agent)


def _can_start(world: World, agent: Agent) -> bool:
    return agent.want == "stopped" and not agent.lifecycle.stays_down and not agent.cycle and world.automatic


def _in_service(workers: list[Agent], queues: Queues) -> list[Agent]:
    return [each for each in workers if each.want != "stopped" or queues.get(each.name)]


def _has_room(world: World, workers: list[Agent], queues: Queues) -> bool:
    return sum(each.ephemeral for each in _in_service(workers, queues)) < world.settings.workers.overflow


def _may_run(world: World, agent: Agent, workers: list[Agent], queues: Queues) -> bool:
    """Bringing an ended worker back is overflow, unless the user defined it or the team has nobody else."""
    if agent.want == "running" or agent.defined:
        return True
    return _has_room(world, workers, queues) or not _in_service(workers, queues)


def _loops(world: World, agent: Agent) -> bool:
    """A user's own script, whose state says nothing of whether it can take a task."""
    return agent.spec.kind == "generic" and agent.seen.accepts_text and world.traits(agent).posts


def _overflow(world: World, task: Task, workers: list[Agent], queues: Queues) -> Agent | None:
    """A new ephemeral worker, which runs the way its teammates do."""
    state = world.state
    models = [each.spec for each in workers if each.defined and each.spec.kind != "generic"]
    if not models or not _has_room(world, workers, queues) or not world.automatic or state.meta.dry_run:
        return None
    if task.assigned_by != HUMAN and (state.meta.paused or world.team(task.team).paused):
        return None
    model = max(models, key=lambda spec: spec.role == task.role)
    role = task.role or model.role
    spec = replace(model, role=role, permanent=False, role_context=model.role_context if role == model.role else None)
    name = next(name for number in range(1, len(state.agents) + 2) if (name := f"extra-{number}") not in state.agents)
    agent = agent_flow.enlist(world, name, spec)
    agent.lifecycle.keep_running()
    workers.append(agent)
    with world.acting(task.assigned_by or RULE):
        agent_flow.request(world, agent, "start", f"starting {name}, as no worker is free for {task.id}")
    return agent


def _work_through(world: World, agent: Agent, queue: list[Task]) -> None:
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
    task = min(ready, key=lambda each: (each.priority != "critical", each.reason != "preempted", each.rank))
    actor = _behest(world, agent, task)
    if actor is None or (world.state.meta.over_budget and not task.reason):
        return
    with world.acting(actor):
        if _can_start(world, agent):
            if not world.working_on(agent) and world.may(agent, f"start it for {task.id}"):
                agent.lifecycle.keep_running()
                agent_flow.request(world, agent, "start", f"starting {agent.name} for {task.id}")
        elif gate.in_transit(agent):
            return
        elif current := world.state.task_of(agent):
            _preempt(world, agent, current, task)
        elif _can_take(world, agent, task) and world.may(agent, f"hand it {task.id}"):
            task_flow.apply(world, task, Move.TAKE, f"back to {agent.name}" if task.reason else "")


def _has_relief(world: World, agent: Agent) -> bool:
    return any(each is not agent and each.want == "running" for each in world.state.workers(agent.spec.team))


def _can_take(world: World, agent: Agent, task: Task) -> bool:
    if agent.left or world.state.setback_of(agent) or agent.compaction.wanted_by:
        return False
    # Neither it nor the task's last worker may still be on a turn that is to be stopped.
    if any(m.interrupt and (m.to == agent.name or m.task == task.id) for m in world.state.messages.values()):
        return False
    if agent.conversation.turns and not gate.held(world, agent) and agent.seen.state != "busy":
        return False
    urgent = task.priority == "critical" and agent.seen.state == "busy" and not agent.in_worktree
    return agent.seen.state == "idle" or urgent or _loops(world, agent)


def _preempt(world: World, agent: Agent, current: Task, task: Task) -> None:
    outranks = task.priority == "critical" and current.priority != "critical"
    can_stop = not current.claim and not world.working_on(current, OpenTask)
    if outranks and can_stop and world.may(agent, f"set {current.id} aside for {task.id}"):
        board.stop_worker(world, current, "set-aside", why=f"{task.id} is critical, and comes first.")
        task_flow.apply(world, current, Move.PREEMPT, f"for {task.id}")


def _begin(world: World, agent: Agent, task: Task) -> None:
    under_way = board.telling(world, task) or world.working_on(task)
    if under_way or task.trouble or gate.in_transit(agent) or agent.folder is None:
        return
    if actor := _behest(world, agent, task):
        with world.acting(actor):
            if world.may(agent, f"hand it {task.id}"):
                world.start(OpenTask(_work_for(world, agent, task), agent.in_worktree), agent, task)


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
    world.say(agent, board.task_text(world, agent, task, resumed=job.effect.work.base is not None), "task", task)
