"""Starting supervision: in the control room, or in the background."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from orcui.cli.printing import in_terminal
from orcui.cli.submit import human_only
from orcui.host.engine_lock import ring
from orcui.host.paths import Paths, locate_agents
from orcui.host.run import ORCUI
from orcui.model.digest import checksum
from orcui.model.errors import OrcuiError, UsageError, writing_state
from orcui.model.settings import Config
from orcui.store.store import stored

DETACH_PATIENCE_S = 60


def config_for_start(paths: Paths) -> Config:
    """For a start, which needs tmux and, unless one of them is there, the agents' programs."""
    from orcui.adapters import adapter_for
    from orcui.config.loader import load_config
    from orcui.host.tmux import NoTmuxError

    config = load_config(paths)
    if not shutil.which("tmux"):
        raise NoTmuxError
    programs = [(adapter_for(spec.kind).command(spec)[0], spec) for spec in config.settings.agents.values()]
    missing = [
        name for name, spec in programs if os.sep not in name and not shutil.which(name, path=spec.env.get("PATH"))
    ]
    if (
        missing
        and len(missing) == len(programs)
        and not any(agent.process for agent in stored(paths.database).agents.values())
    ):
        raise OrcuiError(
            f"{missing[0]} is not installed, or not on the PATH. Install it, or set `command` in orcui.toml."
        )
    config.warnings += [f"{name} is not installed, or not on the PATH." for name in dict.fromkeys(missing)]
    if config.settings.checks.sandbox:
        from orcui.cli.doctor.sandbox import sandbox

        found = sandbox(paths, config.settings.checks)
        config.warnings += [f"{each.text} {each.remedy}" for each in found if each.level == "fault"]
    return config


def launches_of(config: Config) -> tuple[list[str], str]:
    """Every command that the project's file would have orcui run, and a digest of them."""
    from orcui.adapters import adapter_for
    from orcui.host.run import words

    settings, lines = config.settings, []
    for name, spec in settings.agents.items():
        line = shlex.join([*(f"{key}=…" for key in spec.env), *adapter_for(spec.kind).command(spec)])
        lines += [f"{line}  # {name}", *([f"{spec.check}  # the check of {name}"] if spec.check else [])]
    others = {"check": settings.check, "setup": settings.setup}
    commands = {
        "reviewer": settings.ladder.reviewer,
        "review.command": settings.review.command,
        "notify": settings.notify.command,
    }
    others |= {key: shlex.join(words(argv)) for key, argv in commands.items() if argv}
    lines += [f"{line}  # {key}" for key, line in others.items() if line and settings.agents]
    lines += [f"{settings.phone.url}  # phone.url, which is sent questions and may answer"] * bool(settings.phone.url)
    if settings.forge.url or settings.forge.kind == "gitea":
        lines.append(f"{settings.forge.url or 'the git remote'}  # the forge, which is sent your token")
    if label := settings.forge.label:
        lines.append(f"issues labelled {label}  # forge.label; they become tasks")
    return lines, checksum("\n".join(lines), 64)


def note_start(paths: Paths, project: Path | None) -> None:
    """The teams work for the branch where supervision starts. A start that will be refused changes nothing."""
    from orcui.git import users_branch

    if not is_supervised(paths):
        with writing_state():
            users_branch.note_start(paths, project or Path.cwd())


def is_supervised(paths: Paths) -> bool:
    return ring(paths, quietly=True) and stored(paths.database).pulse.supervising


def room(project: Path | None) -> None:
    from orcui.cli.room_engine import RoomCommander, RoomEngines
    from orcui.client.reader import StoreReader

    paths = locate_agents(project)
    human_only(paths)
    engines = RoomEngines(paths)
    engine, launches = (None, []) if is_supervised(paths) else engines.from_config()
    if not in_terminal():
        raise UsageError("The control room needs a terminal. Use `orcui run` to supervise without one.")
    note_start(paths, project)
    from orcui.ui.app import run_room

    with closing(StoreReader(paths)) as reader:
        sources = {paths.root.name: reader}
        ending = run_room(sources, RoomCommander(paths), engine=engine, launches=launches, engines=engines)
    if ending == "background" and ((left := stored(paths.database)).agents or left.tasks) and not is_supervised(paths):
        print(run_detached(paths, ["--as-stored"]))


def run_detached(paths: Paths, options: list[str]) -> str:
    """Returns once the new engine has ticked."""
    argv = [*ORCUI, "run", "--project", str(paths.root), *options]
    null, deadline = subprocess.DEVNULL, time.monotonic() + DETACH_PATIENCE_S
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(argv, stdin=null, stdout=null, stderr=errors, cwd=paths.root, start_new_session=True)
        began = time.time()
        while child.poll() is None and time.monotonic() < deadline:
            pulse = stored(paths.database).pulse if ring(paths, quietly=True) else None
            if pulse and pulse.pid == child.pid and pulse.supervising and pulse.time >= began:
                return f"Supervising {paths.root} in the background. `orcui` shows it, and `orcui down` ends it."
            time.sleep(0.05)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip().splitlines()[-1:]
    raise OrcuiError("\n".join(said) or f"The engine did not start. See {paths.engine_log}.")
