"""Taking in what was observed of an agent."""

from msgspec.structs import replace

from orcui.commands import messages
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.bounds import REPLY_CHARS
from orcui.model.effect import Deliver, RunCompaction
from orcui.model.message import message_ids
from orcui.model.observation import Compacted, Heard, Observation, Spent, Turn
from orcui.model.text import clip, gist
from orcui.rules import compaction, delivery, spending

KEPT_TURNS = 50
_NOTABLE = ("limited", "error")


def observe(world: World, agent: Agent, seen: Observation) -> None:
    if seen.generation != agent.generation:
        return
    if seen.doubtful:
        world.in_doubt.add(agent.name)
    before, session, was_own = agent.seen, agent.session, agent.own_draft
    typing = bool(seen.reading.draft) and world.working_on(agent, Deliver, RunCompaction)  # and perhaps not yet whole
    agent.pane, agent.process, agent.cursor = seen.pane, seen.process, seen.cursor or agent.cursor
    agent.seen, agent.own_draft, agent.clean_exit = seen.reading, seen.own_draft or typing, seen.clean_exit
    share = session.context_percent if seen.session.conversation == session.conversation else None
    agent.session = seen.session if seen.session.context_percent else replace(seen.session, context_percent=share)
    spending.cost(world, agent, session.cost_usd)

    for entry in seen.entries:
        if isinstance(entry, Heard):
            _heard(world, agent, entry)
        elif isinstance(entry, Turn):
            _ended(world, agent, entry)
        elif isinstance(entry, Spent):
            spending.tokens(world, agent, entry)
        elif isinstance(entry, Compacted):
            compaction.done(world, agent)

    if seen.reading.draft and not agent.own_draft and (was_own or seen.reading.draft != before.draft):
        _human_typed(world, agent, world.time)
    if seen.entries or seen.output_mark != agent.output_mark or seen.reading.state != before.state:
        agent.output_mark, agent.active_at = seen.output_mark, world.clock
    if seen.reading.state != before.state:
        agent.since, agent.since_time = world.clock, world.time
        if seen.reading.state in _NOTABLE:
            text = gist(seen.reading.notice or seen.reading.why)
            world.log(seen.reading.state, text, agent, world.state.task_of(agent), rule=seen.reading.why)


def _heard(world: World, agent: Agent, heard: Heard) -> None:
    agent.silent = agent.awaits_background = False
    if ids := message_ids(heard.text):
        for id in ids:
            if (message := world.state.messages.get(id)) and message.to == agent.name:
                delivery.arrived(world, agent, message)
    elif not world.traits(agent).posts and not _is_launch_prompt(agent, heard.text):
        _human_typed(world, agent, heard.time)
        agent.heard = "talk"
        messages.hear_human(world, agent, heard.text)


def _is_launch_prompt(agent: Agent, text: str) -> bool:
    return not agent.turns_since_start and text.strip() in (*agent.spec.args, *(agent.spec.command or ()))


def _ended(world: World, agent: Agent, turn: Turn) -> None:
    if agent.compact_sent_at is not None:
        return  # the end of a compaction is no stop
    if turn.end == "interrupted" and not (agent.interrupting or agent.cycle or world.traits(agent).posts):
        _human_typed(world, agent, turn.time)
    turn = replace(turn, reply=clip(turn.reply, REPLY_CHARS))
    if turn.end == "finished":
        agent.last_reply, agent.retries = turn.reply or agent.last_reply, 0
        agent.turns_since_start += 1
        agent.turns_since_compaction += 1
    agent.turns = [*(each for each in agent.turns[1 - KEPT_TURNS :] if each.id != turn.id), turn]
    if world.state.human_present(agent, turn.time):
        agent.excused = [*agent.excused[1 - KEPT_TURNS :], turn.id]


def _human_typed(world: World, agent: Agent, time: float) -> None:
    if not world.state.human_present(agent, time):
        with world.acting(HUMAN):
            world.log("human", "the human is typing in its pane, so rules leave it alone", agent)
    agent.human_time = max(time, agent.human_time or 0)
