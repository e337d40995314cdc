"""An attention item's remedy, which is a command line, as the action that does the same."""

from itertools import pairwise

from orcui.model import command as to
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.ui import agent_actions, pull_actions, roster_actions, task_actions
from orcui.ui.dialog_specs import Choose, Step
from orcui.ui.source import ActionTarget, DataSource

_ON_AGENT = {
    "answer": agent_actions.answer,
    "attach": agent_actions.attach,
    "send": agent_actions.send,
    "reset": agent_actions.reset,
    "kill": agent_actions.kill,
}
_ON_TASK = {
    "answer": task_actions.answer,
    "unblock": task_actions.unblock,
    "accept": task_actions.accept,
    "assign": task_actions.assign,
}
_ON_TEAM = {
    "add": task_actions.add,
    "reload": agent_actions.reload,
    "doctor": agent_actions.doctor,
}


def verb_of(item: Attention) -> str:
    if item.program != "orcui":
        return "command"
    return next((word for word in item.remedy if word != "task"), "")


def _values(item: Attention, option: str) -> tuple[str, ...]:
    return tuple(value for word, value in pairwise(item.remedy) if word == option)


def _spawn(source: DataSource, item: Attention) -> Step:
    name, role, task = item.remedy[1], "".join(_values(item, "--role")), "".join(_values(item, "--task"))
    if name in source.state.agents:
        return to.Spawn(name, task=task or None)
    return roster_actions.spawn(ActionTarget(source, team_name=item.team), role, task)


def _resume(source: DataSource, item: Attention) -> Step:
    """`orcui resume` lifts every hold, and this only the item's."""
    if item.remedy[1:]:
        return to.Resume(item.remedy[1])
    return agent_actions.go_over_budget(ActionTarget(source)) if item.kind == "budget" else to.Unpause(team=item.team)


def remedy(target: ActionTarget) -> Step:
    item = target.item
    if item is None:
        raise RefusedError("Select an item under “Needs you” first.")
    verb, source = verb_of(item), target.source
    if verb == "resume":
        return _resume(source, item)
    if verb == "edit":
        task, after = item.remedy[2], _values(item, "--after")
        waits = f"only for {', '.join(after)}" if after else "for nothing"
        return agent_actions.confirm(f"Let {task} wait {waits}", item.text, to.EditTask(task, after=after))
    if verb == "pr":
        return pull_actions.remedy(item)
    if verb == "spawn":
        return _spawn(source, item)
    if verb in _ON_AGENT and item.agent and item.remedy[0] != "task":
        return _ON_AGENT[verb](ActionTarget(source, item.agent))
    if verb in _ON_TASK and item.task:
        return _ON_TASK[verb](ActionTarget(source, task_id=item.task))
    if verb in _ON_TEAM:
        return _ON_TEAM[verb](ActionTarget(source, team_name=item.team))
    text = (
        f"{item.text}\n\nThe room does not run this. Run it in a shell in {source.state.meta.root}:\n\n{item.command}"
    )
    return Choose("Run it yourself", text, [])
