"""The final reply to a slow command, once it has done all that it can for now."""

from collections.abc import Callable

from orcui.core import board
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.phase import Done, Merging
from orcui.model.state import Wait
from orcui.model.task import Task
from orcui.rules import accepted, pull_replies

PATIENCE_S = 30  # for a message, or for a worker to take up a task


def run(world: World) -> None:
    for wait in list(world.state.meta.waits):
        if reply := _READERS[wait.on](world, wait):
            world.replies[wait.request] = reply
            world.state.meta.waits.remove(wait)


def _message(world: World, wait: Wait) -> Reply | None:
    message = world.state.messages.get(wait.id)
    if message is None:
        return Reply(True, "delivered", {"id": wait.id, "status": "delivered"})
    late, agent = world.clock - wait.since >= PATIENCE_S, world.state.agents[message.to]
    if message.status == "queued":
        if late or (agent.seen.state != "idle" and world.clock - message.sent_at >= 1) or world.traits(agent).posts:
            return Reply(True, f"queued: {agent.name} will read it next.", {"id": wait.id, "status": "queued"})
    elif late or (message.why and message.status == "held"):
        why = message.why or "others are ahead of it"
        return Reply(True, f"held: {why}. It goes when it can.", {"id": wait.id, "status": "held", "why": why})
    return None


def _telling(world: World, agent: Agent, wait: Wait) -> str | None:
    """None while its brief or task is on its way; else why that is held, or nothing."""
    for message in world.state.waiting_for(agent):
        if message.purpose in ("brief", "task"):
            late = world.clock - max(wait.since, message.created_at) >= PATIENCE_S
            if message.why and (message.tries == 0 or late):
                return f" Its message is held: {message.why}."
            return "" if late or (message.status == "queued" and agent.seen.state != "idle") else None
    return ""


def _not_ready(world: World, agent: Agent) -> str:
    if agent.cycle and agent.cycle.step == "ready" and agent.seen.state == "waiting":
        return f"{agent.name} has started, and waits at a dialog. See `orcui status`."
    if world.blind or (agent.cycle and world.clock - agent.cycle.since >= world.settings.timing.start):
        return f"{agent.name} is still {agent.state}. Follow it with `orcui status`."
    return ""


def _agent(world: World, wait: Wait) -> Reply | None:
    agent = world.state.agents.get(wait.id)
    if agent is None or agent.want == "failed":
        return Reply(False, agent.troubles.get("failed", "It failed.") if agent else f"{wait.id} is gone.")
    if agent.cycle:
        return Reply(True, why) if (why := _not_ready(world, agent)) else None
    if agent.want == "stopped":
        return None if world.working_on(agent) else Reply(True, f"Stopped {agent.name}.")
    just_ready = any(event.kind == "ready" and event.agent == agent.name for event in world.events)
    if just_ready and any(board.queue_of(world, agent)):
        return None  # dispatch has yet to see it
    if world.working_on(agent) or (held := _telling(world, agent, wait)) is None:
        return None
    return Reply(True, f"{agent.name} is ready, in pane {agent.pane}.{held}", {"pane": agent.pane or ""})


def _task(world: World, wait: Wait) -> Reply | None:
    task = world.state.tasks[wait.id]
    agent, data = world.state.agents.get(task.assignee or ""), {"id": task.id, "status": task.status}
    data |= {"assignee": agent.name} if agent else {}
    if setback := _gone_wrong(world, task, agent):
        return Reply(False, setback, data)
    standing = _standing(world, task, agent, wait)
    return Reply(True, standing, data) if standing else None


def _gone_wrong(world: World, task: Task, agent: Agent | None) -> str:
    if task.trouble:
        return f"{task.id} is held up: {task.trouble}."
    if task.status == "cancelled" or task.needs_human:
        return f"{task.id} is {task.status}." + f" {task.summary}" * (task.reason == "doubted")
    failed = task.receipt and not task.receipt.lands
    if failed and task.status == "in_progress" and agent and (task.setback or world.state.waiting_for(agent)):
        return f"{task.id} did not pass, and goes back to its worker. See `orcui task show {task.id}`."
    return ""


def _standing(world: World, task: Task, agent: Agent | None, wait: Wait) -> str:
    """Where a task has come to rest, or nothing while it is about to move on."""
    late = world.clock - wait.since >= PATIENCE_S
    if isinstance(task.phase, Done) and task.phase.unmerged:
        return accepted.final_reply(world, task, task.phase, late=late)
    if task.status == "done":
        return f"{task.id} is done, {'verified' if task.verified else 'unverified'} ({task.result})."
    if isinstance(task.phase, Merging):
        return ""
    if task.status == "checking" and not (task.claim and task.claim.by_human):  # a quick worker has already reported
        return f"{task.id} is with {task.assignee}, and is being checked."
    if task.status == "checking":
        return f"{task.id} will be checked when its worker's turn ends." if late and task.step is None else ""
    if task.parked:
        return f"{task.id} is parked, and waits for {task.parked.waits_for}."
    if task.status == "in_progress":
        return f"{task.id} is with {task.assignee}."
    unmet = world.state.unmet(task)
    why = f"it waits for {', '.join(unmet)}" if unmet else world.state.meta.over_budget
    if agent is None:
        return f"{task.id} is queued: {why or 'no worker is free for it'}."
    if agent.task == task.id:
        held = _telling(world, agent, wait)
        moving = held is None or (world.working_on(task) and not late)
        return "" if moving else f"{task.id} is assigned to {agent.name}.{held}"
    soon = agent.cycle or agent.left or any(each.interrupt and not each.why for each in world.state.waiting_for(agent))
    if soon and not (why or late or _not_ready(world, agent)):
        return ""
    doing = f"on {agent.task}" if agent.task else agent.state
    return f"{task.id} is queued for {agent.name}: {why or f'it is {doing}'}."


def _compaction(world: World, wait: Wait) -> Reply | None:
    agent = world.state.agents.get(wait.id)
    if agent is None or (agent.compaction.wanted_by is None and agent.compaction.began_at is None):
        return Reply(False, f"{wait.id} was not compacted. See `orcui log`.")
    if agent.compaction.began_at is None and (agent.seen.state != "idle" or world.clock - wait.since >= PATIENCE_S):
        return Reply(True, f"{agent.name} will be compacted once it is idle.")
    if world.clock - wait.since >= world.settings.timing.start:
        return Reply(True, f"{agent.name} is still compacting.")
    return None


def _down(world: World, wait: Wait) -> Reply | None:
    ours = [agent for agent in world.state.agents.values() if not agent.adopted]
    if "tmux" in world.state.meta.faults:
        return Reply(False, f"{world.state.meta.faults['tmux']} Run `orcui down` again once it answers.")
    if any(agent.cycle or agent.left or world.working_on(agent) for agent in ours):
        return None
    if left := [agent.name for agent in ours if agent.process]:
        return Reply(False, f"Could not stop {', '.join(left)}. See `orcui log`.")
    return Reply(True, "orcui is down, and the agents that it started are stopped.")


_READERS: dict[str, Callable[[World, Wait], Reply | None]] = {
    "message": _message,
    "agent": _agent,
    "task": _task,
    "compaction": _compaction,
    "down": _down,
    "pulls": pull_replies.final_reply,
}
