"""Keeping the phone in step with attention: what is new is sent, and what is settled is withdrawn.

One request is under way at a time, so they arrive in order. What could not be sent stays due, and is tried again.
"""

import math
from collections import defaultdict

from orcui.core import bulletins
from orcui.core.world import World
from orcui.model.effect import Failed, Publish, Published, Withdraw
from orcui.model.event import Attention
from orcui.model.job import Job
from orcui.model.state import Bulletin, Phone
from orcui.rules import phone_text
from orcui.rules.notifications import GATHER_S

FIRST_RETRY_S, LAST_RETRY_S = 2, 60
FAILURES_TOLD = 3


def run(world: World) -> None:
    meta, url = world.state.meta, world.settings.phone.url
    if (meta.phone and meta.phone.url) != url:
        meta.phone = Phone(url) if url else None
        meta.faults.pop(bulletins.OWN_FAULT, None)
    if not (phone := meta.phone):
        return
    items = bulletins.standing(world.state)
    _drop_settled(phone, items)
    if ended := [event.text for event in world.events if event.kind == "finished"]:
        bulletins.tell(world, phone, "summary", "\n".join(ended))
    busy = [job.effect.bulletin for job in world.state.jobs.values() if isinstance(job.effect, Publish | Withdraw)]
    for id in phone.bulletins.keys() & busy if world.waking else ():  # a new engine repeats it
        phone.bulletins[id].tries += 1
    if world.automatic and not busy and (world.clock >= phone.retry_at or world.waking):
        _gather(world, phone, items)
        _send_next(world, phone, items)


def _drop_settled(phone: Phone, items: dict[str, Attention]) -> None:
    for id, bulletin in list(phone.bulletins.items()):
        if (left := [mark for mark in bulletin.marks if mark in items]) != bulletin.marks:
            bulletin.marks, bulletin.due = left, True
            if not (left or bulletin.tries):
                del phone.bulletins[id]


def _gather(world: World, phone: Phone, items: dict[str, Attention]) -> None:
    """Items of one kind share a bulletin, unless each needs an answer of its own."""
    known = {mark for bulletin in phone.bulletins.values() for mark in bulletin.marks}
    new = {mark: item for mark, item in items.items() if mark not in known and item.announced}
    groups: dict[str, dict[str, Attention]] = defaultdict(dict)
    for mark, item in new.items():
        alone = item.kind == "question" or (item.kind == "dialog" and world.settings.phone.dialogs)
        groups[mark if alone else item.kind][mark] = item
    for group in groups.values():
        first = min(group.values(), key=lambda item: item.time)
        if first.kind == "question" or abs(world.time - first.time) >= GATHER_S:
            buttons = dict(enumerate(phone_text.buttons(world, group), 1))
            bulletins.add(world, phone, Bulletin(first.kind, world.time, list(group), buttons=buttons))


def _send_next(world: World, phone: Phone, items: dict[str, Attention]) -> None:
    """The least tried goes first, so that one which the server refuses holds up no other."""
    if due := [id for id, bulletin in phone.bulletins.items() if bulletin.due]:
        id = min(due, key=lambda id: phone.bulletins[id].tries)
        bulletin = phone.bulletins[id]
        bulletin.due, bulletin.tries = False, bulletin.tries + 1
        stands = bulletin.marks or bulletin.text
        world.start(phone_text.written(world, id, bulletin, items) if stands else Withdraw(world.state.meta.key, id))


def sent(world: World, job: Job, result: Published | Failed) -> None:
    assert isinstance(job.effect, Publish | Withdraw)
    meta, id = world.state.meta, job.effect.bulletin
    if not (phone := meta.phone) or not (bulletin := phone.bulletins.get(id)):
        return
    if isinstance(result, Failed):
        bulletin.due = True
        phone.retry_at = world.clock + min(FIRST_RETRY_S * 2 ** min(phone.failures, 10), LAST_RETRY_S)
        phone.failures += 1
        if phone.failures >= FAILURES_TOLD:
            meta.faults[bulletins.OWN_FAULT] = f"Nothing reaches the phone, and orcui keeps trying. {result.text}"
        return
    # An earlier try may have arrived unbeknown, and been answered.
    began = result.time - (math.ceil(max(0, world.time - bulletin.time)) if bulletin.tries > 1 else 0)
    phone.failures, phone.heard = 0, phone.heard or began
    meta.faults.pop(bulletins.OWN_FAULT, None)
    if isinstance(job.effect, Publish) and not bulletin.sent:
        bulletin.sent, bulletin.answerable = began, result.answerable
        world.log("notify", f"sent to the phone: {job.effect.title}", sent=job.effect.body)
    if isinstance(job.effect, Withdraw) and bulletin.kind == "question":
        phone.narrowed = result.time
    if isinstance(job.effect, Withdraw) or bulletin.text:
        del phone.bulletins[id]
