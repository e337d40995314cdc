"""Replies from the phone. Each becomes one of the human's commands, at most once, and only while its item stands."""

import re
from collections.abc import Callable

from orcui.core import bulletins
from orcui.core.world import HUMAN, World
from orcui.model import command
from orcui.model.command import Command, Reply
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.model.state import Phone, PhoneButton
from orcui.model.text import gist

PHONE = "phone"  # the actor in the log. To the rules it is the human.
CarryOut = Callable[[World, Command], Reply]


def press(carry_out: CarryOut, world: World, given: command.PhonePress) -> Reply:
    phone, items = _phone(world), bulletins.standing(world.state)
    bulletin = phone.bulletins.get(given.bulletin)
    button = bulletin.buttons.get(given.button) if bulletin else None
    if not (bulletin and button and (marks := items.keys() & ([button.mark] if button.mark else bulletin.marks))):
        raise RefusedError("That button has been used, or its item is settled.")
    bulletin.buttons = {number: each for number, each in bulletin.buttons.items() if each.mark != button.mark}
    item = items[min(marks)]
    reply = _on_behalf(world, f"pressed {button.label}", lambda: carry_out(world, _meant(world, button, item)), item)
    if reply.ok and button.does == "pause":  # any other is seen to work when its bulletin goes
        bulletins.tell(world, phone, "reply", reply.text)
    return reply


def _meant(world: World, button: PhoneButton, item: Attention) -> Command:
    match button.does:
        case "answer":
            return _answer(world, item, *button.words)
        case "choose":
            if not world.settings.phone.dialogs:
                raise RefusedError("phone.dialogs is off.")
            return command.Answer(item.agent or "", *button.words)
        case "unblock":
            return command.UnblockTask(item.task or "")
        case "pause":
            return command.Pause()


def answer(carry_out: CarryOut, world: World, given: command.PhoneText) -> Reply:
    phone = _phone(world)
    if given.time < phone.heard or given.id in phone.heard_ids:
        raise RefusedError("That text has been read before.")
    phone.heard_ids = [*(phone.heard_ids if given.time == phone.heard else ()), given.id]
    phone.heard = given.time

    def act() -> Reply:
        return carry_out(world, _answer(world, *_addressed(world, phone, given)))

    return _on_behalf(world, f"wrote: {gist(given.text)}", act)


def _addressed(world: World, phone: Phone, given: command.PhoneText) -> tuple[Attention, str]:
    """The question that a text answers, and the answer. It must have been on the phone when the text was written."""
    items = bulletins.standing(world.state)
    shown = [
        each
        for each in phone.bulletins.values()
        if each.kind == "question" and each.tries and each.answerable and given.time >= (each.sent or int(each.time))
    ]
    asked = {bulletins.asker(items[mark]): items[mark] for each in shown for mark in each.marks if mark in items}
    first, rest = [*re.split(r"[:,]\s*|\.?\s+", given.text.strip(), maxsplit=1), ""][:2]
    by_word = {name.casefold(): item for name, item in asked.items()}
    if item := by_word.get(first.casefold()):
        return item, rest
    if re.fullmatch(r"[tT]\d+", first) or first in world.state.agents:
        raise RefusedError(f"{first} has no open question." + (f" These have: {', '.join(asked)}." if asked else ""))
    if not asked:
        raise RefusedError("No question is open, and text from the phone is only ever an answer.")
    if len(shown) > 1 or given.time < phone.narrowed:
        raise RefusedError(f"Start it with the one that it answers: {', '.join(asked)}.")
    return next(iter(asked.values())), given.text


def _answer(world: World, question: Attention, text: str) -> Command:
    if question.remedy[:2] == ("task", "answer"):
        return command.AnswerTask(question.remedy[2], text)
    agent = world.state.agent(question.agent or "")
    if not (agent.conversation.question and agent.conversation.question.to == HUMAN):  # answered in this very tick
        raise RefusedError(f"{agent.name} has no open question.")
    return command.Send(agent.name, text)


def _on_behalf(world: World, what: str, act: Callable[[], Reply], item: Attention | None = None) -> Reply:
    """A refusal goes back to the phone, since nobody waits for the reply."""
    state, start = world.state, len(world.events)
    agent, task = (state.agents.get(item.agent or ""), state.tasks.get(item.task or "")) if item else (None, None)
    world.log("phone", what, agent, task)
    try:
        reply = act()
    except RefusedError as refusal:
        reply = Reply(False, str(refusal))
        world.log("refused", reply.text)
        bulletins.tell(world, _phone(world), "reply", f"Nothing was done. {reply.text}")
    for event in world.events[start:]:
        event.actor = PHONE if event.actor == HUMAN else event.actor
    return reply


def _phone(world: World) -> Phone:
    phone = world.state.meta.phone
    if not phone or phone.url != world.settings.phone.url:
        raise RefusedError("phone.url has changed.")
    return phone
