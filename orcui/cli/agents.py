"""Commands on one agent."""

import os
from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.options import JsonOption, Name, ProjectOption, RoleOption, TeamOption
from orcui.cli.submit import commander_for, give, human_only, text_of
from orcui.host.paths import locate, locate_agents
from orcui.model import command
from orcui.model.errors import RefusedError, UsageError
from orcui.model.settings import Kind
from orcui.store.store import stored

ReasonOption = Annotated[str, typer.Option("--reason", help="For the log.")]


def spawn(
    name: Name,
    kind: Annotated[Kind | None, typer.Option("--kind", help="The CLI; by default claude.")] = None,
    role: RoleOption = None,
    team: TeamOption = None,
    task: Annotated[str | None, typer.Option("--task", metavar="TEXT", help="Its first task, or an id.")] = None,
    worktree: Annotated[bool, typer.Option("--worktree", help="Give it a folder of its own.")] = False,
    permanent: Annotated[
        Path | None, typer.Option("--permanent", metavar="ROLE_FILE", help="Keep it running, with this role.")
    ] = None,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Start an agent, or a stopped one again."""
    role_file, missing = _role_file(permanent, locate(project).root) if permanent else (None, False)
    text = None if task is None else text_of([task])
    give(project, command.Spawn(name, kind, role, team, text, worktree, role_file, missing), json)


def _role_file(given: Path, root: Path) -> tuple[str, bool]:
    """Relative to the project where it can be, as in orcui.toml; and whether it is missing."""
    path = given.resolve() if given.exists() else root / os.path.expanduser(given)
    if missing := not path.exists():
        typer.echo(f"The role file {given} is missing. It starts without one until you create it.", err=True)
    return str(path.relative_to(root) if path.is_relative_to(root) else path), missing


def adopt(
    pane: Annotated[str, typer.Argument(metavar="PANE", help="A pane such as %3, or a session to adopt as a team.")],
    name: Annotated[
        str | None, typer.Option("--name", help="By default the name that you gave its window, or its folder's.")
    ] = None,
    role: RoleOption = None,
    team: Annotated[str | None, typer.Option("--team", help="Only an agent in a team is handed tasks.")] = None,
    pm: Annotated[str | None, typer.Option("--pm", metavar="PANE", help="In a session, the PM's pane.")] = None,
    project: ProjectOption = None,
) -> None:
    """Supervise an agent that you started."""
    give(project, command.Adopt(pane, name, role, team, pm))


def release(name: Name, project: ProjectOption = None) -> None:
    """Stop supervising an adopted agent, and leave its pane as it was."""
    give(project, command.Release(name))


def reset(name: Name, reason: ReasonOption = "", project: ProjectOption = None) -> None:
    """Start an agent afresh in its pane, with its role, its task and what it needs to go on."""
    give(project, command.Reset(name, text_of([reason])))


def compact(name: Name, project: ProjectOption = None) -> None:
    """Compact an agent's conversation."""
    give(project, command.Compact(name))


def kill(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Also a permanent one.")] = False,
    reason: ReasonOption = "",
    project: ProjectOption = None,
) -> None:
    """Stop an agent. Its tasks go back to the board, and its work is kept."""
    give(project, command.Kill(name, force, text_of([reason])))


def demote(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every permanent worker.")] = False,
    project: ProjectOption = None,
) -> None:
    """Turn a permanent worker into an ephemeral one."""
    if every == (name is not None):
        raise UsageError("Give either a NAME or --all.")
    give(project, command.Demote(name))


def promote(name: Name, project: ProjectOption = None) -> None:
    """Make a worker permanent, and start it if it is stopped."""
    give(project, command.Promote(name))


def remove(name: Name, project: ProjectOption = None) -> None:
    """Take a stopped worker off the roster. Its work is kept."""
    give(project, command.Remove(name))


def answer(
    name: Name,
    choice: Annotated[str, typer.Argument(metavar="CHOICE", help="Its number, or the start of its label.")],
    project: ProjectOption = None,
) -> None:
    """Answer the dialog that an agent shows."""
    agent = stored(locate_agents(project).database).agents.get(name)
    give(project, command.Answer(name, choice, agent.seen.question or None if agent else None))


def attach(name: Name, project: ProjectOption = None) -> None:
    """Go to an agent's pane."""
    from orcui.host.tmux import Tmux

    paths = locate_agents(project)
    human_only(paths)
    state = stored(paths.database)
    agent = state.agent(name)
    pane = Tmux(state.meta.socket or "", quick_start=True).find(state.tag(agent))
    if pane is None and agent.cycle:
        raise RefusedError(f"{name} is {agent.state}, and has no pane now. Follow it with `orcui status`.")
    if pane is None:
        raise RefusedError(f"{name} has no pane. Start it with `orcui spawn {name}`.")
    commander_for(paths).attach(pane.id)
