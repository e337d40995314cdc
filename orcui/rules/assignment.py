"""Choosing the worker for a task that has none: a free one, a standby, a new one, or one to preempt."""

from msgspec.structs import replace

from orcui.core import agent_flow, board
from orcui.core.world import HUMAN, RULE, World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.phase import Assigned, Parked, Queued
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.rules import gate, limits

Queues = dict[str, list[Task]]
Waiting = list[tuple[Task, list[Agent]]]  # tasks, each with the idle workers that could take it


def behest(world: World, agent: Agent, task: Task) -> str | None:
    """In whose name the task may go to this worker now, if anyone's. No pause holds the human's."""
    if task.assigned_by == HUMAN and not world.blind and not world.state.meta.ending:
        return HUMAN
    return None if gate.held(world, agent) else RULE


def hand_out(world: World, team: str, pending: list[Task], queues: Queues) -> None:
    state = world.state
    pm = state.pm(team)
    over_pm = {task.id: why for task in pending if pm and not task.wanted and (why := _why_over(world, pm, task))}
    ready = [task for task in pending if task.wanted or task.id in over_pm or (not pm and not task.assignee)]
    ready = [task for task in ready if not state.unmet(task)]
    if not ready or state.meta.over_budget:
        return
    workers = state.workers(team)
    roles = {worker.spec.role for worker in workers}
    free = [each for each in _takers(world, team) if _has_none_ready(world, queues, each) and _is_free(world, each)]
    free.sort(key=_preference)
    for task in sorted(ready, key=lambda task: task.rank):
        if not free and not task.wanted and task.priority != "critical":
            continue
        suited = (
            each
            for each in sorted(free, key=lambda each: each.name != task.resumes)
            if _suits(world, each, task, roles)
        )
        able = (each for each in suited if behest(world, each, task) and _may_run(world, each, workers, queues))
        worker = next(able, None) or (
            _overflow(world, task, workers, queues) if task.wanted and not task.resumes else None
        )
        if worker is None and task.priority == "critical" and not isinstance(task.phase, Assigned):
            busy = [each for each in workers if _suits(world, each, task, roles)]
            worker = _least_missed(world, task, busy, queues)
        if worker is None:
            continue
        free = [each for each in free if each is not worker]
        if task.resumes and not _is_saved(world, task):
            continue  # the worker is kept for it, or a later task would go first
        with world.acting(task.assigned_by if task.wanted and task.assigned_by else RULE):
            if world.may(worker, f"give it {task.id}"):
                if why := over_pm.get(task.id, ""):
                    world.log("task", f"handing out {task.id}, as {why}", worker, task, rule="strikes.hand_out")
                    board.note_for_pm(world, task, f"orcui gave {task.id} to {worker.name}, as {why}.")
                if isinstance(task.phase, Assigned):
                    queues[task.assignee or ""].remove(task)
                board.give(world, task, worker)
                queues[worker.name].append(task)


def is_pms(world: World, task: Task) -> bool:
    """Ready, and with no worker or in the queue of one that is not free. What the human assigned is left alone."""
    if isinstance(task.phase, Assigned):
        worker = world.state.agents.get(task.assignee or "")
        behind = worker is not None and (worker.task is not None or worker.seen.state == "error")
        return behind and task.assigned_by != HUMAN and not task.work and not world.state.unmet(task)
    return isinstance(task.phase, Queued) and not task.wanted and not world.state.unmet(task)


def beside_idle(world: World, team: str, tasks: list[Task]) -> Waiting:
    """Each task that an idle worker suits, and those that are free for it. Another may be waiting for the human."""
    workers = world.state.workers(team)
    roles = {worker.spec.role for worker in workers}
    idle = [each for each in _takers(world, team) if not each.paused and _is_at_hand(world, each)]
    idle = [each for each in idle if each.task is None or each.conversation.awaits_answer]
    queues: Queues = {each.name: list(board.queue_of(world, each)) for each in idle}
    idle = [each for each in idle if _has_none_ready(world, queues, each)]
    free = {each.name for each in idle if _is_free(world, each)}
    suited = ((task, [each for each in idle if _suits(world, each, task, roles)]) for task in tasks)
    return [(task, [each for each in able if each.name in free]) for task, able in suited if able]


def _is_at_hand(world: World, agent: Agent) -> bool:
    if agent.spec.standby and can_start(world, agent):
        return _is_needed(world, agent)
    return agent.state == "idle"


def _why_over(world: World, pm: Agent, task: Task) -> str:
    """Why orcui hands out a task that is the PM's to give."""
    team = world.team(task.team)
    if not world.settings.strikes.hand_out:
        return ""
    if isinstance(task.phase, Queued) and _is_out(world, pm):
        return f"the PM cannot act ({pm.state})"
    wait = team.waits.get(task.id)
    if wait is None or wait.due is None or wait.seconds < wait.due or not is_pms(world, task):
        return ""
    if _strikes_go_on(world, team, pm):
        return ""
    involved = filter(None, (pm, world.state.agents.get(task.assignee or "")))
    if pm.has_draft or any(gate.held(world, each) for each in involved):
        return ""
    return f"it has waited {format_duration(wait.seconds)} beside an idle worker, despite a reminder to the PM"


def _has_none_ready(world: World, queues: Queues, agent: Agent) -> bool:
    """A task in its queue that waits for another does not keep it from other work."""
    return all(world.state.unmet(task) for task in queues.get(agent.name, ()))


def _is_saved(world: World, task: Task) -> bool:
    return not (world.working_on(task) or world.holder(task) or world.state.is_unsaved(task))


def as_parked(task: Task) -> Task:
    """As it will be once it has left its limited worker."""
    return replace(task, phase=Parked(worker=task.assignee, reason="limited", waits_for=""))


