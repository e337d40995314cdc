"""An attention item's remedy, which is a command line, as the action that does the same."""

from orcui.model import command as to
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.ui import orders, task_orders
from orcui.ui.source import Target
from orcui.ui.steps import Step

_ON_AGENT = {
    "answer": orders.answer,
    "attach": orders.attach,
    "send": orders.send,
    "reset": orders.reset,
    "spawn": orders.start,
    "kill": orders.kill,
}
_ON_TASK = {
    "unblock": task_orders.unblock,
    "accept": task_orders.accept,
    "edit": task_orders.edit,
    "assign": task_orders.assign,
}
_ON_TEAM = {"add": task_orders.add, "spawn": orders.spawn, "reload": orders.reload, "doctor": orders.doctor}


def verb_of(item: Attention) -> str:
    return next((word for word in item.remedy if word != "task"), "")


def remedy(target: Target) -> Step:
    item = target.item
    if item is None:
        raise RefusedError("Select an item under “Needs you” first.")
    verb, source = verb_of(item), target.source
    if verb == "resume":
        command = to.Resume(*item.remedy[1:2])
        spends = command.name is None and source.state.meta.over_budget
        return orders.confirm("Go over the budget", spends, command) if spends else command
    if item.task and "--no-after" in item.remedy:
        return orders.confirm(f"Let {item.task} wait for nothing", item.text, to.EditTask(item.task, after=()))
    if verb in _ON_AGENT and item.agent:
        return _ON_AGENT[verb](Target(source, item.agent))
    if verb in _ON_TASK and item.task:
        return _ON_TASK[verb](Target(source, task_id=item.task))
    if verb in _ON_TEAM:
        return _ON_TEAM[verb](Target(source, team_name=item.team))
    raise RefusedError(f"Run this in a shell: {item.command}")
