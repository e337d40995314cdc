"""Messages, notes, goals and handing out work."""

from typing import Annotated

import typer

from orcui.cli.options import (
    JsonOption,
    PriorityOption,
    ProjectOption,
    RoleOption,
    TeamOption,
    Text,
    Words,
    agent_names,
)
from orcui.cli.submit import give, text_of
from orcui.model import command
from orcui.model.errors import UsageError


def send(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An agent, or human.", autocompletion=agent_names)],
    text: Text,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Message an agent, and say whether that was delivered, queued or held."""
    give(project, command.Send(name, text_of(text)), json)


def note(text: Text, project: ProjectOption = None) -> None:
    """Write to the journal."""
    give(project, command.WriteNote(text_of(text)))


def assign(
    task: Annotated[str, typer.Argument(metavar="TASK", help="An id, or the text of a new task.")],
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="By default the best worker.")] = None,
    priority: PriorityOption = None,
    role: RoleOption = None,
    team: TeamOption = None,
    now: Annotated[bool, typer.Option("--now", help="Have that worker set its present task aside.")] = False,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Give a task to a worker."""
    give(project, command.Assign(text_of([task]), name, priority, role, team, now), json)


def goal(
    text: Words = None,
    done: Annotated[bool, typer.Option("--done", help="Close the goal.")] = False,
    team: TeamOption = None,
    project: ProjectOption = None,
) -> None:
    """Open or close a team's goal."""
    if done == bool(text):
        raise UsageError("Give either the goal's TEXT or --done.")
    give(project, command.SetGoal(None if done else text_of(text), team))


def merge(
    team: Annotated[str | None, typer.Argument(metavar="[TEAM]")] = None,
    kept: Annotated[
        bool, typer.Option("--kept", help="Only the tasks that you have kept, checked as that set.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would come.")] = False,
    project: ProjectOption = None,
) -> None:
    """Bring a team's finished work into your branch."""
    give(project, command.Merge(team, kept, dry_run))
