"""What each agent spent, and whether a permanent worker earned its keep. docs/report.md has the method."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import median
from typing import Literal

from msgspec import Struct

from orcui.model.event import Tally
from orcui.model.observation import Tokens

LEAST_COLD, LEAST_WARM = 2, 3
_FRESH = ("tokens:input", "tokens:cache_write")


class Usage(Struct, frozen=True):
    name: str
    seconds: dict[str, float]  # by state
    tokens: Tokens
    cost_usd: float | None  # none if its CLI gives no cost

    @property
    def busy(self) -> float:
        return self.seconds.get("busy", 0)

    @property
    def idle(self) -> float:
        return self.seconds.get("idle", 0)

    @property
    def limited(self) -> float:
        return self.seconds.get("limited", 0)


class BreakEven(Struct, frozen=True):
    """Amounts are in fresh tokens: input and cache writes."""

    name: str
    verdict: Literal["keep", "demote", "too little data"]
    why: str
    cold_tasks: int
    warm_tasks: int
    upkeep: dict[str, int]  # by cause
    cold_start: int | None = None
    saved: int | None = None


def condense(tallies: Iterable[Tally], since: float) -> list[Tally]:
    """One row for each distinct purpose, which gives the same report. A span counts only from `since`."""
    amounts: dict[Tally, float] = defaultdict(float)
    times: dict[Tally, float] = {}
    for tally in tallies:
        key = Tally(0, tally.agent, tally.what, 0, tally.task, tally.generation, tally.upkeep)
        # A span is dated by its end, and tokens by their first use.
        span = tally.what.startswith("time:")
        amounts[key] += min(tally.amount, max(0, tally.time - since)) if span else tally.amount
        times[key] = (max if span else min)(times.get(key, tally.time), tally.time)
    rows = (Tally(times[k], k.agent, k.what, amount, k.task, k.generation, k.upkeep) for k, amount in amounts.items())
    return sorted(rows, key=lambda row: row.time)


def usage(name: str, tallies: Sequence[Tally]) -> Usage:
    sums: dict[str, float] = defaultdict(float)
    for tally in tallies:
        sums[tally.what] += tally.amount
    seconds = {what.removeprefix("time:"): amount for what, amount in sums.items() if what.startswith("time:")}
    tokens = Tokens(*(round(sums.get(f"tokens:{field}", 0)) for field in Tokens.__struct_fields__))
    return Usage(name, seconds, tokens, sums.get("cost"))


def break_even(name: str, tallies: Sequence[Tally], done: Collection[str]) -> BreakEven:
    """`tallies` are this worker's, oldest first."""
    upkeep: Counter[str] = Counter()
    spent: Counter[str] = Counter()
    began_in: dict[str, int] = {}
    first_task: dict[int, str] = {}
    for tally in tallies:
        if tally.what not in _FRESH:
            continue
        if tally.upkeep:
            upkeep[tally.upkeep] += round(tally.amount)
        elif tally.task:
            spent[tally.task] += round(tally.amount)
            began_in.setdefault(tally.task, tally.generation)
            first_task.setdefault(tally.generation, tally.task)

    # The oldest generation may have done tasks before the period, so the first one seen is not known to be cold.
    oldest = min((tally.generation for tally in tallies), default=0)
    seen_starting = {
        tally.generation for tally in tallies if tally.generation > oldest or tally.what == "time:starting"
    }
    finished = [task for task in spent if task in done]
    warm = [spent[task] for task in finished if first_task[began_in[task]] != task]
    cold = [spent[task] for task in finished if first_task[began_in[task]] == task and began_in[task] in seen_starting]

    counts = len(cold), len(warm), dict(upkeep)
    if len(cold) < LEAST_COLD or len(warm) < LEAST_WARM:
        why = f"{len(cold)} cold and {len(warm)} warm tasks were measured; it takes {LEAST_COLD} and {LEAST_WARM}."
        return BreakEven(name, "too little data", why, *counts)
    cold_start = max(0, round(median(cold) - median(warm)))
    saved = cold_start * len(warm)
    why = (
        f"{len(warm)} warm tasks saved {saved:,} tokens, at {cold_start:,} a cold start; upkeep was {upkeep.total():,}."
    )
    return BreakEven(name, "keep" if saved > upkeep.total() else "demote", why, *counts, cold_start, saved)
