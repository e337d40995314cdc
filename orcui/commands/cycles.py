"""Asking for an agent to be started, restarted or ended. rules/lifecycle.py does the rest."""

from orcui.commands import board
from orcui.commands.world import HUMAN, World
from orcui.model.agent import ENDINGS, Agent, Cycle, Why
from orcui.model.effect import Deliver, Review, RunCompaction, WriteArtifact
from orcui.model.settings import AgentSpec

RESTART_LIMIT = 3
RESTART_WINDOW_S = 3600
_EVENT_KINDS = {"crash": "restart", "strike": "replace", "reset": "reset", "refresh": "reset", "context": "reset"}


def enlist(world: World, name: str, spec: AgentSpec) -> Agent:
    agent = Agent(world.next_id("a"), name, spec, want="stopped", since=world.clock, since_time=world.time)
    agent.tallied_at = world.clock
    world.state.agents[name] = agent
    return agent


def want_running(agent: Agent) -> None:
    """A start by hand, which also clears the restart limit."""
    agent.want, agent.stays_down = "running", False
    agent.restarts_at, agent.restarts_since_done = [], 0


def cycle_ref(agent: Agent) -> str:
    """Shared by the events from a request up to the start that it leads to."""
    return f"{agent.id}.{agent.generation + (agent.cycle is None or agent.cycle.step in ('artifact', 'stop'))}"


def request(world: World, agent: Agent, why: Why, text: str, *, resume: bool = False, rule: str = "") -> None:
    if not world.may(agent, f"{'end' if why in ENDINGS else 'start' if why == 'start' else 'restart'} it: {text}"):
        return
    if why in ("crash", "strike"):
        agent.restarts_at = [at for at in agent.restarts_at if world.clock - at < RESTART_WINDOW_S]
        if max(len(agent.restarts_at), agent.restarts_since_done) >= RESTART_LIMIT:
            fail(world, agent, f"{text}, after {RESTART_LIMIT} restarts")
            return
        agent.restarts_at.append(world.clock)
        agent.restarts_since_done += 1
    world.call_off(agent, Deliver, RunCompaction, WriteArtifact)
    agent.compacting_at = agent.compact_for = None
    agent.cycle = Cycle(why, world.actor, text, "stop" if why == "start" else "artifact", world.clock, resume)
    task = world.state.task_of(agent)
    rule = rule or ("" if why == "start" else f"asked for by {'the human' if world.actor == HUMAN else world.actor}")
    world.log(_EVENT_KINDS.get(why, "lifecycle"), text, agent, task, ref=cycle_ref(agent), rule=rule)
    if why in ENDINGS:
        agent.want = "stopped"
        world.call_off(agent, Review)
        agent.setback = None


def fail(world: World, agent: Agent, text: str) -> None:
    """Give up on it. A process that still runs is left for the human to look at."""
    agent.want, agent.cycle = "failed", None
    agent.troubles["failed"] = text
    world.log("failed", text, agent, rule=f"{RESTART_LIMIT} restarts in an hour, or with no task done between them")
    board.give_back(world, agent, f"{agent.name} failed")
