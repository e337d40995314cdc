"""The actions on pull requests. Others will see what they do, so each asks first."""

from orcui.model import command as to
from orcui.model.event import Attention
from orcui.ui.agent_actions import confirm
from orcui.ui.dialog_specs import Choose, Step
from orcui.ui.source import ActionTarget


def push(target: ActionTarget) -> Step:
    team = target.require_team().name
    text = "The team's landed work is checked on the remote's branch, and pushed to a pull request."
    options: list[tuple[str, Step]] = [(f"Push {team}", to.PushPulls(team=team))]
    if target.task and target.task.status == "done":
        options.append((f"Push only {target.task.id}, to a pull request of its own", to.PushPulls((target.task.id,))))
    return Choose(f"Push {team}?", text, options)


def remedy(item: Attention) -> Step:
    match item.remedy[1:]:
        case ["--repair", task]:
            return confirm(f"Have {task} mended", f"{item.text}\n\nThat goes to a worker.", to.RepairPull(task))
        case [] | ["--team", _]:
            return confirm(f"Push {item.team}", item.text, to.PushPulls(team=item.team))
    return confirm(f"Push {', '.join(item.remedy[1:])}", item.text, to.PushPulls(item.remedy[1:]))
