"""Bearing with a forge that is at its rate limit, takes no login, or cannot be reached.

Each asker, such as "issues", backs off by itself, so that one's success hides no failure of another.
Together they give one attention item, and hold up no local work.
"""

from msgspec.structs import replace

from orcui.core.world import World
from orcui.model.effect import Failed
from orcui.model.forge import ForgeTrouble

_TOPIC = "forge"
_LONGEST_S = 900
_LONGEST_LIMIT_S = 3600  # whatever the forge says, or this machine's clock makes of it
_LAPSE_S = 600  # a trouble that nobody has asked about again is over


def may_ask(world: World, asker: str) -> bool:
    troubles = world.state.meta.forge_troubles.items()
    return all(world.time >= each.retry_time for who, each in troubles if who == asker or each.cause == "limit")


def note(world: World, asker: str, result: object) -> bool:
    """Takes the result of each effect that asked the forge. True if it met a trouble, and is to be tried again."""
    troubles = world.state.meta.forge_troubles
    before = troubles.pop(asker, None)
    if not isinstance(result, Failed) or result.forge in (None, "refusal"):
        return False
    failures = before.failures + 1 if before else 1
    wait_s = min(world.settings.forge.poll * 2 ** min(failures - 1, 20), _LONGEST_S)
    if result.until:
        wait_s = max(min(result.until - world.time, _LONGEST_LIMIT_S), world.settings.forge.poll)
    troubles[asker] = ForgeTrouble(result.forge or "network", result.text, failures, world.time + wait_s)
    return True


def retry_now(world: World) -> None:
    """The human may have mended it. Only time mends a rate limit."""
    troubles, world.state.meta.issues.due_time = world.state.meta.forge_troubles, 0
    troubles |= {who: replace(each, retry_time=world.time) for who, each in troubles.items() if each.cause != "limit"}


def run(world: World) -> None:
    meta = world.state.meta
    if meta.forge_troubles:
        if world.waking:
            retry_now(world)
        lapsed = world.time - _LAPSE_S - world.settings.forge.poll
        meta.forge_troubles = {who: each for who, each in meta.forge_troubles.items() if each.retry_time > lapsed}
    # One lost request is not worth waking anyone for.
    if told := next((t for t in meta.forge_troubles.values() if t.cause != "network" or t.failures > 1), None):
        meta.faults[_TOPIC] = f"{told.text} Local work goes on, and orcui tries again by itself."
    else:
        meta.faults.pop(_TOPIC, None)
