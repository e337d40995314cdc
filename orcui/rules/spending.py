"""The ledger of tokens and cost, and the budget that is held against it."""

from msgspec import structs

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.effect import Advice
from orcui.model.event import Tally, Upkeep
from orcui.model.observation import Spent, Tokens


def _upkeep(agent: Agent) -> Upkeep:
    if agent.compaction.began_at is not None:
        return "compaction"
    if agent.task or agent.is_pm:
        return None
    return "reset" if agent.conversation.heard == "brief" else "idle"


def _pay(world: World, tally: Tally) -> None:
    world.tallies.append(tally)
    world.state.meta.budget_dollars += tally.amount
    if owner := world.state.tasks.get(tally.task or ""):
        owner.dollars += tally.amount


def count(world: World, name: str, used: Tokens, task: str | None, generation: int = 0, upkeep: Upkeep = None) -> None:
    world.state.meta.budget_spent += used.total
    if owner := world.state.tasks.get(task or ""):
        owner.tokens += used.total
    for field, amount in structs.asdict(used).items():
        if amount:
            world.tallies.append(Tally(world.time, name, f"tokens:{field}", amount, task, generation, upkeep))


def count_review(world: World, advice: Advice, task: str | None) -> None:
    count(world, "reviewer", advice.tokens, task)
    world.tallies.append(Tally(world.time, "reviewer", "time:busy", advice.seconds, task))
    if advice.cost_usd is not None:
        _pay(world, Tally(world.time, "reviewer", "cost", advice.cost_usd, task))


def tokens(world: World, agent: Agent, spent: Spent) -> None:
    count(world, agent.name, spent.tokens, agent.task, agent.generation, _upkeep(agent))
    if spent.context_percent is not None:
        agent.observed.fill_context(spent.context_percent)


def cost(world: World, agent: Agent, before: float | None) -> None:
    if (more := (agent.observed.session.cost_usd or 0) - (before or 0)) > 0:
        _pay(world, Tally(world.time, agent.name, "cost", more, agent.task, agent.generation, _upkeep(agent)))


def watch_budget(world: World) -> None:
    meta, budget = world.state.meta, world.settings.budget
    if world.time - meta.budget_since >= budget.per:
        meta.budget_since, meta.budget_spent, meta.budget_dollars, meta.budget_waived = world.time, 0, 0, False
    meta.over_budget = ""
    if meta.budget_waived:
        return
    if budget.tokens and meta.budget_spent >= budget.tokens:
        meta.over_budget = f"the budget of {budget.tokens:,} tokens in {format_duration(budget.per)} is spent"
    elif budget.dollars and meta.budget_dollars >= budget.dollars:
        meta.over_budget = f"the budget of ${budget.dollars:,.2f} in {format_duration(budget.per)} is spent"
    elif most := budget.weekly_percent:
        running = (agent for agent in world.state.agents.values() if agent.process)
        if any((agent.observed.session.weekly_percent or 0) >= most for agent in running):
            meta.over_budget = f"{most:g}% of the weekly allowance is used"
