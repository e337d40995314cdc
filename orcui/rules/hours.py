"""The ledger of time: what each worker's hours go to, and how long questions wait."""

from collections.abc import Callable
from functools import cache

from orcui.core import budget
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.event import USE_OF_STATE, Tally, Use
from orcui.model.phase import Assigned, Parked, Preempted, Queued
from orcui.model.state import State
from orcui.rules import gate

TALLY_EVERY_S = 60


def run(world: World) -> None:
    state, clock = world.state, world.clock
    with_work = cache(lambda: _with_ready_work(state))
    with_parked = cache(lambda: {task.assignee for task in state.tasks.values() if type(task.phase) is Parked})
    for agent in state.agents.values():
        now, seen = agent.state, agent.observed
        use: str = _use(world, agent, now, with_work) if now != "stopped" and agent.spec.takes_tasks else ""
        if use == "idle" and agent.name in with_parked():
            use = "idle:parked"
        span = clock - seen.tallied_at
        if now == seen.tallied_as and use == seen.tallied_for and (now == "stopped" or not _is_due(world, span)):
            continue
        if span > 0 and seen.tallied_as != "stopped":
            world.tallies.append(Tally(world.time, agent.name, seen.tallying, span, agent.task, agent.generation))
        seen.tally(now, clock, world.time, use)
    _time_questions(world)


def _is_due(world: World, span: float) -> bool:
    return span >= TALLY_EVERY_S or bool(world.state.meta.ending)


def _use(world: World, agent: Agent, now: str, with_work: Callable[[], set[str]]) -> Use:
    state = world.state
    if now == "busy" and f"stalled:{agent.name}" in state.attention:
        return "stalled"
    if now in USE_OF_STATE:
        return USE_OF_STATE[now]
    task, question = state.task_of(agent), agent.conversation.question
    if task and task.trouble:
        return "waiting"
    if task and (task.step or task.setback):
        return "checking"
    if now == "limited":
        return "limited"
    if agent.troubles or (question and question.to == HUMAN) or (task and budget.over_own(world.settings, task)):
        return "waiting"
    if gate.paused(world, agent) or state.meta.over_budget or state.meta.dry_run:
        return "paused"
    if now != "idle":
        return "other"
    if task and task.claim:
        return "checking"
    if task and agent.conversation.awaits_background:
        return "working"
    if not task and agent.name not in with_work():
        return "idle"
    return "waiting" if agent.seen.draft or state.human_present(agent, world.time) else "idle_with_work"


def _with_ready_work(state: State) -> set[str]:
    """The workers for whom some task is ready, whether or not a PM has handed it out. One pass over the board."""
    names: set[str] = set()
    offers: set[tuple[str, str | None, bool]] = set()  # a team, a role, and whether it takes a worktree
    for task in state.tasks.values():
        phase = task.phase
        if type(phase) is Queued:
            if (offer := (task.team, task.role, False)) not in offers and not state.unmet(task):
                offers.add(offer)
        elif isinstance(phase, (Assigned, Preempted)):
            if phase.worker and phase.worker not in names and not state.unmet(task):
                names.add(phase.worker)
        elif isinstance(phase, Parked) and task.wanted:
            offers.add((task.team, task.role, True))
    for team, role, moved in offers:
        workers = state.workers(team)
        suited = [each for each in workers if each.spec.role == role] or workers
        names.update(each.name for each in suited if each.in_worktree or not moved)
    return names


def _time_questions(world: World) -> None:
    meta = world.state.meta
    count = sum(item.kind == "question" for item in world.state.attention.values())
    span = world.clock - meta.questions_at
    if count != meta.questions or (count and _is_due(world, span)):
        if waited := meta.questions * span:
            world.tallies.append(Tally(world.time, "orcui", "questions", waited))
        meta.questions, meta.questions_at = count, world.clock
