"""The one gate that says whether a rule may act on an agent. A text is the reason why not, or empty."""

from orcui.core.world import World
from orcui.model.agent import Agent


def paused(world: World, agent: Agent) -> str:
    meta = world.state.meta
    if not world.automatic or meta.ending:
        return "nothing is supervising"
    if world.blind:
        return "tmux is not answering"
    if meta.paused or agent.paused or (agent.teamed and world.team(agent.spec.team).paused):
        return "paused"
    return ""


def may_act_for(world: World, team: str, action: str) -> bool:
    """On its work, where no agent is concerned."""
    meta = world.state.meta
    return not (meta.paused or meta.ending or world.team(team).paused) and world.may(None, action)


def held(world: World, agent: Agent) -> str:
    present = world.state.human_present(agent, world.time)
    return paused(world, agent) or ("the human is typing in its pane" if present else "")


def in_transit(agent: Agent) -> str:
    """Its state, if that is one in which its behaviour means nothing."""
    if agent.observed.folder_gone:
        return "without its folder"
    return agent.state if agent.want != "running" or agent.cycle or agent.compaction.began_at is not None else ""


def closed(world: World, agent: Agent) -> str:
    return in_transit(agent) or held(world, agent)


def at_rest(world: World, agent: Agent) -> bool:
    """Idle, with nothing typed, nothing left to judge and nothing on its way to it."""
    seen = agent.seen
    if (
        seen.state != "idle"
        or seen.draft
        or not seen.accepts_text
        or agent.conversation.turns
        or world.state.setback_of(agent)
    ):
        return False
    return not world.state.waiting_for(agent) and not world.working_on(agent)


def waited_out(world: World, agent: Agent) -> bool:
    """It has waited so long for the human that its team goes on without it."""
    patience = world.settings.timing.dialog
    if agent.seen.at_dialog:
        return world.clock - agent.observed.since >= patience
    held_up = agent.task is not None and agent.seen.state == "idle"
    return (
        held_up
        and agent.conversation.question is not None
        and world.clock - agent.conversation.question.clock >= patience
    )
