"""The strike clock: a PM who leaves its team idle is warned twice, then replaced."""

from orcui import replies
from orcui.core import agent_flow
from orcui.core.strike_marks import clear, mark
from orcui.core.world import HUMAN, World
from orcui.model.agent import Agent
from orcui.model.durations import format_duration
from orcui.model.effect import Failed, FindActivity
from orcui.model.job import Job
from orcui.model.team import Team
from orcui.rules import briefs, gate

MINIMAL_REPLIES = 2
LAST_NOTICE_S = 10  # the longest that a replacement waits for its notice to arrive
WORKING, RESTING = "the team is working", "resting"


def run(world: World) -> None:
    for team in world.state.teams.values():
        pm = world.state.pm(team.name)
        was_running, team.standing = not team.standing, _standing(world, team, pm)
        if team.standing == RESTING:
            team.clear_strikes()
        elif team.standing == WORKING and (team.strikes.elapsed or team.strikes.level):
            clear(world, team, "a worker is at work")
        elif pm and not team.standing:
            team.strikes.elapsed += world.elapsed if was_running else 0
            _escalate(world, team, pm)


def _counted(world: World, team: Team) -> list[Agent]:
    workers = world.state.workers(team.name)
    return [each for each in workers if each.want == "running" and not each.paused and not gate.waited_out(world, each)]


def free(world: World, team: Team) -> list[Agent]:
    """One that has been told of a coming limit is winding down, and is not idle."""
    idle = (each for each in _counted(world, team) if each.state == "idle" and not each.seen.notice)
    return [each for each in idle if not world.state.human_present(each, world.time)]


def _standing(world: World, team: Team, pm: Agent | None) -> str:
    """Why the clock does not run, or nothing."""
    if pm is None:
        return "it has no PM"
    if not briefs.has_work(world, team.name):
        return RESTING
    workers = _counted(world, team)
    busy = (each for each in workers if each.seen.state == "busy" and each.name not in team.strikes.asked)
    if any(each.task for each in workers) or any(each.conversation.heard in ("talk", "") for each in busy):
        return WORKING
    if gate.in_transit(pm):
        return f"the PM is {pm.state}"
    return _team_excuse(world, team, workers) or _pm_excuse(world, pm)


def _team_excuse(world: World, team: Team, workers: list[Agent]) -> str:
    state, names = world.state, {each.name for each in workers}
    tasks = state.open_tasks(team.name)
    queued = any(
        task.status != "pending"
        and not task.needs_human
        and not task.parked
        and task.assignee in names
        and not state.unmet(task)
        for task in tasks
    )
    if queued or any(each.seen.state == "busy" for each in workers):
        return "a worker is busy"
    if not free(world, team):
        return "no worker is free"
    if state.meta.over_budget:
        return "the budget is spent"
    if any(task.status == "pending" and not task.wanted and not state.unmet(task) for task in tasks):
        return ""
    # One that orcui itself would hand out is still here only if no free worker can take it.
    if any(task.needs_human or task.parked or (task.wanted and not state.unmet(task)) for task in tasks):
        return "only blocked tasks remain"
    return "" if team.goal is not None else "there is nothing to hand out"


def _pm_excuse(world: World, pm: Agent) -> str:
    if why := gate.held(world, pm):
        return why
    if pm.seen.state not in ("idle", "busy") or pm.limits.barred:
        return f"the PM is {'limited' if pm.limits.barred else pm.seen.state}"
    if pm.has_draft:
        return "a draft is in the PM's input box"
    if pm.seen.notice:
        return "the PM is close to a usage limit"
    if _awaits_answer(world, pm):
        return "the PM waits for your answer"
    on_its_way = any(message.sender == pm.name for message in world.state.messages.values() if not message.why)
    unjudged = world.state.effects(FindActivity)
    return "a message from the PM is on its way" if on_its_way or unjudged else ""


def _awaits_answer(world: World, pm: Agent) -> bool:
    """No question holds the clock for long, or while there is a task to hand out."""
    asked, park = pm.conversation.question, world.settings.timing.park
    if asked is None or asked.to != HUMAN or (park and world.clock - asked.clock >= park):
        return False
    return all(task.wanted for task in world.state.ready_tasks(pm.spec.team))


def look_for_activity(world: World, worker: Agent) -> None:
    """At the end of a turn that the PM's message began."""
    strikes = world.team(worker.spec.team).strikes
    if (offset := strikes.asked.pop(worker.name, None)) is not None:
        world.start(FindActivity(world.state.target(worker), offset, worker.observed.files_mark), worker)


def activity_found(world: World, job: Job, found: bool | Failed) -> None:
    if worker := world.state.agents.get(job.agent or ""):
        team = world.team(worker.spec.team)
        if found is True:
            clear(world, team, f"its message set {worker.name} to work")
        else:
            team.strikes.chatted = True


