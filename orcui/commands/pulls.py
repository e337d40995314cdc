"""Asking for pull requests, and for the repair of one."""

from orcui.commands import preconditions, review
from orcui.commands.tasks import check_room
from orcui.core import pulls
from orcui.core.world import World
from orcui.model import command
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.pull import ListLanded, Pull, Repair
from orcui.model.task import Task


def push(world: World, given: command.PushPulls) -> Reply:
    tasks = [_pushable(world, world.task(id)) for id in dict.fromkeys(given.tasks)]
    teams = {task.team for task in tasks} or {preconditions.chosen_team(world, given.team)}
    if len(teams) > 1:
        raise RefusedError(f"Those tasks are of the teams {', '.join(sorted(teams))}. Name one team's at a time.")
    team = world.team(teams.pop())
    world.start(ListLanded(team.name, team.branch, tuple(task.id for task in tasks)), awaited=True)
    return Reply(True, "Checking the work on the remote's branch, and pushing it…", final=False)


def _pushable(world: World, task: Task) -> Task:
    if task.merged:
        raise RefusedError(f"{task.id} has been merged: {task.pull}")
    if not (task.landed or pulls.pull_of(world.state, task.id)):
        why = f"is {task.status}" if task.status != "done" else "has no commit on the team's branch"
        raise RefusedError(f"{task.id} {why}. Only the landed work of a worker with a worktree can be pushed.")
    return task


def repair_pull(world: World, given: command.RepairPull) -> Reply:
    pull = pulls.pull_of(world.state, world.task(given.task).id)
    if pull is None or pull.number is None:
        raise RefusedError(f"{given.task} has no open pull request.")
    if pull.repair or pull.mending:
        raise RefusedError(f"{pull.name} is already being mended.")
    if not (pull.complaint and any(task.landed for task in pulls.tasks_of(world.state, pull))):
        raise RefusedError(f"{pull.name} had no red CI and no request for changes when orcui last read it.")
    return repair(world, pull)


def repair(world: World, pull: Pull) -> Reply:
    """A lone task is rejected. Of several it is not known which is at fault, so one more follows them up."""
    assert pull.complaint
    tasks = [task for task in pulls.tasks_of(world.state, pull) if task.landed]
    reason = world.render("pull-complaint", {"summary": pull.complaint.summary, "text": pull.complaint.text})
    if len(tasks) == 1:
        reply = review.reject(world, tasks[0], reason)
        pull.mending.append(tasks[0].id)
    else:
        check_room(world, 1)
        new = review.follow_up(world, tasks, reason)
        pull.tasks.append(new.id)
        reply = Reply(
            True, f"Added {new.id}, which joins the pull request. Nothing is rejected.", {"follow_up": new.id}
        )
    world.log(
        "pull", f"{pull.name} goes back for {pull.complaint.summary}", task=tasks[0], ref=pull.branch, sent=reason
    )
    pull.repair, pull.complaint = Repair(pull.complaint.marks, pull.head), None
    pull.repairs += 1
    return reply
