"""Turns that do not end: one that stalls, one that is over budget, and a loop's run that goes on after its report."""

from orcui.core import agent_flow, board, budget, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.effect import Failed, FindCommand, Interrupt
from orcui.model.job import Job
from orcui.model.phase import Checking, Working
from orcui.model.task import Task
from orcui.rules import parking

STALLS, STALLS_WITH_COMMAND = 2, 6  # times `timing.stall`, before it is interrupted
RUN_GRACE_S = 30
MOST_HALTS, HALTS_APART_S = 5, 10
_PROBES_A_STALL = 4


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.seen.state != "busy":
            agent.conversation.halt(False)
        elif parking.may_park(world, agent):
            task = world.state.task_of(agent)
            if why := _must_end(world, agent, task):
                _halt(world, agent, why)
            elif task and _stalls(world, agent, task) >= STALLS:
                _probe(world, agent)


def over_hard_budget(world: World, agent: Agent) -> bool:
    task = world.state.task_of(agent)
    over = world.state.meta.over_budget or (task and budget.over_own(world.settings, task))
    return world.settings.budget.hard and bool(over)


def _must_end(world: World, agent: Agent, task: Task | None) -> str:
    for_human = task is None and agent.conversation.heard in ("talk", "")
    if agent.conversation.halting or (over_hard_budget(world, agent) and not for_human):
        return "a budget is spent"
    if task and isinstance(task.phase, Checking) and task.step is None:
        if agent.spec.kind == "loop" and world.clock - task.phase.claim.clock >= min(
            RUN_GRACE_S, world.settings.timing.stall
        ):
            return f"its run goes on, though it has reported {task.id} done"
    if task and task.claim and task.step is None:
        if world.clock - agent.observed.active_at >= STALLS * world.settings.timing.stall:
            return f"it has stalled since it reported {task.id} {'done' if task.claim.kind == 'done' else 'blocked'}"
    return ""


def _halt(world: World, agent: Agent, why: str) -> None:
    talk = agent.conversation
    due = talk.halts < MOST_HALTS and (not talk.halts or world.clock - talk.halted_at >= HALTS_APART_S)
    if due and not world.working_on(agent, Interrupt) and world.may(agent, f"interrupt it: {why}"):
        talk.try_halt(world.clock)
        world.log(
            "interrupt",
            f"interrupted: {why}",
            agent,
            world.state.task_of(agent),
            rule=f"try {talk.halts} of {MOST_HALTS}",
        )
        world.start(Interrupt(world.state.target(agent)), agent)


def _stalls(world: World, agent: Agent, task: Task) -> float:
    """How many times `timing.stall` it has been still for, if anything is left to do about that."""
    phase, timing = task.phase, world.settings.timing
    if not isinstance(phase, Working) or task.claim or not timing.stall:
        return 0
    if phase.interrupted_at is not None and (agent.adopted or not timing.park):
        return 0
    return (world.clock - max(agent.observed.active_at, phase.interrupted_at or 0)) / timing.stall


def _probe(world: World, agent: Agent) -> None:
    due = world.clock - agent.observed.probed_at >= world.settings.timing.stall / _PROBES_A_STALL
    if due and not world.working_on(agent, FindCommand):
        agent.observed.begin_probe(world.clock)
        began = agent.observed.turn_time or agent.observed.since_time
        world.start(FindCommand(world.state.target(agent), began), agent)


def probed(world: World, job: Job, running: bool | Failed) -> None:
    agent = world.state.agents.get(job.agent or "")
    task = agent and world.state.task_of(agent)
    if not (agent and task and agent.seen.state == "busy" and parking.may_park(world, agent)):
        return
    if _stalls(world, agent, task) < (STALLS_WITH_COMMAND if running else STALLS):
        return
    assert isinstance(task.phase, Working)
    time = format_duration(world.clock - agent.observed.active_at)
    rule = f"its output, transcript and files have not changed for {time}" + ", and a command still runs" * bool(
        running
    )
    if task.phase.interrupted_at is not None:
        agent_flow.request(world, agent, "stall", "it has stalled a second time", rule=rule)
    elif world.may(agent, "interrupt it, as it has stalled"):
        task_flow.apply(world, task, Move.NOTE, interrupted_at=world.clock)
        # Claude Code forgets a message that is interrupted before the model's first word, and that may be the task.
        parts = world.text(agent, "stalled", id=task.id, time=time), board.task_text(world, agent, task, resumed=True)
        ref = world.say(agent, "\n\n".join(parts), "push", task, interrupt=True)
        world.log("interrupt", "interrupted: it has stalled", agent, task, ref=ref, rule=rule)
