"""Keeping a PM up to date, at no cost of a strike: tasks that were added, and workers that idle beside ready ones."""

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.team import Team
from orcui.rules import briefs, gate, strikes

MOST_REMINDERS = 6  # each after twice the wait of the last


def run(world: World) -> None:
    for team in world.state.teams.values():
        pm = world.state.pm(team.name)
        if pm is None or pm.process is None or pm.cycle:  # its brief will have the board
            team.untold, team.unassigned_at, team.reminders = [], None, 0
        elif not (gate.closed(world, pm) or world.state.meta.over_budget or pm.state == "limited"):
            _tell_added(world, team, pm)
            _remind(world, team, pm)


def _tell_added(world: World, team: Team, pm: Agent) -> None:
    """Those added while one message is on its way go together in the next."""
    if team.untold and not any(each.purpose == "news" and not each.task for each in world.state.waiting_for(pm)):
        tasks = (world.state.tasks.get(id) for id in team.untold)
        if added := [task for task in tasks if task and task.status == "pending" and not task.wanted]:
            text = world.text(pm, "told-added", added=briefs.listed(added), team_state=briefs.team_state(world, pm))
            world.say(pm, text, "news")
        team.untold = []


def _remind(world: World, team: Team, pm: Agent) -> None:
    """The strike clock runs only while the whole team is idle."""
    free = strikes.free(world, team) if team.standing == strikes.WORKING else []
    idle = [each.name for each in free if not each.task and not each.spec.standby]
    if idle and any(not task.wanted for task in world.state.ready_tasks(team.name)):
        queued = {task.assignee for task in world.state.tasks.values() if task.status == "assigned"}
        idle = [name for name in idle if name not in queued]
    else:
        idle = []
    if not idle:
        team.unassigned_at, team.reminders = None, 0
        return
    team.unassigned_at = world.clock if team.unassigned_at is None else team.unassigned_at
    waited = world.clock - team.unassigned_at
    due = team.reminders < MOST_REMINDERS and waited >= world.settings.strikes.deadlines.first * 2**team.reminders
    if due and gate.at_rest(world, pm):
        team.unassigned_at, team.reminders = world.clock, team.reminders + 1
        fields = {"idle": ", ".join(idle), "time": format_duration(waited), "team_state": briefs.team_state(world, pm)}
        ref = world.say(pm, world.text(pm, "reminder", **fields), "news")
        if not world.state.meta.dry_run:
            rule = f"reminder {team.reminders} of {MOST_REMINDERS}"
            world.log("reminder", f"ready tasks wait beside {', '.join(idle)}", pm, ref=ref, rule=rule)
