"""Messages and notes."""

from orcui.commands import notes
from orcui.commands.preconditions import given_text, running
from orcui.core import board, strike_marks, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.agent import Agent
from orcui.model.bounds import OPEN_MESSAGES_PER_AGENT
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.task import Task
from orcui.model.text import clip, gist

CHATTER_LIMIT = 8  # messages to one agent in the window, with no task given or finished between them
CHATTER_WINDOW_S = 600
KEPT_AMENDMENTS = 20
_AMENDMENT_CHARS = 6000


def send(world: World, given: command.Send) -> Reply:
    text, sender = given_text(given.text, "message"), world.caller
    if given.name == HUMAN:
        return notes.leave(world, text)
    agent = world.state.agent(given.name)
    if not sender and not agent.conversation.question:
        _point_to_answer(world, agent)
    return tell(world, agent, text)


def _point_to_answer(world: World, agent: Agent) -> None:
    """Once. A late answer would otherwise be taken for a word on whatever the worker is doing now."""
    for task in world.state.tasks.values():
        if task.parked and task.reason == "question" and task.assignee == agent.name and not task.parked.pointed:
            task_flow.apply(world, task, Move.NOTE, pointed=True)
            raise RefusedError(
                f"Not sent: {agent.name} has left {task.id}, which is parked with its question. "
                f"Answer that with `orcui task answer {task.id} TEXT`. If this is about something else, send it again."
            )


def tell(world: World, agent: Agent, text: str) -> Reply:
    sender = world.caller
    running(world, agent)
    if len(waiting := world.state.waiting_for(agent)) >= OPEN_MESSAGES_PER_AGENT:
        why = next((each.why for each in waiting if each.why), "it has not taken them up")
        raise RefusedError(f"{OPEN_MESSAGES_PER_AGENT} messages already wait for {agent.name}: {why}.")
    if sender:
        _throttle(world, sender, agent)
        if sender.is_pm and agent in world.state.workers(sender.spec.team):
            strike_marks.note_message(world, world.team(sender.spec.team), agent)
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
    notes.answered(world, agent.task or agent.name)
    agent.conversation.drop_question()
    agent.limits.forgive_retries()
    agent.conversation.ladder.dismissed = 0
    if agent.troubles.pop("ladder", None):
        agent.conversation.clear_ladder()
    agent.troubles.pop("denied", None)
    agent.troubles.pop("gave up", None)
    if (setback := world.state.setback_of(agent)) and setback.cause in ("gave up", "unclear", "silent", "blocked"):
        board.end_review(world, agent)  # of words that the human has now answered
    if task := world.state.task_of(agent):
        amend(task, clip(words, _AMENDMENT_CHARS))  # its worker has them whole
        board.mend(world, task)


def amend(task: Task, words: str) -> None:
    if words and task.amendments[-1:] != [words]:
        task.amendments = [*task.amendments[1 - KEPT_AMENDMENTS :], words]


def note(world: World, given: command.WriteNote) -> Reply:
    text, agent = given_text(given.text, "note"), world.caller
    task = world.state.task_of(agent) if agent else None
    if agent:
        agent.conversation.write_note(text, world.time)
    if task:
        task.noted = True
    world.log("note", gist(text), agent, task, reply=text)
    return Reply(True, "Noted.")
