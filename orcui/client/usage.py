"""What each agent spent, and whether a permanent worker earned its keep. docs/report.md has the method."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import median
from typing import Literal

from msgspec import Struct

from orcui.model.event import Tally
from orcui.model.observation import Tokens

LEAST_COLD, LEAST_WARM = 2, 3
BEGAN = "began"  # the row of a condensed ledger that is dated by the start of its first span
UNITS = {"tokens": "tokens", "cost": "dollars"}
_FRESH = ("tokens:input", "tokens:cache_write")


class Usage(Struct, frozen=True):
    name: str
    seconds: dict[str, float]  # by state
    tokens: Tokens
    cost_usd: float | None  # none if its CLI gives no cost
    unknown: tuple[str, ...] = ()  # "tokens" or "cost", where some or all of what it spent went unreported

    @property
    def busy(self) -> float:
        return self.seconds.get("busy", 0)

    @property
    def idle(self) -> float:
        return self.seconds.get("idle", 0)

    @property
    def limited(self) -> float:
        return self.seconds.get("limited", 0)

    @property
    def dollars(self) -> str:
        """In words. Empty if it did nothing that could cost."""
        if self.cost_usd is None:
            return "unknown" * ("cost" in self.unknown)
        return f"${self.cost_usd:,.2f}" + "+" * ("cost" in self.unknown)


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


def condense(tallies: Sequence[Tally], since: float) -> list[Tally]:
    """One row for each distinct purpose, which gives the same report. A span counts only from `since`."""
    if not tallies or tallies[0].what == BEGAN:
        return list(tallies)
    amounts: dict[Tally, float] = defaultdict(float)
    times: dict[Tally, float] = {}
    began = tallies[0].time
    for tally in (*tallies, *_unreported_reviews(tallies)):
        apart = tally.time if tally.what == "saved" else 0
        key = Tally(apart, tally.agent, tally.what, 0, tally.task, tally.generation, tally.upkeep)
        # A span is dated by its end, and tokens by their first use.
        span = tally.what.startswith("time:")
        amounts[key] += min(tally.amount, max(0, tally.time - since)) if span else tally.amount
        times[key] = (max if span else min)(times.get(key, tally.time), tally.time)
        began = min(began, tally.time - tally.amount * span)
    rows = (Tally(times[k], k.agent, k.what, amount, k.task, k.generation, k.upkeep) for k, amount in amounts.items())
    return [Tally(max(since, began), "orcui", BEGAN, 0), *sorted(rows, key=lambda row: row.time)]


def _unreported_reviews(tallies: Sequence[Tally]) -> Iterator[Tally]:
    """Reviewers of several kinds share one name, so each review is looked at by itself."""
    reviews: dict[tuple[float, str | None], set[str]] = defaultdict(set)
    for tally in tallies:
        if tally.agent == "reviewer":
            reviews[tally.time, tally.task].add(tally.what.partition(":")[0])
    for (time, _), told in reviews.items():
        if "time" in told:
            yield from (Tally(time, "reviewer", f"unknown:{unit}", 1) for unit in UNITS if unit not in told)


def usage(name: str, tallies: Sequence[Tally], unknown: tuple[str, ...] | None = None) -> Usage:
    sums: dict[str, float] = defaultdict(float)
    for tally in tallies:
        sums[":".join(tally.what.split(":")[:2])] += tally.amount
    seconds = {what.removeprefix("time:"): amount for what, amount in sums.items() if what.startswith("time:")}
    tokens = Tokens(*(round(sums.get(f"tokens:{field}", 0)) for field in Tokens.__struct_fields__))
    if unknown is None:
        # An agent whose screen cannot be read may have been at work.
        worked = seconds.get("busy") or seconds.get("unknown") or "cost" in sums
        priced = {tally.generation for tally in tallies if tally.what == "cost"}
        counted = {tally.generation for tally in tallies if tally.what.startswith("tokens:")}
        lacks = {"tokens": worked and not counted, "cost": (worked and not priced) or counted - priced}
        unknown = tuple(unit for unit in UNITS if lacks[unit] or f"unknown:{unit}" in sums)
    return Usage(name, seconds, tokens, sums.get("cost"), unknown)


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
        tally.generation for tally in tallies if tally.generation > oldest or tally.what.startswith("time:starting")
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
