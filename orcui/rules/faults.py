"""Telling the human of a step of the tick that raised. It relies on no rule, since any of them may be that step."""

from msgspec.structs import replace

from orcui.core.world import World
from orcui.model.command import Reply
from orcui.model.event import Attention
from orcui.rules import notifications

_OWN = "step:"
PATIENCE_S = 5
# For each thing that a command may wait on, the rules without which it never ends.
_NEEDED = {
    "agent": ("lifecycle",),
    "down": ("lifecycle", "saving"),
    "task": ("verification", "landing", "accepted"),
    "compaction": ("compaction",),
    "message": ("delivery",),
    "pulls": ("pulls",),
}


def item(topic: str, text: str) -> Attention:
    remedy = "log" if topic.startswith(_OWN) else "reload" if topic == "roster" else "doctor"
    return Attention(f"fault:{topic}", "fault", text, (remedy,))


def report(world: World) -> None:
    state, faults = world.state, world.state.meta.faults
    for topic in [each for each in faults if each.startswith(_OWN) and each.removeprefix(_OWN) not in world.broken]:
        del faults[topic]
        state.attention.pop(f"fault:{topic}", None)
    for step, text in world.broken.items():
        if (topic := _OWN + step) not in faults:
            faults[topic] = text
            state.attention[f"fault:{topic}"] = replace(item(topic, text), time=world.time, announced=True)
            world.log("fault", text)
            notifications.send(world, "fault", [text])
    for wait in list(state.meta.waits) if world.broken else ():
        stuck = next((world.broken[rule] for rule in _NEEDED[wait.on] if rule in world.broken), "")
        if stuck and world.clock - wait.since >= PATIENCE_S:
            world.settle(wait.on, wait.id, Reply(False, f"That is recorded, but cannot be finished now. {stuck}"))
        elif not stuck and "final_replies" in world.broken:
            world.settle(wait.on, wait.id, Reply(True, "That is under way. Follow it with `orcui status`."))
