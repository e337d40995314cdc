"""Work that the human accepted on its own branch. Its dependants wait until they have brought it in."""

from collections.abc import Iterator

from orcui.core import task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model.effect import Failed
from orcui.model.event import Attention
from orcui.model.job import Job
from orcui.model.phase import Done
from orcui.model.task import Task, without_waiting
from orcui.model.work import FindTask, Sought

SEEK_EVERY_S = 10


def _unmerged(world: World) -> Iterator[tuple[Task, Done]]:
    """Only those that something waits for are in the state."""
    for task in world.state.tasks.values():
        if isinstance(task.phase, Done) and task.phase.unmerged:
            yield task, task.phase


def run(world: World) -> None:
    for task, done in _unmerged(world):
        due = done.sought_at is None or (world.automatic and world.clock - done.sought_at >= SEEK_EVERY_S)
        if due and task.work and not world.state.is_unsaved(task) and not world.working_on(task):
            world.start(FindTask(task.work, task.title), task=task)


def sought(world: World, job: Job, result: Sought | Failed) -> None:
    task = world.state.tasks[job.task or ""]
    if isinstance(result, Failed):
        task_flow.apply(world, task, Move.SEEK, sought_at=world.clock, commit=None)
    else:
        task_flow.apply(world, task, Move.SEEK, sought_at=world.clock, commit=result.commit, unmerged=not result.found)


def final_reply(world: World, task: Task, done: Done, *, late: bool) -> str:
    """To `task accept`, once there is a command to give, or its worker's turn keeps its edits from being saved."""
    if done.sought_at is None and not (late and world.state.is_unsaved(task)):
        return ""
    how = f" To have them, run `git cherry-pick {done.commit}`." if done.commit else ""
    return f"{task.id} is done, unverified. Its edits are on {task.branch}, and are not merged.{how}"


def attention(world: World) -> Iterator[Attention]:
    for task, done in _unmerged(world):
        waiting = [each.id for each in world.state.tasks.values() if each.open and task.id in each.after]
        if not waiting or done.sought_at is None:
            continue
        text = f"{', '.join(waiting[:10])} cannot start: {task.id} was accepted, but its change is not on your branch."
        about = (f"unmerged:{task.id}", "unmerged", text)
        if done.commit:
            pick = ("-C", world.state.meta.root, "cherry-pick", done.commit)
            yield Attention(*about, pick, task=task.id, team=task.team, program="git")
        else:  # its branch has gone
            remedy = without_waiting(world.state.tasks[waiting[0]], [task.id])
            yield Attention(*about, remedy, task=task.id, team=task.team)
