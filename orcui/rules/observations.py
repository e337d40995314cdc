"""Taking in what was observed of an agent."""

from msgspec.structs import replace

from orcui import replies
from orcui.commands import messages
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.bounds import REPLY_CHARS
from orcui.model.effect import Deliver, RunCompaction
from orcui.model.message import message_ids
from orcui.model.observation import FAILING, Compacted, Edited, Heard, Observation, Spent, Turn
from orcui.model.text import clip, gist
from orcui.rules import compaction, delivery, spending

_MOST_OUTSIDE = 50


def observe(world: World, agent: Agent, seen: Observation) -> None:
    if seen.generation != agent.generation:
        return
    if seen.doubtful:
        world.in_doubt.add(agent.name)
    observed = agent.observed
    before, cost, was_own = observed.seen, observed.session.cost_usd, observed.own_draft
    typing = bool(seen.reading.draft) and world.working_on(agent, Deliver, RunCompaction)
    observed.take(seen, world.clock, world.time, typing=typing)
    spending.cost(world, agent, cost)

    for entry in seen.entries:
        if isinstance(entry, Heard):
            _heard(world, agent, entry)
        elif isinstance(entry, Turn):
            _ended(world, agent, entry)
        elif isinstance(entry, Spent):
            spending.tokens(world, agent, entry)
        elif isinstance(entry, Compacted):
            compaction.done(world, agent)
        elif isinstance(entry, Edited):
            agent.edited_outside = [*dict.fromkeys((*agent.edited_outside, *entry.files))][:_MOST_OUTSIDE]

    if agent.has_draft and (was_own or seen.reading.draft != before.draft):
        _human_typed(world, agent, world.time)
    if seen.reading.state != before.state and seen.reading.state in FAILING:
        text = gist(seen.reading.notice or seen.reading.why)
        world.log(seen.reading.state, text, agent, world.state.task_of(agent), rule=seen.reading.why)


def _heard(world: World, agent: Agent, heard: Heard) -> None:
    agent.conversation.hear()
    agent.troubles.pop("gave up", None)
    if ids := message_ids(heard.text):
        for id in ids:
            if (message := world.state.messages.get(id)) and message.to == agent.name:
                delivery.arrived(world, agent, message)
    elif not world.traits(agent).posts and not _is_launch_prompt(agent, heard.text):
        _human_typed(world, agent, heard.time)
        agent.conversation.hear("talk")
        messages.hear_human(world, agent, heard.text)


def _is_launch_prompt(agent: Agent, text: str) -> bool:
    return not agent.conversation.finished_turns and text.strip() in (*agent.spec.args, *(agent.spec.command or ()))


def _ended(world: World, agent: Agent, turn: Turn) -> None:
    if agent.compaction.sent_at is not None:
        return  # the end of a compaction is no stop
    if turn.end == "interrupted" and not (agent.conversation.interrupting or agent.cycle or world.traits(agent).posts):
        _human_typed(world, agent, turn.time)
    earlier = tuple(clip(each, REPLY_CHARS) for each in turn.earlier if replies.reports(each))
    turn = replace(turn, reply=clip(turn.reply, REPLY_CHARS), earlier=earlier)
    if turn.end == "finished":
        agent.limits.forgive_retries()
        agent.limits.lift_bar()
        agent.troubles.pop("limit", None)
        agent.compaction.count_turn()
    agent.conversation.end_turn(turn, excused=world.state.human_present(agent, turn.time))


def _human_typed(world: World, agent: Agent, time: float) -> None:
    if not world.state.human_present(agent, time):
        with world.acting(HUMAN):
            world.log("human", "the human is typing in its pane, so rules leave it alone", agent)
    agent.observed.human_typed(time)
