"""Commands that end a task, or bring it back."""

from msgspec.structs import replace

from orcui.commands import messages, notes, preconditions
from orcui.core import board, budget, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import ListUncommitted
from orcui.model.errors import RefusedError
from orcui.model.phase import (
    Claim,
)
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.model.text import clip


def _reported(world: World, id: str | None) -> Task:
    caller = world.caller
    id = id or (caller.task if caller else None)
    if id is None:
        raise RefusedError("You hold no task. Wait for a [TASK]." if caller else "Name the task, such as t12.")
    task = preconditions.open_task(world, id)
    if caller and not caller.is_pm and caller.task != task.id:
        raise RefusedError(f"{task.id} is not your task" + (f"; yours is {caller.task}." if caller.task else "."))
    if caller and caller.task == task.id and not board.worker_on(world, task):
        raise RefusedError(f"{task.id} has not been handed to you yet. Wait for its [TASK].")
    return task


def finish(world: World, given: command.FinishTask) -> Reply:
    task, text = _reported(world, given.task), preconditions.given_text(given.text, "report", optional=True)
    agent = board.worker_on(world, task)
    if agent is None:
        preconditions.not_landing(world, task)
        preconditions.human_only(world, "close a task that no worker is on")
        if world.state.check_of(None, task).command or task.branch:
            raise RefusedError(
                f"No worker is on {task.id}, so nothing can be checked. `orcui task accept {task.id}` closes it."
            )
        task.summary = text
        board.finish(world, task, Receipt())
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
    if agent.ephemeral and (work := task.work) and work.base and not work.branch and not task.shared:
        world.start(ListUncommitted(work.folder, task.id, work.base, text), agent, task, awaited=True)
        return Reply(True, "Looking for uncommitted work…", final=False)
    return accept_report(world, agent, task, text)


def accept_report(world: World, agent: Agent, task: Task, text: str) -> Reply:
    board.claim(world, task, Claim("done", text, world.clock))
    agent.conversation.forget_chatter()
    agent.conversation.drop_question()
    return Reply(True, f"Reported {task.id} as done. End your turn now; you will hear if anything is wrong.")


def block(world: World, given: command.BlockTask) -> Reply:
    task, text = (
        preconditions.not_landing(world, _reported(world, given.task)),
        preconditions.given_text(given.text, "reason", optional=True),
    )
    if task.needs_human:
        raise RefusedError(f"{task.id} is already blocked.")
    if world.caller and world.caller.task == task.id:
        board.claim(world, task, Claim("block", text, world.clock))
        return Reply(True, f"Reported {task.id} as blocked. End your turn now; a reviewer will look at it.")
    board.stop_worker(world, task, "set-aside", why=text or f"blocked by {world.actor}")
    board.block(world, task, "reported", text)
    return Reply(True, f"Blocked {task.id}.")


def unblock(world: World, given: command.UnblockTask) -> Reply:
    task, text = (
        preconditions.open_task(world, given.task),
        preconditions.given_text(given.text, "guidance", optional=True),
    )
    if task.reason == "question":
        raise RefusedError(f"{task.id} waits for an answer. Give it with `orcui task answer {task.id} TEXT`.")
    if not task.needs_human and budget.over_own(world.settings, task):
        return _grant(world, task, text)
    if not task.needs_human:
        raise RefusedError(f"{task.id} is {task.status}, and does not wait for you.")
    if task.source and task.source.withheld:
        task.title, _, task.detail = task.source.withheld.partition("\n")
        task.source = replace(task.source, withheld="")
    board.renew_limits(task)
    board.note_for_pm(world, task, f"The human has unblocked {task.id}, and it is with a worker again.")
    messages.amend(task, text)
    world.team(task.team).blocked_in_a_row = 0
    worker = world.state.agents.get(task.assignee or "")
    task_flow.apply(world, task, Move.UNBLOCK, "unblocked, with a fresh ladder")
    if worker and worker.task and task.branch:  # another can go on with its branch, if that one is free sooner
        board.offer(world, task, resumes=worker.name)
    elif worker and worker.want == "running":
        board.give(world, task, worker)
    else:
        board.offer(world, task)
    return world.pending(f"Unblocking {task.id}…", "task", task.id)


def _grant(world: World, task: Task, text: str) -> Reply:
    task.tokens, task.dollars = 0, 0
    messages.amend(task, text)
    if task.parked:
        board.resume(world, task, "it has its budget again")
    return world.pending(f"Granting {task.id} its budget again…", "task", task.id)


def answer(world: World, given: command.AnswerTask) -> Reply:
    task, text = preconditions.open_task(world, given.task), preconditions.given_text(given.text, "answer")
    if task.parked and task.reason == "question":
        messages.amend(task, f'Asked "{clip(task.parked.question, 1500)}", the human answered: {text}')
        notes.answered(world, task.id)
        board.resume(world, task, f"answered: {text}")
        return world.pending(f"Resuming {task.id}…", "task", task.id)
    agent = world.holder(task)
    if agent and (asked := agent.conversation.question) and asked.to == HUMAN:
        return messages.tell(world, agent, text)
    guide = f" Guide it with `orcui task unblock {task.id} TEXT`." * task.needs_human
    raise RefusedError(f"{task.id} has no open question.{guide}")


def accept(world: World, given: command.AcceptTask) -> Reply:
    task = preconditions.not_landing(world, preconditions.open_task(world, given.task))
    if task.branch and board.worker_on(world, task):
        board.claim(world, task, Claim("accept", task.summary, world.clock, by_human=True))
        return world.pending(f"Merging {task.id}…", "task", task.id)
    if task.accepting_lands:
        task.receipt, task.summary = board.accepted(task), ""  # that was why it was blocked
        task_flow.apply(world, task, Move.ACCEPT, "accepted, and being merged")
        return world.pending(f"Merging {task.id}…", "task", task.id)
    board.finish(world, task, board.accepted(task))
    if task.branch:  # the reply says how to have its edits
        return world.pending(f"{task.id} is done, unverified.", "task", task.id)
    return Reply(True, f"{task.id} is done, unverified.")


def cancel(world: World, given: command.CancelTask) -> Reply:
    task = preconditions.not_landing(world, preconditions.open_task(world, given.task))
    text = preconditions.given_text(given.text, "reason", optional=True)
    board.stop_worker(world, task, "cancel", why=text)
    task.summary = text
    task_flow.apply(world, task, Move.CANCEL, text)
    board.note_for_pm(world, task, f"{task.id} has been cancelled.")
    return Reply(True, f"Cancelled {task.id}.")
