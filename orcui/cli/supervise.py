"""`run`, `down`, `reload`, `pause` and `resume`."""

import signal
import sys
import threading
from typing import Annotated

import typer

from orcui.cli.options import ProjectOption, agent_names
from orcui.cli.startup import config_for_start, launches_of, note_start, run_detached
from orcui.cli.submit import commander_for, give, human_only, show
from orcui.host.paths import locate
from orcui.model import command

OptionalName = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="One agent; by default all.", autocompletion=agent_names)
]


def run(
    project: ProjectOption = None,
    detach: Annotated[bool, typer.Option("--detach", help="Go on in the background.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Record what orcui would do, and do none of it.")] = False,
    as_stored: Annotated[bool, typer.Option("--as-stored", hidden=True)] = False,
    noted: Annotated[bool, typer.Option("--start-noted", hidden=True)] = False,
) -> None:
    """Start the team, and supervise it with no control room."""
    from orcui.engine.supervisor import Supervisor

    paths = locate(project)
    first: list[command.Command] = []
    if not as_stored:  # a handover from the control room changes nothing
        human_only(paths)
        config = config_for_start(paths)
        first = [command.DryRun(dry_run), command.Configure(config, start=True, approved=launches_of(config)[1])]
        for warning in config.warnings:
            print(warning, file=sys.stderr)
        if not noted:
            note_start(paths, project)
    if detach:
        print(run_detached(paths, ["--start-noted"] + ["--dry-run"] * dry_run))
        return
    supervisor = Supervisor(paths, first)
    supervisor.on_notice = lambda text: print(text, file=sys.stderr, flush=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: supervisor.stop())
    if sys.stdout.isatty():
        from orcui.cli.status import follow

        print(f"Supervising {paths.root}. Ctrl-C stops that, and leaves the agents running.")
        threading.Thread(target=follow, args=(paths,), daemon=True).start()
    supervisor.run()


def down(project: ProjectOption = None) -> None:
    """Stop the engine and the agents that it started."""
    paths = locate(project)
    if not paths.database.exists():
        print("Nothing has been started here.")
        return
    give(project, command.Down())


def reload(project: ProjectOption = None) -> None:
    """Read orcui.toml again."""
    paths = locate(project)
    human_only(paths)
    show(commander_for(paths).reload())


def pause(name: OptionalName = None, project: ProjectOption = None) -> None:
    """Hold automatic action."""
    give(project, command.Pause(name))


def resume(name: OptionalName = None, project: ProjectOption = None) -> None:
    """Release automatic action."""
    give(project, command.Resume(name))
