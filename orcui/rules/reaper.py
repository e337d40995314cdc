"""Between tasks: planned resets, compaction, and the end of ephemeral workers."""

from orcui.core import agent_flow, board
from orcui.core.world import RULE, World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.resets import reset_reason
from orcui.rules import gate

FINISHED_REST_S = 2
FORGET_AFTER_S = 86400


def run(world: World) -> None:
    for agent in list(world.state.agents.values()):
        if agent.task or agent.left:
            continue
        if agent.seen.state == "idle":
            _tend(world, agent)
        elif agent.want == "stopped" and world.clock - agent.observed.since > FORGET_AFTER_S:
            needed = agent.defined or agent.cycle or agent.edited_outside or any(board.queue_of(world, agent))
            if agent.ephemeral and not needed:
                del world.state.agents[agent.name]


def _tend(world: World, agent: Agent) -> None:
    spent = _spent(world, agent) if agent.ephemeral else _relieved(world, agent) if agent.spec.standby else ""
    stale = reset_reason(agent, world.settings.reset, world.clock)
    full = _full(world, agent)
    if not (spent or stale or full) or gate.closed(world, agent) or not gate.at_rest(world, agent):
        return
    queue = list(board.queue_of(world, agent))
    if agent.conversation.question or any(task.reason == "preempted" for task in queue):
        return
    if spent and not queue:
        agent_flow.request(world, agent, "reap", f"ending {agent.name}: {spent}", rule=spent)
    elif stale:
        agent_flow.request(world, agent, "refresh", f"planned reset: {stale}", rule=stale)
    elif full:
        agent.compaction.want(RULE)


def _spent(world: World, agent: Agent) -> str:
    idle, most = world.clock - agent.observed.since, world.settings.workers.reap_after
    if agent.lifecycle.tasks_since_start and idle >= FINISHED_REST_S:
        return "it is ephemeral, and has served its task"
    return f"it is ephemeral, and has been idle for {format_duration(most)}" if most and idle >= most else ""


def _relieved(world: World, agent: Agent) -> str:
    """Dispatch has had time to give it more."""
    idle, most = world.clock - agent.observed.since, world.settings.workers.reap_after
    served = agent.lifecycle.tasks_since_start or agent.conversation.finished_turns
    rested = idle >= FINISHED_REST_S if served else bool(most) and idle >= most
    done_lately = world.clock - agent.conversation.left_at < FINISHED_REST_S
    return "it is a standby, and is not needed now" if rested and not done_lately else ""


def _full(world: World, agent: Agent) -> bool:
    most, share = world.settings.reset.compact_at, agent.observed.session.context_percent or 0
    return 0 < most <= share and agent.compaction.turns_since > 0 and world.traits(agent).compacts
