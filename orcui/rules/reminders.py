"""Keeping a PM up to date, at no cost of a strike: tasks that were added, and workers that idle beside ready ones."""

from orcui.core.world import World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.team import TaskWait, Team
from orcui.rules import assignment, briefs, gate, strikes
from orcui.rules.assignment import Waiting

MOST_REMINDERS = 6  # each after twice the wait of the last


def run(world: World) -> None:
    for team in world.state.teams.values():
        pm = world.state.pm(team.name)
        if pm is None or (pm.cycle and pm.cycle.why == "strike"):  # a successor has its own chance
            team.waits = {}
        if pm is None or pm.process is None or pm.cycle:  # its brief will have the board
            team.untold = []
            continue
        waiting = _count_waits(world, team, pm)
        if not (gate.closed(world, pm) or world.state.meta.over_budget or pm.state == "limited"):
            _tell_added(world, team, pm)
            if waiting:
                _remind(world, team, pm, waiting)


def _tell_added(world: World, team: Team, pm: Agent) -> None:
    """Those added while one message is on its way go together in the next."""
    if team.untold and not any(each.purpose == "news" and not each.task for each in world.state.waiting_for(pm)):
        tasks = (world.state.tasks.get(id) for id in team.untold)
        if added := [task for task in tasks if task and task.status == "pending" and not task.wanted]:
            text = world.text(pm, "told-added", added=briefs.listed(added), team_state=briefs.team_state(world, pm))
            world.say(pm, text, "news")
        team.untold = []


def _count_waits(world: World, team: Team, pm: Agent) -> Waiting:
    """The tasks that wait beside a free worker now. Each keeps its count until a worker takes it."""
    tasks = [task for task in world.state.tasks.values() if task.team == team.name and assignment.is_pms(world, task)]
    team.waits = {task.id: team.waits[task.id] for task in tasks if task.id in team.waits}
    if not tasks or gate.paused(world, pm) or world.state.meta.over_budget:
        return []
    waiting = assignment.beside_idle(world, team.name, tasks)
    for task, _ in waiting:
        if task.id in team.waits:
            team.waits[task.id].seconds += world.elapsed
        else:
            team.waits[task.id] = TaskWait()
    return [(task, free) for task, free in waiting if free]


def _remind(world: World, team: Team, pm: Agent, waiting: Waiting) -> None:
    """While the whole team is idle, the strikes are its reminders. A PM in a long turn gets one too."""
    first, waits = world.settings.strikes.deadlines.first, [team.waits[task.id] for task, _ in waiting]
    if team.strikes.level:
        _set_deadlines(world, waits)
        team.reminded_at = world.clock
    if team.strikes.level or not team.standing or team.reminder in world.state.messages:
        return
    winding_down = pm.seen.notice and team.standing != strikes.WORKING
    if pm.seen.state not in ("idle", "busy") or pm.has_draft or winding_down:
        return
    is_news = any(wait.due is None and wait.seconds >= first for wait in waits)
    count = 0 if is_news else team.reminders
    longest = max(wait.seconds for wait in waits)
    if count >= MOST_REMINDERS or min(longest, world.clock - team.reminded_at) < first * 2**count:
        return
    _set_deadlines(world, waits)
    team.reminded_at, team.reminders = world.clock, count + 1
    idle = ", ".join(dict.fromkeys(worker.name for _, workers in waiting for worker in workers))
    queued = briefs.listed([task for task, _ in waiting if task.assignee])
    fields = {"idle": idle, "queued": queued, "time": format_duration(longest)}
    team.reminder = world.say(pm, world.text(pm, "reminder", team_state=briefs.team_state(world, pm), **fields), "news")
    if not world.state.meta.dry_run:
        rule = f"reminder {team.reminders} of {MOST_REMINDERS}"
        world.log("reminder", f"ready tasks wait beside {idle}", pm, ref=team.reminder, rule=rule)


def _set_deadlines(world: World, waits: list[TaskWait]) -> None:
    deadlines = world.settings.strikes.deadlines
    for wait in waits:
        if wait.due is None:
            wait.due = max(deadlines.replace, wait.seconds + deadlines.cooldown)