def _strikes_go_on(world: World, team: Team, pm: Agent) -> bool:
    """Work for its team would clear them, so they come first, unless they are stuck."""
    strikes, deadlines = team.strikes, world.settings.strikes.deadlines
    if strikes.level not in (1, 2):
        return strikes.level > 0
    since = world.clock - (strikes.said_at or 0)
    unheard = strikes.level == 2 and strikes.warned is None and pm.seen.state == "busy"
    if unheard and since >= deadlines.cooldown:
        return False
    stood_still = since - (strikes.elapsed - strikes.said_elapsed)
    return not team.standing or stood_still < deadlines.first


def _is_out(world: World, pm: Agent) -> bool:
    """It cannot hand out tasks, and its team has waited long enough."""
    stuck = pm.want == "failed" or pm.seen.at_dialog or pm.seen.state == "error"
    waited = world.clock - pm.observed.since >= world.settings.timing.dialog or pm.limits.retries >= limits.MOST_RETRIES
    return limits.is_long(world, pm) or (stuck and waited)


def _takers(world: World, team: str) -> list[Agent]:
    """Its workers and its standbys."""
    return [each for each in world.state.members(team) if each.spec.takes_tasks]


def _preference(agent: Agent) -> tuple[object, ...]:
    return agent.spec.standby, agent.want != "running", not agent.permanent, agent.state != "idle", agent.observed.since


def _suits(world: World, agent: Agent, task: Task, roles: set[str]) -> bool:
    """A task for a role that nobody has goes to anyone, unless a worker of that role can be started for it."""
    if task.resumes == agent.name and not agent.spec.standby:
        return True
    if isinstance(task.phase, Assigned):  # whoever chose its worker may have chosen the role
        chosen = world.state.agents[task.assignee or ""]
        return agent is not chosen and agent.spec.role == chosen.spec.role and not agent.spec.standby
    if agent.spec.standby and not (task.parked or task.resumes == agent.name or _is_needed(world, agent)):
        return False
    any_role = task.role is None or (task.role not in roles and not (task.wanted and not task.resumes))
    return (any_role or agent.spec.role == task.role) and (agent.in_worktree or not (task.resumes and task.branch))


def _is_needed(world: World, standby: Agent) -> bool:
    """It goes on while any worker is at a usage limit, and starts when all are."""
    workers = [
        each for each in world.state.workers(standby.spec.team) if each.want == "running" and not each.spec.standby
    ]
    limited = [limits.is_long(world, each) or _would_trap(world, each) for each in workers]
    return any(limited) and (standby.want == "running" or all(limited))


def could_take_over(world: World, task: Task, limited: Agent) -> bool:
    """Whether a worker or a standby is free for the task of one that cannot go on."""
    others = [each for each in _takers(world, task.team) if each is not limited and _is_free(world, each)]
    if not others or not limited.teamed or world.state.meta.over_budget:
        return False
    workers = world.state.workers(task.team)
    roles, parked = {each.spec.role for each in workers}, as_parked(task)
    queues: Queues = {each.name: list(board.queue_of(world, each)) for each in others}
    able = (
        each
        for each in others
        if _has_none_ready(world, queues, each)
        and not gate.held(world, each)
        and _may_run(world, each, workers, queues)
    )
    return any(_suits(world, each, parked, roles) for each in able)


def _least_missed(world: World, task: Task, workers: list[Agent], queues: Queues) -> Agent | None:
    """The worker that can be preempted at the least cost."""
    held = {}
    for worker in workers:
        current = world.state.task_of(worker)
        if current and not current.claim and worker.state in ("idle", "busy") and behest(world, worker, task):
            if all(each.priority != "critical" for each in (current, *queues.get(worker.name, ()))):
                held[current.rank] = worker
    return held[max(held)] if held else None


def _is_free(world: World, agent: Agent) -> bool:
    if (
        agent.task
        or agent.paused
        or agent.troubles
        or agent.limits.barred
        or world.state.human_present(agent, world.time)
    ):
        return False
    if _would_trap(world, agent):
        return False
    if agent.want != "running":
        return (agent.ephemeral or agent.spec.standby) and can_start(world, agent)  # it comes back for another task
    if agent.ephemeral and agent.lifecycle.tasks_since_start:
        return False
    if agent.cycle:
        return agent.seen.state != "waiting" and world.clock - agent.cycle.since < world.settings.timing.start
    return (agent.seen.state == "idle" and not agent.seen.draft and not agent.seen.notice) or loops(world, agent)


def _would_trap(world: World, agent: Agent) -> bool:
    """An adopted worker keeps its task through a limit. So it is not tried on one while another could do the task."""
    if not (agent.adopted and limits.may_share(world, agent)):
        return False
    others = (each for each in _takers(world, agent.spec.team) if each.spec.kind != agent.spec.kind)
    able = (each for each in others if each.want == "running" or (each.spec.standby and can_start(world, each)))
    return any(not each.paused and not limits.is_long(world, each) for each in able)


def can_start(world: World, agent: Agent) -> bool:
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


def loops(world: World, agent: Agent) -> bool:
    """A user's own script, whose state says nothing of whether it can take a task."""
    return agent.spec.kind == "generic" and agent.seen.accepts_text and world.traits(agent).posts


def _overflow(world: World, task: Task, workers: list[Agent], queues: Queues) -> Agent | None:
    """A new ephemeral worker, which runs the way its teammates do."""
    state = world.state
    models = [
        each.spec
        for each in workers
        if each.defined and each.spec.kind != "generic" and not each.spec.standby and not limits.is_long(world, each)
    ]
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
