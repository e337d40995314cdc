"""The tools and folders that orcui itself needs."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from orcui.cli.doctor.finding import Diagnosis, version_of
from orcui.config.project_detection import has_commit
from orcui.host.awake import inhibitor
from orcui.host.notify import INSTALL_APPRISE, desktop_program, has_apprise
from orcui.host.paths import Paths
from orcui.host.run import ORCUI, run
from orcui.model.errors import OrcuiError
from orcui.model.settings import Settings
from orcui.store.database import verify

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_OLDEST_TMUX = (3, 2)
_LEAST_FREE_BYTES = 100_000_000


def tmux() -> Diagnosis:
    remedy = "Install tmux {}.{} or later, and put it on the PATH.".format(*_OLDEST_TMUX)
    try:
        version = version_of(["tmux", "-V"])
    except OrcuiError as error:
        return Diagnosis("fault", "tmux", str(error), remedy)
    number = re.search(r"(\d+)\.(\d+)", version)  # a build from source may have none
    if number and (int(number[1]), int(number[2])) < _OLDEST_TMUX:
        return Diagnosis("fault", "tmux", f"{version} is too old.", remedy)
    return Diagnosis("ok", "tmux", version)


def git(paths: Paths, settings: Settings) -> Diagnosis:
    needy = tuple(name for name, spec in settings.agents.items() if spec.worktree)
    try:
        version = version_of(["git", "--version"])
    except OrcuiError as error:
        return Diagnosis("fault", "git", str(error), "Install git, and put it on the PATH.")
    if needy and tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return Diagnosis("fault", "git", f"cannot land its work with {version}.", "Install git 2.38 or later.", needy)
    if has_commit(paths.root):
        return Diagnosis("ok", "git", version)
    remedy = "Run `git init` there and make a commit."
    if needy:
        return Diagnosis("fault", "git", f"cannot have a worktree: {paths.root} has no commit.", remedy, needy)
    return Diagnosis("warning", "git", f"{paths.root} has no commit, so no task's change can be inspected.", remedy)


def state(paths: Paths) -> Diagnosis:
    nearest = next(folder for folder in (paths.state, *paths.state.parents) if os.path.exists(folder))
    elsewhere = "or set XDG_STATE_HOME to another place."
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        return Diagnosis(
            "fault", "state", f"{nearest} is not a folder that you can write.", f"Make it one, {elsewhere}"
        )
    if os.statvfs(nearest).f_flag & getattr(os, "ST_NOEXEC", 0):
        text = f"{nearest} is mounted noexec, so agents could not run their orcui from it."
        return Diagnosis("fault", "state", text, f"Mount it with exec, {elsewhere}")
    try:
        verify(paths.database)
    except OrcuiError as error:
        return Diagnosis.from_sentences("fault", "state", str(error))
    if (free := shutil.disk_usage(nearest).free) < _LEAST_FREE_BYTES:
        return Diagnosis("warning", "state", f"{nearest} has only {free // 10**6} MB free.", f"Make room, {elsewhere}")
    if nearest == paths.state and nearest.stat().st_mode & 0o077:
        remedy = f"Run `chmod 700 {shlex.quote(str(nearest))}`."
        return Diagnosis("warning", "state", f"{nearest} is open to other users.", remedy)
    return Diagnosis("ok", "state", str(paths.state))


def reach(root: Path, settings: Settings) -> Iterator[Diagnosis]:
    """Runs what the agents' `orcui` runs, once for each way in which their env could change Python."""
    groups: dict[frozenset[tuple[str, str]], list[str]] = {} if settings.agents else {frozenset(): []}
    for name, spec in settings.agents.items():
        env = frozenset(item for item in spec.env.items() if item[0].startswith("PYTHON") or item[0] == "HOME")
        groups.setdefault(env, []).append(name)
    for env, names in groups.items():
        if run([*ORCUI, "--version"], cwd=root, env=dict(env), timeout_s=30).status == 0:
            yield Diagnosis("ok", "orcui", "can run orcui." if names else "Agents can run orcui.", agents=tuple(names))
        else:
            suspects = f", and check {', '.join(sorted(dict(env)))} in its env" if env else ""
            remedy = f"Install orcui for that Python{suspects}."
            yield Diagnosis("fault", "orcui", f"`{sys.executable} -P -m orcui` fails.", remedy, tuple(names))


def notifying(settings: Settings) -> Diagnosis:
    notify = settings.notify
    if notify.urls and not has_apprise():
        return Diagnosis("fault", "notify", "notify.urls needs apprise.", INSTALL_APPRISE)
    ways = {"command": notify.command, "urls": notify.urls, "desktop": notify.desktop and desktop_program()}
    ways["phone"] = settings.phone.url
    if working := [name for name, there in ways.items() if there]:
        return Diagnosis("ok", "notify", f"By {', '.join(working)}.")
    remedy = "Set command or urls under [notify] in orcui.toml."
    return Diagnosis("warning", "notify", "Nothing can notify you away from the control room.", remedy)


def sleeping(settings: Settings) -> Diagnosis:
    if not settings.keep_awake:
        return Diagnosis("ok", "sleep", "keep_awake is off.")
    remedy = "Turn off idle sleep yourself, and set keep_awake = false."
    if not (argv := inhibitor()):
        return Diagnosis("warning", "sleep", "Neither caffeinate nor systemd-inhibit is here to prevent sleep.", remedy)
    if run(argv, timeout_s=10).status:
        return Diagnosis("warning", "sleep", f"{argv[0]} fails here, so nothing prevents sleep.", remedy)
    return Diagnosis("ok", "sleep", f"{argv[0]} prevents idle sleep while work is open.")
