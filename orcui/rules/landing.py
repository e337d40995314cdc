"""The Land step. A team has one landing at a time, of all its tasks that wait, oldest first."""

from collections import defaultdict

from msgspec.structs import replace

from orcui.core import board
from orcui.core.world import HUMAN, RULE, World
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.phase import Checking, Merging
from orcui.model.task import Task
from orcui.model.work import Arrival, Examine, Landing, LandTasks, RemoveTask, TaskCheck, Updated
from orcui.rules import notices, returns, steps

MOST_UPDATES = 20
GATHER_SHARE, LONGEST_GATHER_S = 1 / 3, 60  # of its check's time, for which a task waits for others to land with


def run(world: World) -> None:
    waiting: dict[str, list[Task]] = defaultdict(list)
    for task in world.state.tasks.values():
        if task.merging and _is_ready(world, task):
            waiting[task.team].append(task)
    for team, tasks in waiting.items():
        branch, effects = world.team(team).branch, world.state.effects
        moving: list[LandTasks | RemoveTask] = [*effects(LandTasks), *effects(RemoveTask)]
        if any(each.team_branch == branch for each in moving):
            continue
        tasks.sort(key=lambda task: task.claim.clock if task.claim else task.changed_at)
        more_to_come = any(each.work.team_branch == branch for each in effects(Examine))
        if not more_to_come or any(_has_waited(world, task) for task in tasks):
            by_human = any(task.claim is None or task.claim.by_human for task in tasks)
            with world.acting(HUMAN if by_human else RULE):
                world.start(LandTasks(branch, tuple(_arrival(world, task) for task in tasks)))


def _is_ready(world: World, task: Task) -> bool:
    if agent := world.holder(task):
        with world.acting(HUMAN if task.claim and task.claim.by_human else RULE):
            return steps.may_go_on(world, agent, task) and world.may(agent, f"land {task.id}")
    return not world.working_on(task) and not world.state.is_unsaved(task)


def _has_waited(world: World, task: Task) -> bool:
    patience = min(GATHER_SHARE * task.run.seconds, LONGEST_GATHER_S) if task.run else 0
    return not isinstance(task.phase, Checking) or world.clock - task.phase.step_at >= patience


def _arrival(world: World, task: Task) -> Arrival:
    assert task.work and task.receipt
    agent = None if task.receipt.accepted else world.holder(task)
    return Arrival(task.work, world.state.check_of(agent, task) if agent else TaskCheck(None), task.receipt)


def landed(world: World, job: Job, result: Landing | Failed) -> None:
    tasks = [world.state.tasks[id or ""] for id in job.tasks]
    if isinstance(result, Landing):
        notices.take(world, tasks[0].team, result.notices)
    for task in tasks:
        if isinstance(result, Landing) and task.id in result.landed:  # even if its worker was stopped meanwhile
            board.finish(world, task, result.landed[task.id], landed=True)
        elif isinstance(task.phase, Merging):
            _not_merged(world, task, result)
        elif steps.at(world, task, "land"):
            _not_landed(world, task, result)


def _not_merged(world: World, task: Task, result: Landing | Failed) -> None:
    assert task.receipt
    if isinstance(result, Failed):
        task.receipt = replace(task.receipt, accepted=False)
        board.block(world, task, "doubted", f"It could not be merged: {result.text}")
    elif task.id in result.conflicts:  # which only the human can now resolve
        board.finish(world, task, task.receipt)


def _not_landed(world: World, task: Task, result: Landing | Failed) -> None:
    """On the team's latest work it is checked again, and so goes back with a conflict or a failure that is its own."""
    if isinstance(result, Failed):
        steps.hold_up(world, task, f"it could not be merged: {result.text}")
    elif task.id in result.conflicts or task.id in result.failed:
        if task.ladder.count_return("update") > MOST_UPDATES:
            del task.ladder.returns["update"]
            steps.hold_up(world, task, "it keeps passing its check and then failing to land")
        else:
            steps.go(world, task, "update", approved=task.receipt, clashed=task.id in result.failed)


def updated(world: World, job: Job, result: Updated | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if isinstance(result, Updated) and task.work:
        task.work = replace(task.work, base=result.base)
    if not (held := steps.at(world, task, "update")):
        return
    if isinstance(result, Failed):
        steps.hold_up(world, task, f"it could not be merged: {result.text}")
    elif result.conflicts:
        returns.conflict(world, held[0], task, result.conflicts)
    else:
        steps.go(world, task, "commit")
