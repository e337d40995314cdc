"""Commands on the project as a whole."""

from orcui.commands.preconditions import chosen_team, given_text, human_only
from orcui.core import agent_flow
from orcui.core.world import World
from orcui.model import command
from orcui.model.agent import Agent, roll
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.lifecycle import ENDINGS
from orcui.model.team import Strikes, Team
from orcui.model.text import gist


def down(world: World, given: command.Down) -> Reply:
    world.state.meta.ending = "down"
    for agent in world.state.agents.values():
        ending = agent.cycle and agent.cycle.why in ENDINGS
        if not agent.adopted and not ending and (agent.want != "stopped" or agent.pane):
            agent_flow.request(world, agent, "down", "stopping, as orcui goes down")
    return world.pending("Stopping the agents…", "down")


def pause(world: World, given: command.Pause) -> Reply:
    agent = world.state.agent(given.name) if given.name else None
    (agent or world.state.meta).paused = True
    world.log("command", f"paused {given.name or 'everything'}", agent)
    return Reply(True, f"Paused: no rule will act on {given.name or 'any agent'} until `orcui resume`.")


def unpause(world: World, given: command.Unpause) -> Reply:
    state, meta = world.state, world.state.meta
    agent = state.agent(given.name) if given.name else None
    if agent:
        agent.paused, whose = False, agent.name
    elif given.team:
        _lift_team_pause(world.team(chosen_team(world, given.team)))
        whose = f"team {given.team}"
    else:
        meta.paused, whose = False, "the project"
    waived = _waive(world) if given.waive else []
    world.log("command", "; ".join(f"lifted {each}" for each in (f"the pause of {whose}", *waived)), agent)
    paused = ["the project"] * meta.paused + [each.name for each in state.agents.values() if each.paused]
    paused += [f"team {team.name}" for team in state.teams.values() if team.paused]
    still = f" Still paused: {', '.join(paused)}." * bool(paused)
    budget = f" New work is still held: {meta.over_budget}." * bool(meta.over_budget and not waived)
    return Reply(True, f"Resumed.{_listed(waived)}{still}{budget}")


def resume(world: World, given: command.Resume) -> Reply:
    state, meta = world.state, world.state.meta
    agent = state.agent(given.name) if given.name else None
    lifted = ["the project's pause"] * (meta.paused and not agent)
    for each in [agent] if agent else state.agents.values():
        lifted += [f"{hold} {each.name}" for hold in _lift_holds(world, each, named=each is agent)]
    if not agent:
        meta.paused = False
        lifted += _waive(world)
        for team in state.teams.values():
            lifted += [f"the pause of team {team.name}"] * bool(team.paused)
            _lift_team_pause(team)
    world.log("command", f"resumed {given.name or 'everything'}", agent, result="\n".join(lifted))
    still = agent and (meta.paused or world.team(agent.spec.team).paused)
    wider = " A wider pause still holds it: `orcui resume` lifts that." if still else ""
    return Reply(True, f"Resumed.{_listed(lifted)}{wider}")


def _lift_team_pause(team: Team) -> None:
    team.paused, team.blocked_in_a_row, team.empty_clears, team.spun = "", 0, 0, False


def _lift_holds(world: World, agent: Agent, *, named: bool) -> list[str]:
    at_limit = "limit" in agent.troubles
    holds = {
        "the pause of": agent.paused,
        "the wait after you typed to": world.state.human_present(agent, world.time),
        "the usage limit's hold on": at_limit or (named and agent.limits.barred),
        "the throttle on the messages of": "chatter" in agent.troubles,
        "the warning of edits outside the worktree of": named and bool(agent.edited_outside),
    }
    agent.paused = False
    if named:
        agent.edited_outside = []
    agent.observed.human_left()
    if named or at_limit:
        agent.limits.lift_bar()
        agent.troubles.pop("limit", None)
    agent.conversation.forget_chatter()
    agent.troubles.pop("chatter", None)
    return [hold for hold, held in holds.items() if held]


def _waive(world: World) -> list[str]:
    meta = world.state.meta
    meta.budget_waived |= bool(meta.over_budget)
    return [f"the budget for the rest of its period ({meta.over_budget})"] * bool(meta.over_budget)


def _listed(lifted: list[str]) -> str:
    return f" Lifted: {'; '.join(lifted)}." * bool(lifted)


def dry_run(world: World, given: command.DryRun) -> Reply:
    meta = world.state.meta
    if meta.dry_run != given.on:
        meta.dry_run, meta.rehearsed = given.on, []
        for team in world.state.teams.values():  # a warning that was only rehearsed must not count
            team.strikes, team.waits = Strikes(), {}
        world.log("command", f"dry run {'on' if given.on else 'off'}")
    return Reply(
        True, "Dry run: orcui records what it would do, and does none of it." if given.on else "Dry run is off."
    )


def set_goal(world: World, given: command.SetGoal) -> Reply:
    name = chosen_team(world, given.team)
    if given.text is None:
        team = world.state.teams.get(name)
        if not team or team.goal is None:
            raise RefusedError(f"Team {name} has no open goal.")
        world.log("goal", f"{name} closed its goal: {gist(team.goal)}")
        world.announce("goal", f"Team {name} has reached its goal: {gist(team.goal)}")
        team.goal = None
        return Reply(True, f"Closed the goal of {name}.")
    human_only(world, "set a goal")
    text = given_text(given.text, "goal")
    world.team(name).goal = text
    world.log("goal", f"{name} has a goal: {gist(text)}")
    if (pm := world.state.pm(name)) and pm.want == "running":  # else its brief will name the goal
        world.say(pm, world.text(pm, "goal", goal=text, workers=roll(world.state.workers(name))), "news")
    return Reply(True, f"Set the goal of {name}." + ("" if pm else " It has no PM to plan for it: add tasks yourself."))
