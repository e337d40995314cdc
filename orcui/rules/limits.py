"""Usage limits and API errors: waiting them out, and saying when that will not do."""

from math import inf

from orcui.core import agent_flow
from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.observation import FAILING
from orcui.model.settings import SCRIPTED_KINDS
from orcui.rules import gate

MOST_RETRIES = 5
WAKE_APART_S = 5


def run(world: World) -> None:
    for agent in world.state.agents.values():
        if agent.limits.barred and world.time >= (agent.limits.resets_time or inf) + world.settings.timing.wake:
            agent.limits.lift_bar()
        if agent.seen.state in FAILING:
            known = agent.limits.resets_time
            if agent.seen.resets_at or not agent.seen.at_dialog:  # a menu may cover what was stated
                agent.limits.note_reset(agent.seen.resets_at)
            if agent.limits.resets_time != known and is_long(world, agent):
                _share(world, agent)
            if not gate.closed(world, agent):
                _recover(world, agent)
        elif agent.seen.state == "idle" and not agent.limits.retries:
            agent.limits.clear()


def is_long(world: World, agent: Agent) -> bool:
    """Whether it is at a usage limit that work should not wait out."""
    park, until = world.settings.timing.park, agent.limits.resets_time
    if not park or not (agent.seen.state == "limited" or agent.limits.barred):
        return False
    return until - world.time > park if until else agent.limits.barred or agent.seen.fault == "credit"


def may_share(world: World, adopted: Agent) -> bool:
    """Its login is unknown, and may be that of an agent of its kind that is at a long limit."""
    others = (each for each in world.state.agents.values() if each.spec.kind == adopted.spec.kind)
    return adopted.spec.kind not in SCRIPTED_KINDS and any(is_long(world, each) for each in others)


def is_given_up(world: World, agent: Agent) -> bool:
    """Its last retry after an API error has failed too, and nothing is on its way that could start a turn."""
    failed = agent.seen.state == "error" and agent.seen.fault == "passing" and agent.limits.retries >= MOST_RETRIES
    if not failed or world.clock - agent.observed.active_at < world.settings.timing.retry:
        return False
    return not any(m.purpose == "wake" or m.by_human or m.status != "held" for m in world.state.waiting_for(agent))


def _share(world: World, agent: Agent) -> None:
    """The same program with the same environment has the same login. Of an adopted agent's, nothing is known."""
    spec = agent.spec
    if agent.adopted or spec.kind in SCRIPTED_KINDS or agent.limits.resets_time is None:
        return
    for other in world.state.agents.values():
        same = (other.spec.kind, other.spec.command, other.spec.env) == (spec.kind, spec.command, spec.env)
        if same and not other.adopted and other.seen.state != "limited":
            other.limits.bar(agent.limits.resets_time)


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
