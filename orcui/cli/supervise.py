"""Starting and stopping supervision: the control room, `run`, `down`, `reload`, `pause` and `resume`."""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.giving import caller_of, commander_for, give, human_only, show, stored
from orcui.cli.options import ProjectOption
from orcui.host.paths import Paths, locate
from orcui.host.presence import ring
from orcui.model import command
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.settings import Config

OptionalName = Annotated[str | None, typer.Argument(metavar="[NAME]", help="One agent; by default all.")]
DETACH_PATIENCE_S = 60


def _config(paths: Paths) -> Config:
    """For a start, which needs tmux and, unless one of them is there, the agents' programs."""
    from orcui.adapters import adapter_for
    from orcui.host.config import load_config

    human_only(paths)
    config = load_config(paths)
    if not shutil.which("tmux"):
        raise OrcuiError("tmux is not installed, or not on the PATH. Install tmux 3.2 or later.")
    programs = [(adapter_for(spec.kind).command(spec)[0], spec) for spec in config.settings.agents.values()]
    missing = [
        name for name, spec in programs if os.sep not in name and not shutil.which(name, path=spec.env.get("PATH"))
    ]
    if missing and len(missing) == len(programs) and not any(agent.process for agent in stored(paths).agents.values()):
        raise OrcuiError(
            f"{missing[0]} is not installed, or not on the PATH. Install it, or set `command` in orcui.toml."
        )
    config.warnings += [f"{name} is not installed, or not on the PATH." for name in dict.fromkeys(missing)]
    return config


def _launches(config: Config) -> tuple[list[str], str]:
    """Every command that the project's file would have orcui run, and a digest of them."""
    from orcui.adapters import adapter_for
    from orcui.host.run import words

    settings, lines = config.settings, []
    for name, spec in settings.agents.items():
        line = shlex.join([*(f"{key}=…" for key in spec.env), *adapter_for(spec.kind).command(spec)])
        lines += [f"{line}  # {name}", *([f"{spec.check}  # the check of {name}"] if spec.check else [])]
    others = {"check": settings.check, "setup": settings.setup}
    others |= {
        key: shlex.join(words(argv))
        for key, argv in (("reviewer", settings.ladder.reviewer), ("notify", settings.notify.command))
        if argv
    }
    lines += [f"{line}  # {key}" for key, line in others.items() if line and settings.agents]
    return lines, hashlib.sha256("\n".join(lines).encode()).hexdigest()


def room(project: Path | None) -> None:
    from orcui.client.reader import StoreReader
    from orcui.engine.supervisor import Supervisor

    paths = locate(project)
    human_only(paths)
    engine, launches = None, list[str]()
    if not (ring(paths, quietly=True) and stored(paths).pulse.supervising):
        config = _config(paths)
        launches, digest = _launches(config)
        launches = [] if digest == stored(paths).meta.approved else launches
        engine = Supervisor(paths, [command.Configure(config, start=True, approved=digest)])
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The control room needs a terminal. Use `orcui run` to supervise without one.")
    from orcui.ui.app import run_room

    with closing(StoreReader(paths)) as reader:
        ending = run_room({paths.root.name: reader}, commander_for(paths), engine=engine, launches=launches)
    if ending == "background":
        print(_detach(paths, ["--as-stored"]))


def run(
    project: ProjectOption = None,
    detach: Annotated[bool, typer.Option("--detach", help="Go on in the background.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Record what orcui would do, and do none of it.")] = False,
    as_stored: Annotated[bool, typer.Option("--as-stored", hidden=True)] = False,
) -> None:
    """Start the team, and supervise it with no control room."""
    from orcui.engine.supervisor import Supervisor

    paths = locate(project)
    first: list[command.Command] = []
    if not as_stored:  # a handover from the control room changes nothing
        config = _config(paths)
        first = [command.DryRun(dry_run), command.Configure(config, start=True, approved=_launches(config)[1])]
        for warning in config.warnings:
            print(warning, file=sys.stderr)
    if detach:
        print(_detach(paths, ["--dry-run"] * dry_run))
        return
    supervisor = Supervisor(paths, first)
    supervisor.on_notice = lambda text: print(text, file=sys.stderr, flush=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: supervisor.stop())
    if sys.stdout.isatty():
        from orcui.cli.facts import follow

        print(f"Supervising {paths.root}. Ctrl-C stops that, and leaves the agents running.")
        threading.Thread(target=follow, args=(paths,), daemon=True).start()
    supervisor.run()


def _detach(paths: Paths, options: list[str]) -> str:
    """Returns once the new engine has ticked."""
    argv = [sys.executable, "-P", "-m", "orcui", "run", "--project", str(paths.root), *options]
    null, deadline = subprocess.DEVNULL, time.monotonic() + DETACH_PATIENCE_S
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(argv, stdin=null, stdout=null, stderr=errors, cwd=paths.root, start_new_session=True)
        began = time.time()
        while child.poll() is None and time.monotonic() < deadline:
            pulse = stored(paths).pulse if ring(paths, quietly=True) else None
            if pulse and pulse.pid == child.pid and pulse.supervising and pulse.time >= began:
                return f"Supervising {paths.root} in the background. `orcui` shows it, and `orcui down` ends it."
            time.sleep(0.05)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip().splitlines()[-1:]
    raise OrcuiError("\n".join(said) or f"The engine did not start. See {paths.engine_log}.")


def down(project: ProjectOption = None) -> None:
    """Stop the engine and the agents that it started."""
    paths = locate(project)
    if not paths.database.exists():
        print("Nothing has been started here.")
        return
    give(project, command.Down())
    deadline = time.monotonic() + 15
    while ring(paths) and time.monotonic() < deadline:
        time.sleep(0.05)


def reload(project: ProjectOption = None) -> None:
    """Read orcui.toml again."""
    paths = locate(project)
    human_only(paths)
    show(commander_for(paths, caller_of(stored(paths))).reload())


def pause(name: OptionalName = None, project: ProjectOption = None) -> None:
    """Hold automatic action."""
    give(project, command.Pause(name))


def resume(name: OptionalName = None, project: ProjectOption = None) -> None:
    """Release automatic action."""
    give(project, command.Resume(name))
