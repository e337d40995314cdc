"""The one queue and the one guard that all text for a pane passes."""

import re
from collections import defaultdict

from orcui.core import task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.effect import Deliver, Delivery, Failed
from orcui.model.job import Job
from orcui.model.message import Message, marker
from orcui.model.observation import FAILING, RESTING
from orcui.model.phase import (
    Resetting,
    Starting,
)
from orcui.model.text import gist, plain
from orcui.rules import briefs, gate, limits, stalls

UNHEARD_S = 10  # an idle agent that has not had a submitted message by then never will
MOST_TRIES = 8
_BEGINNINGS = {(Starting, "task"), (Resetting, "task"), (Resetting, "brief")}
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")  # an input box drops them, and would not show our text


def run(world: World) -> None:
    queues: dict[str, list[Message]] = defaultdict(list)
    for message in list(world.state.messages.values()):
        agent = world.state.agents.get(message.to)
        if agent is None:
            _drop(world, None, message, f"{message.to} is no longer supervised")
            continue
        if world.waking:  # its cause may have lapsed, or the human come, since it passed the guard
            world.call_off(agent, Deliver)
        if message.status == "sending" and not world.working_on(agent, Deliver):
            message.status, message.submitted = "held", True
        if message.status == "queued":
            _look_for(world, agent, message)
        if message.status == "held" and (why := _lapsed(world, agent, message)):
            _drop(world, agent, message, why)
        elif message.id in world.state.messages:
            queues[message.to].append(message)
    for name, queue in queues.items():
        _serve(world, world.state.agents[name], queue)


def _lapsed(world: World, agent: Agent, message: Message) -> str:
    if agent.want == "stopped" and not agent.cycle:
        returns = message.purpose == "talk" and agent.permanent and not agent.lifecycle.stays_down
        return "" if returns else f"{agent.name} is stopped"
    task = world.state.tasks.get(message.task or "")
    if message.purpose in ("task", "push", "brief") and task and agent.task != task.id:
        return f"{agent.name} no longer holds {task.id}"
    if message.purpose == "push" and task and task.claim:
        return f"{task.id} has since been reported"
    if message.purpose == "push" and message.interrupt and task and not getattr(task.phase, "interrupted_at", None):
        return "the turn that stalled is over"
    if message.purpose == "strike" and world.team(agent.spec.team).strikes.warning != message.id:
        return "that strike no longer stands"
    if agent.is_pm and message.id == (team := world.team(agent.spec.team)).reminder and not team.waits:
        return "no task waits any longer"
    if message.purpose == "wake" and agent.seen.state in ("idle", "busy", "starting"):
        return f"{agent.name} went on by itself"
    if message.purpose == "wake" and not agent.limits.retries:
        return f"the human has spoken to {agent.name} since"
    return ""


def _drop(world: World, agent: Agent | None, message: Message, why: str) -> None:
    del world.state.messages[message.id]
    task = world.state.tasks.get(message.task or "")
    world.log("dropped", f"{message.id} dropped: {why}", agent, task, ref=message.id)
    world.settle("message", message.id, Reply(False, f"dropped: {why}.", {"id": message.id, "status": "dropped"}))


def _look_for(world: World, agent: Agent, message: Message) -> None:
    """A submitted message that nothing has confirmed."""
    if world.traits(agent).posts or agent.cycle:
        return
    is_last = agent.conversation.last_sent.startswith(marker(message.id))
    in_box = is_last and agent.observed.own_draft  # as when a dialog hid it; the next message would clear it away
    resting = agent.seen.state in RESTING
    if not (in_box or (resting and world.clock - max(message.sent_at, agent.observed.since) >= UNHEARD_S)):
        return
    # The next try first looks for it. With no transcript, a later message may have pushed it off the screen.
    if in_box or agent.observed.cursor.live or (is_last and agent.observed.session.transcript):
        message.status, message.tries = "held", message.tries + 1
    else:
        arrived(world, agent, message)


