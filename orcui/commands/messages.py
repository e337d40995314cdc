"""Messages and notes."""

from orcui.commands.preconditions import given_text, running
from orcui.core import board
from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.bounds import OPEN_MESSAGES_PER_AGENT
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.text import clip, gist

CHATTER_LIMIT = 8  # messages to one agent in the window, with no task given or finished between them
CHATTER_WINDOW_S = 600
KEPT_AMENDMENTS = 20


def send(world: World, given: command.Send) -> Reply:
    text, sender = given_text(given.text, "message"), world.caller
    if given.name == HUMAN:
        if sender:
            sender.conversation.ask(HUMAN, text, world.clock)
        world.log("letter", gist(text), sender, sent=text)
        return Reply(True, "delivered: it is in the human's inbox.", {"status": "delivered"})
    agent = running(world, world.state.agent(given.name))
    if len(waiting := world.state.waiting_for(agent)) >= OPEN_MESSAGES_PER_AGENT:
        why = next((each.why for each in waiting if each.why), "it has not taken them up")
        raise RefusedError(f"{OPEN_MESSAGES_PER_AGENT} messages already wait for {agent.name}: {why}.")
    if sender:
        _throttle(world, sender, agent)
        if "?" in text and not sender.is_pm:
            sender.conversation.ask(agent.name, text, world.clock)
        if agent.conversation.question and agent.conversation.question.to == sender.name:
            agent.conversation.drop_question()
        text = world.text(agent, "from-agent", sender=sender.name, text=text)
    else:
        hear_human(world, agent, text)
    id = world.say(agent, text, "talk")
    return world.pending(f"held: {id} is on its way to {agent.name}.", "message", id, id=id, status="held")


def forget_old(world: World, agent: Agent) -> None:
    """Chatter that is over, and a question that a teammate has left unanswered."""
    asked = agent.conversation.question
    if asked and asked.to != HUMAN and world.clock - asked.clock >= world.settings.timing.silence:
        agent.conversation.drop_question()
    if agent.conversation.chatter:
        agent.conversation.forget_chatter(world.clock - CHATTER_WINDOW_S)
    if not agent.conversation.chatter:
        agent.troubles.pop("chatter", None)


def _throttle(world: World, sender: Agent, to: Agent) -> None:
    if sum(name == to.name for name, _ in sender.conversation.chatter) >= CHATTER_LIMIT:
        sender.troubles["chatter"] = f"keeps messaging {to.name} with no task moving, and is being throttled"
        raise RefusedError(
            f"Not sent: that is over {CHATTER_LIMIT} messages to {to.name} in a row. Do not acknowledge; work."
        )
    sender.troubles.pop("chatter", None)
    sender.conversation.chat(to.name, world.clock)


def hear_human(world: World, agent: Agent, words: str) -> None:
    """The human's words to an agent answer its question, amend its task, and settle what it was stuck on."""
    agent.conversation.drop_question()
    agent.limits.forgive_retries()
    agent.conversation.ladder.dismissed = 0
    if agent.troubles.pop("ladder", None):
        agent.conversation.clear_ladder()
    agent.troubles.pop("denied", None)
    if (setback := world.state.setback_of(agent)) and setback.cause in ("gave up", "unclear", "silent", "blocked"):
        board.end_review(world, agent)  # of words that the human has now answered
    if task := world.state.task_of(agent):
        if task.amendments[-1:] != [words := clip(words, 4000)]:
            task.amendments = [*task.amendments[1 - KEPT_AMENDMENTS :], words]
        board.mend(world, task)


def note(world: World, given: command.WriteNote) -> Reply:
    text, agent = given_text(given.text, "note"), world.caller
    task = world.state.task_of(agent) if agent else None
    if agent:
        agent.conversation.write_note(text, world.time)
    if task:
        task.noted = True
    world.log("note", gist(text), agent, task, reply=text)
    return Reply(True, "Noted.")
