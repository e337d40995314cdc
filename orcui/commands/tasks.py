"""Commands that put tasks on the board and hand them out."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from orcui.commands import preconditions
from orcui.core import board, strike_marks, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import RULE, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.bounds import OPEN_TASKS
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.task import Task
from orcui.model.text import gist

TITLE_CHARS = 200


def title_and_detail(text: str) -> tuple[str, str]:
    first, _, rest = (whole := preconditions.given_text(text, "task")).partition("\n")
    return (first.strip(), rest.strip("\n")) if len(first) <= TITLE_CHARS else (gist(first, TITLE_CHARS), whole)


def check_room(world: World, more: int) -> None:
    if sum(task.open for task in world.state.tasks.values()) + more > OPEN_TASKS:
        raise RefusedError(f"That would be over {OPEN_TASKS:,} open tasks. Finish or cancel some first.")


def new_task(world: World, title: str, detail: str, team: str) -> Task:
    id = world.next_id("t")
    task = Task(
        id, title, detail, team, order=int(id[1:]), created=world.time, changed=world.time, changed_at=world.clock
    )
    world.state.tasks[id] = task
    world.team(team).had_work = True
    if world.caller is None and world.state.pm(team):
        world.team(team).untold.append(id)
    world.log("task", f"{id} added: {title}", task=task)
    return task


def find_or_add(world: World, words: str, team: str) -> Task:
    """A task that can be handed out: the one with that id, or a new one with that text."""
    if not re.fullmatch(r"t\d+", words.strip()):
        check_room(world, 1)
        return new_task(world, *title_and_detail(words), team)
    task = preconditions.not_landing(world, preconditions.open_task(world, words.strip()))
    if task.needs_human:
        raise RefusedError(f"{task.id} is blocked. The human can free it with `orcui task unblock {task.id}`.")
    if task.parked and not task.wanted:
        raise RefusedError(f"{task.id} is parked, and waits for {task.parked.waits_for}.")
    if holder := world.holder(task):
        raise RefusedError(f"{holder.name} already holds {task.id}.")
    return task


def _makes_cycle(world: World, id: str | None, after: Sequence[str]) -> bool:
    reached, seen = [world.task(other).id for other in after], set()
    for other in reached:
        if other == id:
            return True
        if other not in seen and (task := world.state.tasks.get(other)) and task.open:
            seen.add(other)
            reached += task.after
    return False


def _check_after(world: World, id: str | None, after: Sequence[str]) -> None:
    if _makes_cycle(world, id, after):
        raise RefusedError(f"That would make a cycle: {id} would wait for itself.")


def add(world: World, given: command.AddTask) -> Reply:
    if given.check:
        preconditions.human_only(world, "set a check")
    check_room(world, 1)
    _check_after(world, None, given.after)
    role = preconditions.task_role(given.role)
    task = new_task(world, *title_and_detail(given.text), preconditions.chosen_team(world, given.team))
    task.priority, task.role, task.after, task.check = given.priority, role, list(given.after), given.check
    return Reply(True, f"{task.id}: {task.title}", {"id": task.id})


def edit(world: World, given: command.EditTask) -> Reply:
    task = preconditions.open_task(world, given.task)
    if given.check is not None:
        preconditions.human_only(world, "set a check")
    _check_after(world, task.id, given.after or ())
    role = task.role if given.role is None else preconditions.task_role(given.role)
    words = None if given.text is None else title_and_detail(given.text)
    reworded = words not in (None, (task.title, task.detail))
    rechecked = given.check is not None and (given.check or None) != task.check
    if reworded or rechecked:
        preconditions.not_landing(world, task)
    if given.before:
        other = world.task(given.before)
        earlier = (each.order for each in world.state.tasks.values() if each.order < other.order)
        task.priority, task.order = other.priority, (max(earlier, default=other.order - 1) + other.order) / 2
    task.priority, task.role = given.priority or task.priority, role
    task.after = task.after if given.after is None else list(given.after)
    if given.check is not None:
        task.check = given.check or None
        board.mend(world, task)
    if reworded:
        task.receipt = task.receipt and replace(task.receipt, review=None)
    task.title, task.detail = words or (task.title, task.detail)
    world.log("task", f"{task.id} edited", task=task)
    if agent := board.worker_on(world, task):
        _follow_edit(world, agent, task, reworded=reworded, rechecked=rechecked)
    return Reply(True, f"Edited {task.id}.", {"id": task.id})


def _follow_edit(world: World, agent: Agent, task: Task, *, reworded: bool, rechecked: bool) -> None:
    """A report, and whatever has been shown of it so far, was about the task as it stood."""
    if reworded:
        if task.claim:
            board.send_back(world, agent, task)
        # What holds back its first text must hold this too, or the worker would begin a task that may yet move.
        with world.acting(RULE if any(not each.by_human for each in board.telling(world, task)) else world.actor):
            world.say(agent, world.text(agent, "changed", task=board.task_text(world, agent, task)), "push", task)
    elif rechecked and task.step:
        task_flow.apply(world, task, Move.STEP, "again, by its new check", **board.CHECK_AGAIN)


def assign(world: World, given: command.Assign) -> Reply:
    agent = _worker(world, given.name) if given.name else None
    if given.now and agent is None:
        raise RefusedError("Name the worker that is to take it now.")
    existing = world.state.tasks.get(given.task.strip())
    team = agent.spec.team if agent else existing.team if existing else preconditions.chosen_team(world, given.team)
    role = preconditions.task_role(given.role)
    held = existing if agent and existing and world.holder(existing) is agent else None  # dispatch may be quicker
    task = held or find_or_add(world, given.task, team)
    task.priority, task.role = given.priority or task.priority, role or task.role
    if held:
        return world.pending(f"Assigning {task.id}…", "task", task.id, id=task.id)
    if agent:
        board.give(world, task, agent, now=given.now)
    else:
        board.offer(world, task)
    if world.caller:
        world.caller.conversation.forget_chatter()
        world.caller.conversation.drop_question()
    if agent and not world.state.unmet(task):
        strike_marks.clear(world, world.team(team), f"{world.actor} assigned {task.id} to {agent.name}")
    return world.pending(f"Assigning {task.id}…", "task", task.id, id=task.id)


def _worker(world: World, name: str) -> Agent:
    agent = preconditions.managed_agent(world, name)
    if not agent.spec.takes_tasks:
        what = "PM" if agent.is_pm else "sentry"
        raise RefusedError(f"{name} is a {what}, and takes no task. Name a worker, or leave the name out.")
    if not agent.teamed:
        preconditions.human_only(world, f"give a task to {name}, which is in no team")
    if agent.needs_spawn:
        preconditions.running(world, agent)
    return agent
