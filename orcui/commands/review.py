"""The human's commands on finished work: keep it, send it back, or merge it."""

from collections.abc import Mapping, Sequence

from orcui.commands import messages, preconditions, reports
from orcui.commands.tasks import check_room, new_task, title_and_detail
from orcui.core import board, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import RULE, World
from orcui.model import command
from orcui.model.command import Reply
from orcui.model.effect import MergeTeam
from orcui.model.errors import RefusedError
from orcui.model.phase import Done
from orcui.model.task import Task
from orcui.model.text import clip
from orcui.model.work import LandTasks, RemoveTask

_ASKED_CHARS = 5000


def _settled(world: World, task: Task) -> Task:
    if world.working_on(task, RemoveTask):
        raise RefusedError(f"{task.id} is already being rejected.")
    return task


def keep(world: World, given: command.KeepTasks) -> Reply:
    tasks = [_settled(world, world.task(id)) for id in dict.fromkeys(given.tasks)]
    if other := next((task for task in tasks if not isinstance(task.phase, Done)), None):
        raise RefusedError(f"{other.id} is {other.status}, and only a done task can be kept. None was.")
    for task in tasks:
        ticked = task.finished
        task_flow.apply(world, task, Move.KEEP, kept=not given.undo)
        world.log("task", f"{task.id} {'is no longer ' * given.undo}kept", task=task)
        if task.finished != ticked:
            board.tick(world, task)
    return Reply(True, f"{'No longer kept:' if given.undo else 'Kept'} {', '.join(task.id for task in tasks)}.")


def merge(world: World, given: command.Merge) -> Reply:
    team = world.team(preconditions.chosen_team(world, given.team))
    for removal in world.state.effects(RemoveTask):
        if removal.team_branch == team.branch:
            raise RefusedError(f"{removal.task} is being rejected, and the rest checked. Merge when that is over.")
    world.start(MergeTeam(team.branch, given.kept, given.dry_run), awaited=True)
    doing = "Looking at" if given.dry_run else "Checking the kept tasks of" if given.kept else "Merging"
    return Reply(True, f"{doing} {team.branch}…", final=False)


def reject_task(world: World, given: command.RejectTask) -> Reply:
    task, reason = world.task(given.task), preconditions.given_text(given.text, "reason")
    if task.reason == "doubted":
        return reports.unblock(world, command.UnblockTask(task.id, reason))
    if not isinstance(task.phase, Done):
        raise RefusedError(f"{task.id} is {task.status}, and only a finished task can be rejected.")
    return reject(world, task, reason, given.along)


def reject(world: World, task: Task, reason: str, along: tuple[str, ...] | None = None) -> Reply:
    """A done task. One that has landed stays done until rules/rejections.py has the effect's result."""
    check_room(world, 1)
    if _settled(world, task).irrevocable:
        return too_late(world, task, reason)
    if not task.landed:
        return send_back(world, task, reason, {})
    key = f"{task.id}@{world.time}"
    world.start(RemoveTask(world.team(task.team).branch, task.id, reason, along, key), task=task, awaited=True)
    return Reply(True, f"Taking {task.id} off the team's branch, and checking the rest…", final=False)


def too_late(world: World, task: Task, reason: str) -> Reply:
    new = follow_up(world, [task], reason)
    task_flow.apply(world, task, Move.FOLLOW_UP, follow_up=new.id)
    why = "has been delivered" if task.branch else "was done in place"
    return Reply(True, f"{task.id} {why}, so nothing is reverted. {new.id} follows it up.", {"follow_up": new.id})


def follow_up(world: World, tasks: Sequence[Task], reason: str) -> Task:
    """One new task that mends those, whose changes stay."""
    first, ids = tasks[0], [task.id for task in tasks]
    asked = clip("\n\n".join(f"{task.id}: {task.words}" for task in tasks), _ASKED_CHARS)
    title = f"Follow up on {', '.join(ids)}" + f": {first.title}" * (len(tasks) == 1)
    fields = {"ids": ", ".join(ids), "reason": reason, "asked": asked}
    new = new_task(world, title_and_detail(title)[0], world.render("follow-up", fields), first.team)
    new.follows_up, new.priority = ids, min(tasks, key=lambda task: task.rank).priority
    if len(tasks) == 1:
        new.role, new.check = first.role, first.check
    task_flow.apply(world, new, Move.QUEUE, wanted=True)
    return new


def send_back(world: World, task: Task, reason: str, commits: Mapping[str, str], rest: str = "") -> Reply:
    """Return it to the board with those that need it. `commits` has the tasks that have left the team's branch."""
    landed = [world.task(id) for id in commits if id != task.id]
    for each in (each for each in landed if each.open):  # it had landed a moment before
        world.call_off(each, LandTasks)
    begun = world.state.dependants_under_way({task.id, *commits})
    along = {each.id: each for each in (*landed, *begun) if not world.working_on(each, LandTasks)}
    task.handoff = ""
    task.rejections, task.rejected = task.rejections + 1, commits.get(task.id)
    messages.amend(task, world.render("rejected", {"reason": reason}))
    _reopen(world, task, f"rejected: {reason}")
    for each in along.values():
        each.after += [task.id] * (task.id not in each.after)
        word = world.render("rejected-below", {"id": each.id, "other": task.id})
        each.handoff = f"{each.handoff}\n\n{word}" if each.parked else word
        _reopen(world, each, f"it needs {task.id}, which was rejected")
    names = ", ".join(along)
    said = [f"Rejected {task.id}. It is back on the board with its work.", names and f"With it: {names}.", rest]
    board.note_for_pm(world, task, f"{task.id} was rejected, and goes to a worker again.")
    return Reply(True, " ".join(filter(None, said)), {"id": task.id, "along": " ".join(along)})


def _reopen(world: World, task: Task, why: str) -> None:
    """In no one's name, so that a pause holds it and it starts no agent that was stopped."""
    task.stale, world.team(task.team).had_work = True, True
    if isinstance(task.phase, Done):
        ticked = task.finished
        board.renew_limits(task)
        task.receipt, task.summary, task.best_passed, task.assigned_by = None, "", None, RULE
        task_flow.apply(world, task, Move.REJECT, why, wanted=True, resumes=task.assignee)
        if ticked:
            board.tick(world, task)
    elif task.phase.holds_worker:
        board.stop_worker(world, task, "set-aside", why=f"{why[0].upper()}{why[1:]}.")
        task.receipt, task.assigned_by = None, RULE
        task_flow.apply(world, task, Move.QUEUE, why, wanted=True, resumes=task.assignee)
