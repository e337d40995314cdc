"""What each agent's time went to, as the stretches that a timeline draws."""

from collections.abc import Iterable

from msgspec import Struct

from orcui.client.hours import use_of
from orcui.model.event import Tally

_JOINED_WITHIN_S = 2  # the ledger measures spans on the supervised clock, and dates them by the wall's


class Stretch(Struct, frozen=True, array_like=True):
    start: float
    end: float
    use: str  # a `Use`, or `parked`


Lanes = dict[str, list[Stretch]]  # by agent, oldest first


def lanes_of(tallies: Iterable[Tally]) -> Lanes:
    lanes: Lanes = {}
    for tally in tallies:
        if tally.what.startswith("time:") and tally.agent not in ("orcui", "reviewer"):
            stretch = Stretch(tally.time - tally.amount, tally.time, _shown_as(tally.what))
            extend(lanes.setdefault(tally.agent, []), [stretch])
    return lanes


def extend(lane: list[Stretch], later: Iterable[Stretch]) -> None:
    for stretch in later:
        if lane and lane[-1].use == stretch.use and stretch.start - lane[-1].end <= _JOINED_WITHIN_S:
            lane[-1] = Stretch(lane[-1].start, stretch.end, stretch.use)
        else:
            lane.append(stretch)


def _shown_as(what: str) -> str:
    """A PM's tallies hold only its state."""
    return "parked" if what.endswith(":parked") else "idle" if what == "time:idle" else use_of(what)
