"""What the phone's rule and its commands share: which item a bulletin means, and adding one."""

from orcui.core.world import World
from orcui.model.event import Attention
from orcui.model.state import Bulletin, Phone, State

OWN_FAULT = "phone"


def standing(state: State) -> dict[str, Attention]:
    """The items, by marks that a later item of the same key does not share. Parking does not change a question's."""
    return {
        f"{asker(item)} {item.detail or item.text}" if item.kind == "question" else f"{item.key} {item.time}": item
        for item in state.attention.values()
        if item.key != f"fault:{OWN_FAULT}"
    }


def asker(question: Attention) -> str:
    """The word that an answer to it starts with."""
    return question.task or question.agent or ""


def add(world: World, phone: Phone, bulletin: Bulletin) -> None:
    phone.bulletins[world.next_id("b")] = bulletin


def tell(world: World, phone: Phone, kind: str, text: str) -> None:
    """It takes the place of one of its kind that has not gone out, so that none pile up while the server is down."""
    phone.bulletins = {id: each for id, each in phone.bulletins.items() if each.kind != kind}
    add(world, phone, Bulletin(kind, world.time, text=text))
