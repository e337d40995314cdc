"""What a bulletin says, and which buttons it has."""

import re

from orcui.core import bulletins
from orcui.core.world import World
from orcui.model.effect import Publish
from orcui.model.event import Attention
from orcui.model.secrets import Secrets
from orcui.model.state import Bulletin, PhoneButton
from orcui.model.text import clip, first_of, gist, plain
from orcui.rules.notifications import MOST_LINES

MOST_BUTTONS = 3  # ntfy's limit
BODY_BYTES = 3000  # of its 4,096, which leaves room for a headline or a hint
DIALOG_BYTES = 2000
LABEL_CHARS = 30
_NUMBERED = re.compile(r"^[ \t*]*\(?(\d+)[.)]\**[ \t]+(\S.*)", re.MULTILINE)


def options(question: str) -> list[str]:
    """Its numbered lines, if they are one list of two or three."""
    found = _NUMBERED.findall(question)
    is_list = [number for number, _ in found] in (["1", "2"], ["1", "2", "3"])
    return [f"{number}. {text.strip()}" for number, text in found] if is_list else []


def buttons(world: World, group: dict[str, Attention]) -> list[PhoneButton]:
    own = [button for mark, item in group.items() for button in _buttons_of(world, mark, item)]
    return [*own, *[PhoneButton("Pause all", "pause")] * (not world.state.meta.paused)][:MOST_BUTTONS]


def _buttons_of(world: World, mark: str, item: Attention) -> list[PhoneButton]:
    if item.kind == "question":
        return [PhoneButton(option, "answer", mark, (option,)) for option in options(item.detail)]
    if item.kind in ("blocked", "task budget"):
        return [PhoneButton(f"Unblock {item.task}", "unblock", mark)]
    agent = world.state.agents.get(item.agent or "")
    if item.kind == "dialog" and agent and world.settings.phone.dialogs:
        question, labels = agent.seen.question, [choice.label for choice in agent.seen.choices]
        if question and len(_whole(world, item).encode()) <= DIALOG_BYTES:  # nobody should allow what they cannot read
            # The last is the one that refuses.
            chosen = labels if len(labels) <= MOST_BUTTONS else [*labels[: MOST_BUTTONS - 1], labels[-1]]
            return [PhoneButton(label, "choose", mark, (label, question)) for label in chosen]
    return []


def _whole(world: World, item: Attention) -> str:
    agent = world.state.agents.get(item.agent or "")
    if item.kind == "dialog" and agent and agent.seen.question and world.settings.phone.dialogs:
        return "\n".join([f"{agent.name} waits at a dialog:", agent.seen.question, *agent.seen.numbered_choices])
    return item.detail or item.text


def written(world: World, id: str, bulletin: Bulletin, items: dict[str, Attention]) -> Publish:
    state, own = world.state, [items[mark] for mark in bulletin.marks]
    mask = Secrets.of(state).mask_screen
    subject, hint = bulletin.kind if len(own) < 2 else f"{len(own)} × {bulletin.kind}", ""
    lines = [_whole(world, own[0])] if len(own) == 1 else [item.text for item in own] or [bulletin.text]
    if bulletin.kind == "summary":
        lines += [item.text for item in items.values() if item.kind == "question"]
    elif bulletin.kind == "question":
        asker, task = bulletins.asker(own[0]), state.tasks.get(own[0].task or "")
        subject = f"{asker} ({gist(mask(task.title), 60)}) asks" if task else f"{asker} asks"
        hint = f"To answer in words, write here: {asker} YOUR ANSWER"
    lines = first_of(lines, MOST_LINES)
    working = {number: each for number, each in bulletin.buttons.items() if each.mark in ("", *bulletin.marks)}
    return Publish(
        state.meta.key,
        id,
        plain(f"orcui: {gist(state.meta.project, 40)}: {subject}"),
        _fitted(mask(plain("\n".join(lines)))),
        {number: gist(mask(plain(button.label)), LABEL_CHARS) for number, button in working.items()},
        hint,
        quiet=bool(bulletin.sent),
        headline=bulletin.kind == "summary",
    )


def _fitted(text: str) -> str:
    while (size := len(text.encode())) > BODY_BYTES:
        text = clip(text, len(text) * BODY_BYTES // size)
    return text
