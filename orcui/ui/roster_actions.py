"""The actions that change who is on the team, built as those in agent_actions.py are."""

from pathlib import PurePath
from typing import cast, get_args

from orcui.client.interface import Commander
from orcui.model import command as to
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.settings import Kind
from orcui.ui.agent_actions import agent_of, confirm, holding
from orcui.ui.dialog_specs import Call, Choose, Field, Form, Step
from orcui.ui.source import ActionTarget


def _new_name(target: ActionTarget, name: str) -> str:
    if name in target.state.agents:
        raise RefusedError(f"There is already an agent named {name}.")
    return name


def spawn(target: ActionTarget, role: str = "", task: str = "") -> Step:
    kinds = [agent.spec.kind for agent in target.state.agents.values() if agent.defined]
    fields = [
        Field("name", "Name", required=True),
        Field("kind", "Kind", max(kinds, key=kinds.count, default=""), options=get_args(Kind)),
        Field("role", "Role", role, hint="worker"),
        Field("team", "Team", target.team or "", hint="main"),
        Field("task", "First task", task, hint="none"),
        Field("worktree", "Worktree", options=("no", "yes")),
        Field("permanent", "Role file", hint="none; a file in the project makes it permanent"),
    ]

    def command(given: dict[str, str]) -> Step:
        role, team, task, permanent = (given[key] or None for key in ("role", "team", "task", "permanent"))
        kind = cast(Kind, given["kind"])
        return to.Spawn(_new_name(target, given["name"]), kind, role, team, task, given["worktree"] == "yes", permanent)

    return Form("Start a new agent", fields, command)


def adopt(target: ActionTarget) -> Step:
    found = target.require_found()
    fields = [
        Field("name", "Name", hint=f"that of its window or of its folder, {PurePath(found.folder).name}"),
        Field("role", "Role", hint="worker; pm for a manager"),
        Field("team", "Team", hint="none: it is given no tasks"),
    ]
    return Form(
        f"Adopt {found.pane}",
        fields,
        lambda given: to.Adopt(
            found.pane,
            _new_name(target, given["name"]) if given["name"] else None,
            given["role"] or None,
            given["team"] or None,
        ),
        f"orcui will supervise the {found.kind} in {found.folder}.",
        slow_to_refuse=True,
    )


def adopt_session(target: ActionTarget) -> Step:
    found = target.require_found()
    peers = [each for each in target.state.meta.found if each.session == found.session]
    options: list[tuple[str, Step]] = [("With no PM", to.Adopt(found.session))]
    options += [
        (f"With {each.pane} as PM ({each.kind} in {PurePath(each.folder).name})", to.Adopt(found.session, pm=each.pane))
        for each in peers
    ]
    return Choose(f"Adopt session {found.session} as a team?", ", ".join(each.pane for each in peers), options)


def release(target: ActionTarget) -> Step:
    name = agent_of(target).name
    if not agent_of(target).adopted:
        raise RefusedError(f"orcui started {name}, so there is nobody to release it to.")
    text = "Supervision ends, and its pane is left as it is." + holding(target, "goes back to the board")
    return confirm(f"Release {name}", text, to.Release(name))


def demote(target: ActionTarget) -> Step:
    agent = agent_of(target)
    if not agent.permanent or agent.is_pm:
        raise RefusedError(f"{agent.name} is not a permanent worker.")
    options: list[tuple[str, Step]] = [
        (f"Demote {agent.name}", to.Demote(agent.name)),
        ("Demote every permanent worker", to.Demote()),
    ]
    return Choose(f"Demote {agent.name}?", "It becomes ephemeral: no longer kept running or protected.", options, True)


def promote(target: ActionTarget) -> Step:
    agent = agent_of(target)
    if agent.adopted:
        raise RefusedError(f"{agent.name} is adopted, so it has no definition to keep.")
    if agent.permanent and agent.defined:
        raise RefusedError(f"{agent.name} is already permanent.")
    text = "It becomes permanent: kept running, and protected." + " It is started now." * (agent.want != "running")
    return confirm(f"Promote {agent.name}", text, to.Promote(agent.name))


def remove(target: ActionTarget) -> Step:
    """One that runs is stopped first, so whatever would refuse the removal must refuse it here."""
    agent = agent_of(target)
    name, text = agent.name, "It leaves the roster. Its branches and its notes stay."
    if agent.adopted:
        raise RefusedError(f"{name} is adopted. Release it instead.")
    if agent.defined and name not in target.state.config.rostered:
        raise RefusedError(f"{name} is defined in orcui.toml. Delete its table there, and reload.")
    if agent.want == "stopped" or not (agent.want == "running" or agent.pane or agent.process):
        return confirm(f"Remove {name}", text, to.Remove(name), danger=True)

    def stop_and_remove(commander: Commander) -> Reply:
        stopped = commander.submit(to.Kill(name, force=not agent.ephemeral))
        return commander.submit(to.Remove(name)) if stopped.ok else stopped

    text = f"Its process is ended. {text}" + holding(target, "goes back to the board")
    return Choose(f"Remove {name}?", text, [(f"Kill and remove {name}", Call(stop_and_remove))], danger=True)
