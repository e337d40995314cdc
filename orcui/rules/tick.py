"""One tick's decisions, in their fixed order. The engine runs it again without any step that raises."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from orcui.commands import execute
from orcui.core import forge_trouble
from orcui.core.world import World
from orcui.model.command import Reply, Request
from orcui.model.effect import Failed, Outcome
from orcui.model.observation import Observation
from orcui.rules import (
    accepted,
    attention,
    compaction,
    delivery,
    dispatch,
    faults,
    final_replies,
    hours,
    issues,
    landing,
    lifecycle,
    limits,
    notices,
    notifications,
    observations,
    outcomes,
    parking,
    phone,
    progress,
    pull_repairs,
    pull_replies,
    pulls,
    reaper,
    reminders,
    roles,
    saving,
    spending,
    stalls,
    strikes,
    turns,
    verification,
)

RULES: dict[str, Callable[[World], None]] = {
    "budget": spending.watch_budget,
    "limits": limits.run,
    "turns": turns.run,
    "landing": landing.run,  # before checks begin, which would keep it waiting for a checkout
    "verification": verification.run,
    "notices": notices.run,
    "parking": parking.run,
    "stalls": stalls.run,  # after parking, whose interrupts it makes
    "progress": progress.run,
    "roles": roles.run,
    "reaper": reaper.run,  # before dispatch, which would begin the next task
    "compaction": compaction.run,
    "saving": saving.run,
    "accepted": accepted.run,
    "dispatch": dispatch.run,
    "strikes": strikes.run,
    "reminders": reminders.run,
    "lifecycle": lifecycle.run,  # after all that may ask for a start or a stop
    "delivery": delivery.run,
    "repairs": pull_repairs.run,
    "pulls": pulls.run,
    "issues": issues.run,
    "forge_trouble": forge_trouble.run,
    "ledger": hours.run,
    "final_replies": final_replies.run,
    "refused_pulls": pull_replies.run,  # after the replies that tell of them
    "attention": attention.run,
    "notifications": notifications.run,
    "phone": phone.run,
}
# A rule is held while one that it relies on is out. No PM is struck for a team that orcui itself holds still.
RELIES_ON = {
    "dispatch": ("budget", "limits", "progress", "parking", "stalls"),
    "strikes": ("budget", "limits", "progress", "parking", "stalls", "turns", "dispatch", "lifecycle", "delivery"),
}


class StepError(Exception):
    """Its cause is what the step raised."""

    def __init__(self, step: str) -> None:
        self.step = step


def decide(
    world: World, seen: Mapping[str, Observation], results: Iterable[Outcome], requests: Iterable[Request]
) -> None:
    for step, run in _steps(world, seen, results, requests):
        try:
            run()
        except Exception as error:
            raise StepError(step) from error
    faults.report(world)
    world.archived = world.state.pop_closed()


def _steps(
    world: World, seen: Mapping[str, Observation], results: Iterable[Outcome], requests: Iterable[Request]
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Facts come first, so that no command or rule acts on what is already out of date."""
    broken = world.broken
    for name, observation in seen.items():
        agent = world.state.agents[name]
        if (step := f"reading {name}") in broken:
            agent.observed.lose_sight("orcui failed to take in what it saw")
        else:
            yield step, partial(observations.observe, world, agent, observation)
    for outcome in results:
        if (step := f"the result of {outcome.job}") not in broken:
            yield step, partial(outcomes.take, world, outcome)
        elif (again := f"the failure of {outcome.job}") not in broken:
            yield again, partial(outcomes.take, world, Outcome(outcome.job, Failed(broken[step])))
        elif job := world.state.jobs.pop(outcome.job, None):
            world.answer(job, Reply(False, broken[step]))
    for request in requests:
        if (step := f"command {request.id}") in broken:
            world.replies[request.id] = Reply(False, broken[step])
        else:
            yield step, partial(execute, world, request)
    for name, rule in RULES.items():
        if not broken or not any(each in broken for each in (name, *RELIES_ON.get(name, ()))):
            yield name, partial(rule, world)
