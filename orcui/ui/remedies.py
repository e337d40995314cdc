"""An attention item's remedy, which is a command line, as the action that does the same."""

from orcui.model import command as to
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.ui import agent_actions, task_actions
from orcui.ui.dialog_specs import Step
from orcui.ui.source import ActionTarget

_ON_AGENT = {
    "answer": agent_actions.answer,
    "attach": agent_actions.attach,
    "send": agent_actions.send,
    "reset": agent_actions.reset,
    "spawn": agent_actions.start,
    "kill": agent_actions.kill,
}
_ON_TASK = {
    "unblock": task_actions.unblock,
    "accept": task_actions.accept,
    "edit": task_actions.edit,
    "assign": task_actions.assign,
}
_ON_TEAM = {
    "add": task_actions.add,
    "spawn": agent_actions.spawn,
    "reload": agent_actions.reload,
    "doctor": agent_actions.doctor,
}


def verb_of(item: Attention) -> str:
    return next((word for word in item.remedy if word != "task"), "")


def remedy(target: ActionTarget) -> Step:
    item = target.item
    if item is None:
        raise RefusedError("Select an item under “Needs you” first.")
    verb, source = verb_of(item), target.source
    if verb == "resume":
        command = to.Resume(*item.remedy[1:2])
        spends = command.name is None and source.state.meta.over_budget
        return agent_actions.confirm("Go over the budget", spends, command) if spends else command
    if item.task and "--no-after" in item.remedy:
        return agent_actions.confirm(f"Let {item.task} wait for nothing", item.text, to.EditTask(item.task, after=()))
    if verb in _ON_AGENT and item.agent:
        return _ON_AGENT[verb](ActionTarget(source, item.agent))
    if verb in _ON_TASK and item.task:
        return _ON_TASK[verb](ActionTarget(source, task_id=item.task))
    if verb in _ON_TEAM:
        return _ON_TEAM[verb](ActionTarget(source, team_name=item.team))
    raise RefusedError(f"Run this in a shell: {item.command}")
