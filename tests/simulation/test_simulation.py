"""Seeded nights. `python -m tests.simulation --seed N --trace` replays one that fails."""

import re
from collections import Counter

import pytest

from orcui.rules import assignment
from tests.simulation.faults import STORM
from tests.simulation.mutations import MUTATIONS
from tests.simulation.night import simulate
from tests.simulation.referee import Referee, Violation
from tests.simulation.waiting import COUNTED

NIGHTS_TO_CATCH = 40
SOLO_SEED, MANAGED_SEED = 2, 1  # a team with no PM, and one with

pytestmark = pytest.mark.usefixtures("inside")


@pytest.mark.parametrize("seed", range(3))
def test_every_invariant_holds_through_a_night(seed):
    assert simulate(seed)["prompts"]


@pytest.mark.slow
def test_every_invariant_holds_through_nights_that_meet_every_fault():
    counts = sum(map(simulate, range(3, 13)), Counter())
    for fault in ("long usage limit", "polite PM", "status PM", "stall"):
        counts += simulate(MANAGED_SEED, hours=2, stressed=(fault, "usage limit"), spared=("lazy PM",))
    met = (
        *("worker finishes", "worker lies", "worker gives up", "dawdling", "crash", "usage limit", "dialog"),
        *("human types", "human pauses", "tmux outage", "sleep", "full disk", "engine deaths"),
        *("PMs replaced", "event: done", "event: blocked", "event: reset", "event: compact"),
        *("long usage limit", "CLI resumes by itself", "stall", "long command", "polite PM", "status PM"),
        *("parked: question", "parked: limited", "event: failover", "event: interrupt"),
    )
    assert [name for name in met if not counts[name]] == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_every_invariant_holds_when_effects_are_cut_short(seed):
    stressed = ("engine doomed", "ill-timed fault", "swallowed Enter", "human sends")
    assert simulate(seed, hours=1, stressed=stressed)["engine deaths"]


def test_work_that_is_never_handed_out_counts_as_waiting(monkeypatch):
    def share():
        counts = simulate(SOLO_SEED, hours=1, spared=STORM)
        return counts[COUNTED] / counts["seconds with faults"]

    assert share() < 0.05
    monkeypatch.setattr(assignment, "hand_out", lambda *args: None)
    monkeypatch.setattr(Referee, "morning_is_over", lambda self: None)
    assert share() > 0.5


def test_a_seed_replays_the_same_night():
    first, second = [], []
    for lines in (first, second):
        simulate(1, hours=1, trace=lambda line, lines=lines: lines.append(re.sub(r"/\S*", "PATH", line)))
    assert first and first == second


@pytest.mark.slow
@pytest.mark.parametrize("name", MUTATIONS)
@pytest.mark.long
def test_a_broken_rule_is_caught(name, monkeypatch):
    mutate, invariant, stressed = MUTATIONS[name]
    mutate(monkeypatch)
    assert invariant in _violated(stressed)


def _violated(stressed):
    for seed in range(NIGHTS_TO_CATCH):
        try:
            simulate(seed, hours=2, stressed=stressed)
        except Violation as violation:
            yield violation.invariant
