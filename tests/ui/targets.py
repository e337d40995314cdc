"""A canned project in which every action applies to something, and finding that thing."""

from orcui.model.event import Attention
from orcui.model.phase import Parked
from orcui.model.state import Snapshot
from orcui.model.task import Task
from orcui.ui.actions import ACTIONS, why_not
from orcui.ui.dialog_specs import Form
from orcui.ui.source import ActionTarget, DataSource
from tests.ui.canned import NOW, agent, shop, unconfigured


def with_everything():
    state = shop()
    state.meta.found, state.meta.over_budget = unconfigured().meta.found, "1M tokens are spent"
    state.agents["guest"] = agent(5, "guest", adopted=True)
    state.agents["spare"] = agent(6, "spare", want="stopped", process=None)
    asked = Parked(worker="spare", reason="question", waits_for="you", question="Which currency?")
    state.tasks["t7"] = Task("t7", "Show prices", phase=asked)
    remedy = ("task", "answer", "t7", "TEXT")
    state.attention["question:t7"] = Attention("question:t7", "question", asked.question, remedy, task="t7", time=NOW)
    for key, remedy in {"red": ("pr", "--repair", "t1"), "chatter": ("resume", "docs")}.items():
        state.attention[key] = Attention(key, key, "It needs you.", remedy, time=NOW)
    return state


def targets_for(action, source):
    state = source.state
    targets = [
        *(ActionTarget(source, name) for name in state.agents),
        *(ActionTarget(source, task_id=id) for id in state.tasks),
        *(ActionTarget(source, team_name=name) for name in state.teams),
        *(ActionTarget(source, found_pane=found.pane) for found in state.meta.found),
        *(ActionTarget(source, item.agent, item.task, item=item) for item in state.attention.values()),
    ]
    return [target for target in targets if not why_not(action, target)]


def source_with_everything():
    return DataSource("shop", None, Snapshot(with_everything(), NOW, running=True))


def every_form():
    """Each with its action's name."""
    source = source_with_everything()
    steps = (
        (name, action.first_step(target))
        for name, action in ACTIONS.items()
        if action.first_step
        for target in targets_for(action, source)
    )
    return list({(name, len(step.fields)): (name, step) for name, step in steps if isinstance(step, Form)}.values())
