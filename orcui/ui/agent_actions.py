"""The actions on agents and the project. Each raises RefusedError, with the reason, when it cannot apply.

A step is built from names when the key is pressed, so it stays bound to the target that its dialog names.
"""

from orcui.client.interface import Commander, UnapprovedError
from orcui.model import command as to
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.ui.dialog_specs import Attach, Call, Choose, Field, Form, RunDoctor, Step, Supervise, approval
from orcui.ui.source import ActionTarget


def agent_of(target: ActionTarget) -> Agent:
    if target.agent:
        return target.agent
    raise RefusedError("Adopt this agent first." if target.found else "Select an agent first.")


def _running(target: ActionTarget) -> Agent:
    agent = agent_of(target)
    if agent.want != "running":
        raise RefusedError(f"{agent.name} is {agent.want}. Start it first.")
    return agent


def confirm(verb: str, text: str, command: to.Command, *, danger: bool = False) -> Step:
    return Choose(f"{verb}?", text, [(verb, command)], danger)


def holding(target: ActionTarget, fate: str) -> str:
    task = target.state.task_of(agent_of(target))
    return f"\n\n{task.id} “{task.title}” {fate}." if task else ""


def send(target: ActionTarget) -> Step:
    agent = agent_of(target)
    asked = f"It asked: {agent.conversation.question.text}" if agent.conversation.question else ""
    field = Field("text", "Message", required=True, long=True)
    return Form(f"Send to {agent.name}", [field], lambda given: to.Send(agent.name, given["text"]), asked)


def answer(target: ActionTarget) -> Step:
    agent = agent_of(target)
    seen = agent.seen
    if not seen.choices:
        raise RefusedError(f"{agent.name} shows no dialog whose choices orcui can read. Attach to see its pane.")
    options: list[tuple[str, Step]] = [
        (label, to.Answer(agent.name, str(number), seen.question))
        for number, label in enumerate(seen.numbered_choices, 1)
    ]
    return Choose(f"Answer {agent.name}", seen.question, options)


def attach(target: ActionTarget) -> Step:
    if target.pane is None:
        raise RefusedError(f"{agent_of(target).name} has no pane. Start it first.")
    return Attach(target.pane)


def reset(target: ActionTarget) -> Step:
    name = _running(target).name
    text = "Its conversation is archived, and it starts afresh in the same pane. Uncommitted work is untouched."
    return confirm(f"Reset {name}", text + holding(target, "stays with it"), to.Reset(name), danger=True)


def compact(target: ActionTarget) -> Step:
    name = _running(target).name
    return confirm(f"Compact {name}", "Its CLI replaces the conversation with a summary.", to.Compact(name))


def kill(target: ActionTarget) -> Step:
    agent = agent_of(target)
    protected = not agent.ephemeral
    text = "Its process is ended, and stays down until you start it again."
    text += " It is protected, so this kill is forced." * protected + holding(target, "goes back to the board")
    return confirm(f"Kill {agent.name}", text, to.Kill(agent.name, force=protected), danger=True)


def pause(target: ActionTarget) -> Step:
    team = target.state.teams.get(target.team_name or "")
    if team and team.paused:
        return to.Unpause(team=team.name)
    agent = agent_of(target)
    return to.Unpause(name=agent.name) if agent.paused else to.Pause(agent.name)


def pause_all(target: ActionTarget) -> Step:
    meta = target.state.meta
    if not (meta.paused and meta.over_budget):
        return to.Unpause() if meta.paused else to.Pause()
    options: list[tuple[str, Step]] = [
        ("Resume, and let the budget hold new work", to.Unpause()),
        ("Resume, and go over the budget", to.Unpause(waive=True)),
    ]
    return Choose("Resume with the budget spent?", meta.over_budget, options)


def resume_all(target: ActionTarget) -> Step:
    text = "Every pause ends, with the holds for usage limits and the wait after you typed."
    spent = target.state.meta.over_budget
    return confirm("Lift every hold", text + f"\n\nIt also goes over the budget: {spent}." * bool(spent), to.Resume())


def go_over_budget(target: ActionTarget) -> Step:
    meta = target.state.meta
    if not meta.over_budget:
        raise RefusedError("No budget is spent.")
    return pause_all(target) if meta.paused else confirm("Go over the budget", meta.over_budget, to.Unpause(waive=True))


def supervise(target: ActionTarget) -> Step:
    if target.source.snapshot.running:
        raise RefusedError("An engine already supervises.")
    text = "orcui.toml is read again, and its permanent agents are started."
    return Choose("Start supervising?", text, [("Start supervising", Supervise())])


def dry_run(target: ActionTarget) -> Step:
    if target.state.meta.dry_run:
        return confirm("End the dry run", "orcui will act on its agents again.", to.DryRun(False))
    return confirm("Begin a dry run", "orcui will record what it would do, and do none of it.", to.DryRun(True))


def start(target: ActionTarget) -> Step:
    agent = agent_of(target)
    if agent.want == "running" and (agent.process or agent.cycle):
        raise RefusedError(f"{agent.name} is already started.")
    return to.Spawn(agent.name)


def goal(target: ActionTarget) -> Step:
    team = target.require_team()
    field = Field("goal", "Goal", team.goal or "", hint="empty closes the goal", long=True)
    return Form(f"Goal of {team.name}", [field], lambda given: to.SetGoal(given["goal"] or None, team.name))


def merge(target: ActionTarget) -> Step:
    team = target.require_team().name
    options: list[tuple[str, Step]] = [
        (f"Merge {team}", to.Merge(team)),
        ("Merge only the tasks that you have kept", to.Merge(team, kept=True)),
    ]
    return Choose(f"Merge {team}?", "The team's landed work is brought into your branch.", options)


def note(target: ActionTarget) -> Step:
    field = Field("text", "Note", required=True, long=True)
    return Form("Write in the journal", [field], lambda given: to.WriteNote(given["text"]))


def reload(target: ActionTarget) -> Step:
    def run(commander: Commander) -> Reply | Choose[Step]:
        try:
            return commander.reload()
        except UnapprovedError as asked:
            return approval("Reload, with these commands?", asked.new, "Reload", asked.command, asked.known)

    return Call(run)


def doctor(target: ActionTarget) -> Step:
    return RunDoctor()


def down(target: ActionTarget) -> Step:
    return confirm("Stop the whole team", "The engine stops, with every agent that it started.", to.Down(), danger=True)