def reprieve(world: World, pm: Agent) -> str:
    """Why a PM that was about to be replaced should not be after all."""
    team = world.team(pm.spec.team)
    if team.strikes.level < 3:
        return "its strikes were cleared"
    return _team_excuse(world, team, _counted(world, team)) or _pm_excuse(world, pm)


def hear(world: World, pm: Agent, reply: str, excused: bool) -> None:
    team = world.team(pm.spec.team)
    strikes = team.strikes
    if strikes.level >= 3 or not briefs.has_work(world, team.name) or team.standing == WORKING:
        return
    if replies.promises_delegation(reply):
        if not strikes.extension and (strikes.level or not team.standing):
            strikes.extension = world.settings.strikes.deadlines.first
            mark(world, team, "extended", ref := world.next_id("r"))
            text = f"words alone buy one extension, of {format_duration(strikes.extension)}"
            world.log("extended", text, pm, ref=ref, rule="it speaks of assigning or planning", reply=reply)
    elif replies.read_reply(reply).verdict == "minimal":
        strikes.minimal += not excused and bool(strikes.level or not team.standing)
    elif replies.asks(reply) and not pm.conversation.question:
        pm.conversation.ask(HUMAN, reply, world.clock)


def _escalate(world: World, team: Team, pm: Agent) -> None:
    strikes, deadlines = team.strikes, world.settings.strikes.deadlines
    quiet_for = world.clock - strikes.said_at if strikes.said_at is not None else float("inf")
    if strikes.level == 3:
        if strikes.warning not in world.state.messages or quiet_for >= LAST_NOTICE_S:
            _replace(world, team, pm)
        return
    early = strikes.level < 2 and strikes.minimal >= MINIMAL_REPLIES
    unwarned = strikes.level == 2 and strikes.warned is None
    if unwarned or quiet_for < deadlines.cooldown or not (early or strikes.elapsed >= strikes.due(deadlines)):
        return
    rule = f"idle for {format_duration(strikes.elapsed)}; due at {format_duration(strikes.due(deadlines))}"
    level = 2 if early else strikes.level + 1
    if level == 3 and strikes.chatted and team.spun and not world.state.meta.dry_run:
        team.paused = "its PM, like the one that it replaced, only sends messages that lead to nothing"
        team.clear_strikes()
        world.log("spin", f"paused team {team.name}: {team.paused}")
        return
    if level == 3 and not world.state.meta.dry_run and not agent_flow.may_restart(world, pm, "it left its team idle"):
        return
    strikes.level, strikes.said_at, strikes.said_elapsed = level, world.clock, strikes.elapsed
    strikes.warning = world.say(pm, _warning(world, team, pm), "strike")
    if level < 3:
        mark(world, team, "strike 1" if level == 1 else "strike 2", strikes.warning)
    if world.state.meta.dry_run:
        strikes.warned = strikes.elapsed if level == 2 else strikes.warned
        return
    rule += f"; brought forward by {strikes.minimal} minimal replies" * early
    text = f"strike {level}: team {team.name} has been idle for {format_duration(strikes.elapsed)}"
    world.log("strike", text, pm, ref=strikes.warning, rule=rule, reply=pm.conversation.last_reply)


def _warning(world: World, team: Team, pm: Agent) -> str:
    strikes, idle, ready = team.strikes, free(world, team), world.state.ready_tasks(team.name)
    return world.text(
        pm,
        f"strike-{strikes.level}",
        count="1 worker has been" if len(idle) == 1 else f"{len(idle)} workers have been",
        idle=", ".join(each.name for each in idle),
        idle_for=format_duration(strikes.elapsed),
        goal=team.goal,
        ready=briefs.listed(ready),
        commands=briefs.assignments(world, pm, ready, idle),
        deadline=format_duration(strikes.due(world.settings.strikes.deadlines) - strikes.elapsed),
    )


def _replace(world: World, team: Team, pm: Agent) -> None:
    strikes = team.strikes
    text = f"replacing {pm.name}: team {team.name} was idle for {format_duration(strikes.elapsed)} despite two warnings"
    grace = format_duration(strikes.elapsed - (strikes.warned or 0))
    agent_flow.request(world, pm, "strike", text, rule=f"strike 3, {grace} after its model had strike 2")
    if not pm.cycle:
        team.clear_strikes()


def replaced(world: World, pm: Agent) -> None:
    """Once it has been stopped: until then it may be reprieved."""
    team = world.team(pm.spec.team)
    team.spun = team.strikes.chatted
    mark(world, team, "replaced", agent_flow.cycle_ref(pm))
    world.announce("replaced", f"Replaced {pm.name}, who left team {team.name} idle.")
