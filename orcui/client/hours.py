"""Every hour of every worker. docs/report.md says what each use means."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import get_args

from msgspec import Struct

from orcui.model.event import USE_OF_STATE, Tally, Use
from orcui.model.state import State

USES: tuple[str, ...] = get_args(Use)
WORDS = dict(zip(USES, USES, strict=True)) | {
    "waiting": "waiting for you",
    "idle": "nothing ready",
    "idle_with_work": "idle, work ready",
}
# Release 1 recorded the state alone, which does not say why an agent was idle.
_OF_STATE = {**USE_OF_STATE, "limited": "limited"}


class Hours(Struct, frozen=True):
    name: str
    seconds: dict[str, float]  # by use, each of them


@cache
def use_of(what: str) -> str:
    """Of a tally of time."""
    _, seen, *use = what.split(":")
    return use[0] if use and use[0] in USES else _OF_STATE.get(seen, "other")


def unrecorded(state: State, since: float) -> list[Tally]:
    """The spans that the engine has begun, and not yet written."""
    now, clock, meta = state.pulse.time, state.pulse.clock, state.meta

    def after(start: float) -> float:
        return min(clock - start, now - since)

    rows = [
        Tally(now, agent.name, seen.tallying, after(seen.tallied_at), agent.task, agent.generation)
        for agent in state.agents.values()
        if (seen := agent.observed).tallied_as != "stopped"
    ]
    rows.append(Tally(now, "orcui", "questions", meta.questions * after(meta.questions_at)))
    return [row for row in rows if row.amount > 0]


def account(state: State, by_agent: Mapping[str, Sequence[Tally]], period: float, asleep: float) -> list[Hours]:
    """Each worker's row has the same sum: what was not recorded of it was spent asleep or stopped."""
    rows = {}
    for name, tallies in sorted(by_agent.items()):
        spans = [tally for tally in tallies if tally.what.startswith("time:")]
        agent = state.agents.get(name)
        if (agent and agent.spec.takes_tasks) or any(span.what.count(":") > 1 for span in spans):
            rows[name] = seconds = dict.fromkeys(USES, 0.0)
            for span in spans:
                seconds[use_of(span.what)] += span.amount
    period = max([period, *(sum(seconds.values()) for seconds in rows.values())])
    for seconds in rows.values():
        rest = period - sum(seconds.values())
        seconds["asleep"] = min(asleep, rest)
        seconds["stopped"] = round(rest - seconds["asleep"], 3)
    return [Hours(name, seconds) for name, seconds in rows.items()]