def _guard(world: World, agent: Agent, message: Message) -> str:
    seen = agent.seen
    if state := gate.in_transit(agent):
        return f"{agent.name} is {state}" if seen.state != "waiting" else "a dialog is up"
    if world.blind:
        return "tmux is not answering"
    if agent.has_draft:
        return "a draft is in its input box"
    if seen.at_dialog and not (
        seen.held_back and agent.observed.own_draft
    ):  # which the try takes out, to free the dialog
        return "a dialog is up"
    restraint = "this is a dry run" if world.state.meta.dry_run else gate.held(world, agent)
    if restraint and not message.by_human:
        return restraint
    if not message.by_human and not message.interrupt and stalls.over_hard_budget(world, agent):
        return "a budget is spent"
    if agent.limits.barred and seen.state == "idle" and not message.by_human and agent.task is None:
        return f"{agent.name} is at a usage limit"
    if limits.in_force(world, agent):
        return f"{agent.name} is at a usage limit"
    if seen.state in FAILING and message.purpose != "wake" and not message.by_human:
        return f"{agent.name} is {'at a usage limit' if seen.state == 'limited' else 'in error'}"
    if not seen.accepts_text and not agent.observed.own_draft and not (message.interrupt and seen.state == "busy"):
        return f"{agent.name} is {seen.state}, and takes no text: {seen.why}"
    traits = world.traits(agent)
    if seen.state == "busy" and not (message.interrupt or traits.queues or traits.posts):
        return f"{agent.name} is busy, and gets it when its turn ends"
    if message.interrupt and seen.state == "busy" and message.tries >= MOST_TRIES - 1:
        return "it would not be interrupted"
    if message.tries >= MOST_TRIES and message.submitted:
        return "it was typed several times, and never arrived"
    return ""


def _serve(world: World, agent: Agent, queue: list[Message]) -> None:
    free = not any(message.status == "sending" for message in queue)
    for message in sorted(queue, key=lambda each: each.purpose not in ("brief", "wake")):
        if message.status != "held":
            continue
        if why := _guard(world, agent, message):
            message.why = why
        elif world.clock < message.next_at:
            free = False
        elif free:
            _send(world, agent, message)
            free = False
        else:
            message.why = ""


def _send(world: World, agent: Agent, message: Message) -> None:
    if agent.is_pm:
        briefs.note_workers(world, agent)
    context = (
        [world.text(agent, "context", context="\n\n".join(agent.conversation.preface))]
        if agent.conversation.preface
        else []
    )
    text = _INVISIBLE.sub("", plain("\n\n".join([message.text, *context])))
    effect = Deliver(
        world.state.target(agent), message.id, text, agent.conversation.last_sent, message.interrupt, message.submitted
    )
    with world.acting(message.sender if not message.by_human else HUMAN):
        world.start(effect, agent)
    message.status, message.why = "sending", ""
    # Until the new text is typed, what stands in the box may still be the old.
    agent.conversation.send(text, interrupt=message.interrupt)


def typed(world: World, job: Job, result: Delivery | Failed) -> None:
    assert isinstance(job.effect, Deliver)
    message, agent = world.state.messages.get(job.effect.message), world.state.agents.get(job.agent or "")
    if not message or not agent:
        return
    if isinstance(result, Failed):
        result = Delivery(False, result.text, submitted=True)
    message.submitted |= result.submitted
    if result.had:
        arrived(world, agent, message)
    elif result.sent:
        message.status, message.sent_at = "queued", world.clock
        agent.conversation.set_preface()
    else:
        message.status, message.why = "held", result.why
        message.tries += result.submitted or message.tries < MOST_TRIES - 1
        message.next_at = world.clock + min(2 ** (message.tries - 1), 30)


def arrived(world: World, agent: Agent, message: Message) -> None:
    """The model has it."""
    state = world.state
    del state.messages[message.id]
    if message.status == "sending":  # or the next engine would repeat the typing, beside that of the next message
        world.call_off(agent, Deliver)
    task = state.tasks.get(message.task or "")
    world.log("delivered", f"{message.id}: {gist(message.body, 100)}", agent, task, ref=message.id)
    world.settle("message", message.id, Reply(True, "delivered", {"id": message.id, "status": "delivered"}))
    if message.status != "queued":
        agent.conversation.set_preface()
    agent.conversation.hear(None if message.purpose == "wake" else message.purpose, interrupted=message.interrupt)
    if task and agent.task == task.id and (type(task.phase), message.purpose) in _BEGINNINGS:
        task_flow.apply(world, task, Move.BEGIN)
    team = world.team(agent.spec.team)
    if message.id == team.strikes.warning and team.strikes.level == 2:
        team.strikes.warned = team.strikes.elapsed + (0 if team.standing else world.elapsed)  # as of this tick
