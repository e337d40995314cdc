"""Asking for an agent to be started, restarted or ended. rules/lifecycle.py does the rest."""

from orcui.core import board
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.effect import Deliver, RunCompaction, Start, Stop, WriteArtifact
from orcui.model.lifecycle import ENDINGS, Cycle, Why
from orcui.model.observed import Observed
from orcui.model.settings import AgentSpec

RESTART_LIMIT = 3
_EVENT_KINDS = {"crash": "restart", "strike": "replace"} | dict.fromkeys(
    ("reset", "refresh", "context", "folder", "limit", "stall"), "reset"
)


def enlist(world: World, name: str, spec: AgentSpec) -> Agent:
    observed = Observed(since=world.clock, since_time=world.time, tallied_at=world.clock)
    agent = Agent(world.next_id("a"), name, spec, observed=observed)
    world.state.agents[name] = agent
    return agent


def want_running(agent: Agent) -> None:
    """A start by hand, which also clears the restart limit."""
    agent.lifecycle.start_by_hand()
    agent.troubles.pop("failed", None)


def cycle_ref(agent: Agent) -> str:
    """Shared by the events from a request up to the start that it leads to."""
    return f"{agent.id}.{agent.generation + (agent.cycle is None or agent.cycle.step in ('artifact', 'stop'))}"


def is_unplanned(agent: Agent, why: Why) -> bool:
    """A context that fills before any turn has finished would otherwise be reset without end."""
    return why in ("crash", "strike", "folder") or (why == "context" and not agent.conversation.finished_turns)


def may_restart(world: World, agent: Agent, text: str) -> bool:
    """Fails the agent if it has reached the restart limit."""
    if agent.lifecycle.restarts(world.clock) < RESTART_LIMIT:
        return True
    fail(world, agent, f"{text}, after {RESTART_LIMIT} restarts")
    return False


def request(world: World, agent: Agent, why: Why, text: str, *, resume: bool = False, rule: str = "") -> None:
    if not world.may(agent, f"{'end' if why in ENDINGS else 'start' if why == 'start' else 'restart'} it: {text}"):
        return
    if is_unplanned(agent, why) and not may_restart(world, agent, text):
        return
    world.call_off(agent, Deliver, RunCompaction, WriteArtifact, Start, Stop)
    agent.compaction.call_off()
    agent.lifecycle.begin(Cycle(why, world.actor, text, "stop" if why == "start" else "artifact", world.clock, resume))
    task = world.state.task_of(agent)
    rule = rule or ("" if why == "start" else f"asked for by {'the human' if world.actor == HUMAN else world.actor}")
    world.log(_EVENT_KINDS.get(why, "lifecycle"), text, agent, task, ref=cycle_ref(agent), rule=rule)
    if why in ENDINGS:
        board.end_review(world, agent)


def fail(world: World, agent: Agent, text: str) -> None:
    """Give up on it. A process that still runs is left for the human to look at."""
    rule = f"it cannot start, or has had {RESTART_LIMIT} restarts in an hour or with no task done between them"
    world.log("failed", text, agent, ref=cycle_ref(agent), rule=rule)
    agent.lifecycle.settle("failed")
    agent.troubles["failed"] = text
    board.give_back(world, agent, f"{agent.name} failed")
