"""What a budget cannot count, because a CLI does not report it."""

from collections.abc import Iterator
from itertools import product

from orcui.adapters import adapter_for
from orcui.cli.doctor.finding import Diagnosis
from orcui.model.settings import Settings
from orcui.review.reviewer import choose


def uncounted(settings: Settings) -> Iterator[Diagnosis]:
    budget = settings.budget
    units = {"dollars": (budget.dollars, budget.task_dollars), "tokens": (budget.tokens, budget.task_tokens)}
    for unit, (for_period, for_task) in units.items():
        if not (for_period or for_task):
            continue
        spenders = {
            name: adapter_for(spec.kind).reports(spec)
            for name, spec in settings.agents.items()
            if for_period or spec.takes_tasks
        }
        for name, reported in (spenders | dict(_reviewers(settings))).items():
            if unit not in reported:
                text = f"{unit} are not reported, so they are unknown and the budget leaves them out."
                advice = "Set a budget of tokens too, or cap" if reported else "Cap"
                remedy = f"{advice} the spending with the model's vendor."
                yield Diagnosis("warning", "budget", text, remedy, (name,))


def _reviewers(settings: Settings) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each that may be asked, for advice or a verdict, first or second."""
    purposes = (False,) if settings.review.when == "never" else (False, True)
    for spec, verdict, again in product(settings.agents.values(), purposes, (False, True)):
        who = choose(settings, spec, {}, verdict=verdict, again=again)
        if who.command:
            yield f"the reviewer ({'review.command' if verdict else 'ladder.reviewer'})", ()
        elif reported := adapter_for(who.kind).reports(who.spec):  # a kind that reports nothing has no reviewer
            yield f"the reviewer ({who.kind})", reported
