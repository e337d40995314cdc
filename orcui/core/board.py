"""How a task moves from one status to the next, whoever moves it."""

from collections.abc import Iterator

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.effect import ListUncommitted, Review, Tick, Verify
from orcui.model.message import Message
from orcui.model.task import BlockReason, Claim, Status, Task
from orcui.model.text import gist


def move(world: World, task: Task, status: Status, text: str = "", reason: BlockReason | None = None) -> None:
    task.status, task.reason, task.changed, task.changed_at = status, reason, world.time, world.clock
    kind = "done" if status == "done" else "blocked" if task.needs_human else "task"
    words = f"{task.id} {status}" + (f" ({reason})" if reason else "") + (f": {gist(text)}" if text else "")
    world.log(
        kind, words, world.state.agents.get(task.assignee or ""), task, result=history(task) if task.needs_human else ""
    )


def history(task: Task) -> str:
    return "\n".join(
        f"Attempt {rung.attempt} on {rung.subject} ({rung.cause}): {gist(rung.text, 300)}"
        + (f"\n  Advice: {gist(rung.advice, 600)}" if rung.advice else "")
        for rung in task.rungs
    )


def task_text(world: World, agent: Agent, task: Task, *, resumed: bool = False) -> str:
    return world.text(
        agent,
        "task",
        id=task.id,
        title=task.title,
        detail=task.detail,
        amendments="\n".join(f"- {words}" for words in task.amendments),
        history=history(task),
        resumed=task.id if resumed else "",
        branch=task.branch,
        check=check_for(world, agent, task),
        journal=task.id if agent.ephemeral else "",
        # A command could stop an adopted agent at a permission dialog.
        by_command=task.id if agent.launched else "",
        by_line="" if agent.launched else task.id,
    )


def telling(world: World, task: Task) -> list[Message]:
    """Its [TASK] messages that are still on their way."""
    return [each for each in world.state.messages.values() if each.task == task.id and each.purpose == "task"]


def check_for(world: World, agent: Agent | None, task: Task) -> str | None:
    own = task.check or (agent.spec.check if agent else None)
    return own or (None if agent and agent.foreign else world.settings.check)


def queue_of(world: World, agent: Agent) -> Iterator[Task]:
    """The tasks that wait for this worker."""
    for task in world.state.tasks.values():
        if task.assignee == agent.name and task.id != agent.task and task.open and not task.needs_human:
            yield task


def give(world: World, task: Task, agent: Agent) -> None:
    task.assignee, task.assigned_by, task.team, task.wanted = agent.name, world.actor, agent.spec.team, False
    world.team(task.team).had_work = True
    move(world, task, "assigned", f"to {agent.name}")


def claim(world: World, task: Task, report: Claim) -> None:
    task.claim, task.summary, task.trouble = report, report.text, ""
    if report.by_human and (agent := world.holder(task)):
        end_review(world, agent)
    if report.kind != "block":
        move(world, task, "checking", report.text)
    else:
        back_to_work(world, task)
        task.claim = report
        world.log("task", f"{task.id} reported blocked: {gist(report.text)}", world.holder(task), task)


def end_review(world: World, agent: Agent) -> None:
    world.call_off(agent, Review)
    agent.setback = None


def end_stage(world: World, task: Task) -> None:
    task.stage = None
    if (team := world.team(task.team)).merging == task.id:
        team.merging = None


def back_to_work(world: World, task: Task) -> None:
    """End its checking, wherever that stands."""
    world.call_off(task, Verify, ListUncommitted)
    task.claim = None
    end_stage(world, task)
    if task.status == "checking" or task.reason == "reset":  # a worker may report while it is being ended
        task.status, task.reason, task.changed, task.changed_at = "in_progress", None, world.time, world.clock


def let_go(world: World, task: Task) -> None:
    """Free the worker that holds a task. Edits in a worktree are saved on the task's branch before it gets another."""
    agent = world.holder(task)
    landed = task.stage == "land" and task.tip == task.commit
    back_to_work(world, task)
    task.trouble, task.nudged = "", False
    if agent:
        world.call_off(task, Review)
        agent.task = agent.setback = agent.question = None
        agent.silent = agent.awaits_background = False
        agent.heard = "task"
        agent.left = task.id if task.branch and agent.in_worktree and not landed else None


def give_back(world: World, agent: Agent, why: str) -> None:
    """Return a worker's tasks to the board, each with its ladder and its work."""
    held = world.state.task_of(agent)
    for task in [*([held] if held else []), *queue_of(world, agent)]:
        let_go(world, task)
        move(world, task, "pending", why)
        task.assignee = None


def tell_pm(world: World, task: Task, prompt: str, **fields: object) -> None:
    pm = world.state.pm(task.team)
    if pm and pm.want == "running" and pm.name != world.actor:
        text = world.text(pm, prompt, id=task.id, title=task.title, worker=task.assignee or "the human", **fields)
        world.say(pm, text, "news", task)


def _note_check(world: World, task: Task) -> None:
    """For a task whose edits the team now has, merged or in place."""
    if run := task.run:
        world.team(task.team).red = list(run.failures) or ([] if run.outcome == "passed" else [run.command])


def finish(world: World, task: Task, *, verified: bool) -> None:
    worker = world.holder(task)
    if verified or not task.branch or task.stage == "land":
        _note_check(world, task)
    let_go(world, task)
    task.verified = verified
    move(
        world, task, "done", ("verified" if verified else "unverified") + (f". {task.summary}" if task.summary else "")
    )
    team = world.team(task.team)
    team.blocked_in_a_row = team.empty_clears = 0
    for agent in filter(None, (worker, world.state.pm(task.team))):
        agent.restarts_since_done = 0
    if worker:
        worker.tasks_since_start += 1
    if task.source and task.source.sync:
        world.start(Tick(task.source.path, task.source.key))
    tell_pm(world, task, "told-done", summary=task.summary or task.title, checked="passed" if verified else "not run")


def block(world: World, task: Task, reason: BlockReason, text: str) -> None:
    """For the human to settle."""
    if worker := world.holder(task):
        worker.tasks_since_start += 1
    if not task.branch:
        _note_check(world, task)
    let_go(world, task)
    task.summary, task.wanted = text, False
    move(world, task, "blocked", text, reason)
    tell_pm(world, task, "told-blocked", summary=text or reason)


def call_back(world: World, task: Task, prompt: str, **fields: object) -> None:
    """Take a task from its worker, and stop the worker if it has begun on it."""
    agent = world.holder(task)
    sent = any(message.status != "held" for message in telling(world, task))
    if agent and (task.status != "assigned" or sent):
        world.say(agent, world.text(agent, prompt, id=task.id, **fields), "news", task, interrupt=True)
    let_go(world, task)
