"""Commands that end a task, or bring it back."""

from orcui.commands import preconditions
from orcui.core import board
from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import ListUncommitted
from orcui.model.errors import RefusedError
from orcui.model.task import Claim, Ladder, Task

KEPT_RUNGS = 24


def _reported(world: World, id: str | None) -> Task:
    caller = world.caller
    id = id or (caller.task if caller else None)
    if id is None:
        raise RefusedError("You hold no task. Wait for a [TASK]." if caller else "Name the task, such as t12.")
    task = preconditions.open_task(world, id)
    if caller and not caller.is_pm and caller.task != task.id:
        raise RefusedError(f"{task.id} is not your task" + (f"; yours is {caller.task}." if caller.task else "."))
    return task


def _not_landing(task: Task) -> Task:
    if task.stage == "land":
        raise RefusedError(f"{task.id} has passed its check and is being merged.")
    return task


def finish(world: World, given: command.FinishTask) -> Reply:
    task, text = _reported(world, given.task), preconditions.given_text(given.text, "report", optional=True)
    agent = world.holder(task)
    if agent is None or task.folder is None:
        preconditions.human_only(world, "close a task that no worker is on")
        if board.check_for(world, None, task) or task.branch:
            raise RefusedError(
                f"No worker is on {task.id}, so nothing can be checked. `orcui task accept {task.id}` closes it."
            )
        task.summary = text
        board.finish(world, task, verified=False)
        return Reply(True, f"{task.id} is done, unverified.")
    if task.status == "checking" and not task.trouble:
        return Reply(True, f"{task.id} is already being checked.")
    if world.actor == HUMAN:
        board.claim(world, task, Claim("done", text, world.clock, by_human=True))
        return world.pending(f"Checking {task.id}…", "task", task.id)
    return report_done(world, agent, task, text)


def report_done(world: World, agent: Agent, task: Task, text: str) -> Reply:
    """A worker's done, by command or by a line in its reply, through the stop gate."""
    if agent.ephemeral and not task.noted:
        raise RefusedError(
            f"{task.id} is not done until you have left a journal note, since you end with this task. "
            f'Run `orcui note "what you changed and learned"`, then report again.'
        )
    if agent.ephemeral and task.folder and task.base and not task.branch and not task.shared:
        world.start(ListUncommitted(task.folder, task.id, task.base, text), agent, task, awaited=True)
        return Reply(True, "Looking for uncommitted work…", final=False)
    return accept_report(world, agent, task, text)


def accept_report(world: World, agent: Agent, task: Task, text: str) -> Reply:
    board.claim(world, task, Claim("done", text, world.clock))
    agent.chatter, agent.question = [], None
    return Reply(True, f"Reported {task.id} as done. End your turn now; you will hear if anything is wrong.")


def block(world: World, given: command.BlockTask) -> Reply:
    task, text = (
        _not_landing(_reported(world, given.task)),
        preconditions.given_text(given.text, "reason", optional=True),
    )
    if task.needs_human:
        raise RefusedError(f"{task.id} is already blocked.")
    if world.caller and world.caller.task == task.id:
        board.claim(world, task, Claim("block", text, world.clock))
        return Reply(True, f"Reported {task.id} as blocked. End your turn now; a reviewer will look at it.")
    board.call_back(world, task, "set-aside", why=text or f"blocked by {world.actor}")
    board.block(world, task, "reported", text)
    return Reply(True, f"Blocked {task.id}.")


def unblock(world: World, given: command.UnblockTask) -> Reply:
    task, text = (
        preconditions.open_task(world, given.task),
        preconditions.given_text(given.text, "guidance", optional=True),
    )
    if not task.needs_human:
        raise RefusedError(f"{task.id} is {task.status}, and does not wait for you.")
    task.past_rungs, task.ladder, task.refusals = task.rungs[-KEPT_RUNGS:], Ladder(), 0
    task.amendments += [text] if text else []
    world.team(task.team).blocked_in_a_row = 0
    worker = world.state.agents.get(task.assignee or "")
    board.move(world, task, "pending", "unblocked, with a fresh ladder")
    if worker and worker.want == "running":
        board.give(world, task, worker)
    else:
        task.assignee, task.assigned_by, task.wanted = None, world.actor, True
    return world.pending(f"Unblocking {task.id}…", "task", task.id)


def accept(world: World, given: command.AcceptTask) -> Reply:
    task = _not_landing(preconditions.open_task(world, given.task))
    agent = world.holder(task)
    if task.branch and agent:
        board.back_to_work(world, task)
        board.claim(world, task, Claim("accept", task.summary, world.clock, by_human=True))
        return world.pending(f"Merging {task.id}…", "task", task.id)
    board.finish(world, task, verified=False)
    kept = f" Its edits are not merged. To have them, run `git merge {task.branch}`." if task.branch else ""
    return Reply(True, f"{task.id} is done, unverified.{kept}")


def cancel(world: World, given: command.CancelTask) -> Reply:
    task = _not_landing(preconditions.open_task(world, given.task))
    text = preconditions.given_text(given.text, "reason", optional=True)
    board.call_back(world, task, "cancel", why=text)
    task.summary, task.wanted = text, False
    board.move(world, task, "cancelled", text)
    return Reply(True, f"Cancelled {task.id}.")
