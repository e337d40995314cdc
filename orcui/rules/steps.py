"""What the rules of verification share: where a task stands among the steps, and moving it to the next."""

from orcui.core import board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.phase import Checking, CheckStep
from orcui.model.task import Task
from orcui.rules import gate


def at(world: World, task: Task, step: CheckStep) -> tuple[Agent, Checking] | None:
    """Its worker and its phase, if it is still at the step whose effect has come back."""
    agent, phase = world.holder(task), task.phase
    return (agent, phase) if agent and isinstance(phase, Checking) and phase.step == step else None


def go(world: World, task: Task, step: CheckStep, **data: object) -> None:
    task_flow.apply(world, task, Move.STEP, step=step, step_at=world.clock, **data)


def hold_up(world: World, task: Task, text: str) -> None:
    """No fault of the worker's. It begins again once the human has mended it."""
    task_flow.apply(world, task, Move.HOLD_UP, **(board.CHECK_AGAIN | {"trouble": text}))


def may_go_on(world: World, agent: Agent, task: Task) -> bool:
    if task.claim is None or task.trouble or task.setback or world.working_on(task):
        return False
    return task.claim.by_human or not gate.paused(world, agent)
