"""`orcui watch`: the room with no way to act. Nothing here imports the commander or the engine."""

import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orcui.cli.options import ProjectOption
from orcui.cli.printing import in_terminal
from orcui.model.errors import OrcuiError, RefusedError, UsageError

if TYPE_CHECKING:
    from orcui.client.interface import Reader
    from orcui.host.paths import Paths

SummaryOption = Annotated[bool, typer.Option("--summary", help="Leave out screens, replies and diffs.")]
HostOption = Annotated[
    list[str] | None, typer.Option("--host", metavar="H[:DIR]", help="Watch over ssh; give it once for each machine.")
]
StreamOption = Annotated[bool, typer.Option("--json", help="Print a stream of JSON lines, as --host reads it.")]


def watch(
    project: ProjectOption = None, summary: SummaryOption = False, host: HostOption = None, json: StreamOption = False
) -> None:
    """Show the control room, read-only."""
    from orcui.client.projects import WatchedProject, labelled
    from orcui.client.ssh.remote import remote_projects
    from orcui.client.ssh.wire import read_request
    from orcui.client.summary import SummaryReader

    # Under a forced command, the viewer may choose the stream and may ask to see less, and nothing else.
    request = read_request(os.environ.get("SSH_ORIGINAL_COMMAND", ""))
    if request:
        json, summary = True, summary or request.summary
    projects, hosts = _scope(project, host or [], saved_hosts=not json and "SSH_CONNECTION" not in os.environ)
    if request and request.folder:
        projects, hosts = _narrowed(projects, request.folder), []
    if not (projects or hosts):
        raise OrcuiError("No project is running. Start one with `orcui run --detach`, or name one with --project.")
    if not (json or in_terminal()):
        raise UsageError("`orcui watch` needs a terminal. Over SSH use `ssh -t`; for a script use --json.")

    with ExitStack() as stack:
        sources: dict[str, Reader] = {
            label: stack.enter_context(closing(WatchedProject(paths))) for label, paths in labelled(projects).items()
        }
        for label, reader in stack.enter_context(remote_projects(hosts, summary)).items():
            sources[f"{label}:" if label in sources else label] = reader
        if summary:
            sources = {label: SummaryReader(reader) for label, reader in sources.items()}
        if json:
            _stream(sources)
        else:
            from orcui.ui.app import run_room

            run_room(sources, None, summary=summary)


def _scope(project: Path | None, hosts: list[str], saved_hosts: bool) -> tuple[list["Paths"], list[str]]:
    from orcui.client.projects import is_project, running_projects
    from orcui.host.paths import locate_agents

    if hosts and project is None:
        return [], hosts
    here = locate_agents(project)
    if project or is_project(here):
        return [here], hosts
    if not saved_hosts:
        return running_projects(), []
    from orcui.client.preferences import load_preferences

    return running_projects(), load_preferences().hosts


def _narrowed(projects: list["Paths"], folder: str) -> list["Paths"]:
    wanted = Path(os.path.realpath(folder))
    around = [paths for paths in projects if wanted.is_relative_to(paths.root)]
    if not around:
        raise RefusedError(f"This key shows no running project in {folder}. Leave out :DIR to see what it does show.")
    return [max(around, key=lambda paths: len(paths.root.parts))]


def _stream(sources: Mapping[str, "Reader"]) -> None:
    from orcui.client.ssh.stream import Stream

    # Not sys.stdin itself: Python cannot exit while a thread waits on that.
    questions = None if sys.stdin.isatty() else open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as out:
        Stream(sources, out).serve(questions)
