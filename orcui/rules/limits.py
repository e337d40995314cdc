"""Usage limits and API errors: waiting them out, and saying when that will not do."""

from orcui.core import agent_flow
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.rules import gate

MOST_RETRIES = 5
WAKE_APART_S = 5


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.seen.state in ("limited", "error"):
            agent.limits.note_reset(agent.seen.resets_at)
            if not gate.closed(world, agent):
                _recover(world, agent)
        elif agent.seen.state == "idle" and not agent.limits.retries:
            agent.limits.clear()


def in_force(world: World, agent: Agent) -> bool:
    """A message now would only fail again."""
    ahead = agent.limits.resets_time is not None and world.time < agent.limits.resets_time
    return agent.seen.state == "limited" and (ahead or agent.seen.resumes_itself)


def will_pass(agent: Agent) -> bool:
    """Whether time alone, or a retry, may end it."""
    seen = agent.seen
    if seen.fault in ("login", "credit", "rejected") or agent.limits.retries > MOST_RETRIES:
        return False
    return seen.resumes_itself or agent.limits.resets_time is not None or seen.fault in ("passing", "context")


def _recover(world: World, agent: Agent) -> None:
    seen, timing, meta = agent.seen, world.settings.timing, world.state.meta
    if seen.fault == "context":
        agent_flow.request(world, agent, "context", "its context is full", rule=seen.notice or seen.why)
        return
    if not will_pass(agent) or seen.resumes_itself or any(m.purpose == "wake" for m in world.state.waiting_for(agent)):
        return
    if agent.limits.resets_time is not None:
        if world.time < agent.limits.resets_time + timing.wake:
            return
    elif agent.limits.retry_at is None or not agent.limits.retries:
        agent.limits.wait_until(agent.observed.since + timing.retry)
    if world.clock < (agent.limits.retry_at or 0) or (meta.woken_at and world.clock - meta.woken_at < WAKE_APART_S):
        return
    agent.limits.count_retry()
    if agent.limits.retries > MOST_RETRIES:
        return
    back_off = timing.retry * 2**agent.limits.retries
    agent.limits.wait_until(world.clock + back_off)
    meta.woken_at = world.clock
    why = (
        "Your usage limit has reset."
        if agent.limits.resets_time
        else "Your last turn ended in an API error that may have passed."
    )
    task = world.state.task_of(agent)
    text = world.text(agent, "wake", why=why, id=task and task.id, title=task and task.title)
    rule = f"try {agent.limits.retries} of {MOST_RETRIES}; the next would be in {format_duration(back_off)}"
    ref = world.say(agent, text, "wake")
    if not meta.dry_run:
        world.log("wake", f"told to continue: {seen.notice or seen.why}"[:200], agent, task, ref=ref, rule=rule)
