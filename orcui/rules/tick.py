"""One tick's decisions, in their fixed order."""

from collections.abc import Iterable, Mapping

from orcui.commands import execute
from orcui.core.world import World
from orcui.model.command import Request
from orcui.model.effect import Outcome
from orcui.model.observation import Observation
from orcui.rules import (
    attention,
    compaction,
    delivery,
    dispatch,
    final_replies,
    lifecycle,
    limits,
    notifications,
    observations,
    outcomes,
    progress,
    reaper,
    spending,
    strikes,
    turns,
    verification,
)

RULES = (
    spending.watch_budget,
    limits.run,
    turns.run,
    verification.run,
    progress.run,
    reaper.run,  # before dispatch, which would begin the next task
    compaction.run,
    dispatch.run,
    strikes.run,
    lifecycle.run,  # after all that may ask for a start or a stop
    delivery.run,
    spending.keep_time,
    final_replies.run,
    attention.run,
    notifications.run,
)


def decide(
    world: World, seen: Mapping[str, Observation], results: Iterable[Outcome], requests: Iterable[Request]
) -> None:
    """Facts come first, so that no command or rule acts on what is already out of date."""
    for name, observation in seen.items():
        observations.observe(world, world.state.agents[name], observation)
    for outcome in results:
        outcomes.take(world, outcome)
    for request in requests:
        execute(world, request)
    for rule in RULES:
        rule(world)
