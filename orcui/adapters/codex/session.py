"""Which thread a Codex process shows, and where its rollout file is."""

import fcntl
from contextlib import suppress
from functools import lru_cache
from glob import escape
from pathlib import Path
from typing import Any

import psutil

from orcui.adapters.base import Running
from orcui.adapters.codex.command_line import COMMAND_LINE, CONFIG, OPTIONS
from orcui.adapters.codex.config import codex_home
from orcui.adapters.owners import claim, peers
from orcui.adapters.transcripts import ID_LENGTH, first_row
from orcui.host.processes import UNREADABLE
from orcui.model.observation import Session

_LOCKS = "thread-writer-locks"
_SHOWN = "tui-thread-reference-capabilities"  # an empty file for each thread, touched when a terminal opens it
_START_S = 15


def session(running: Running) -> Session:
    home = codex_home(running.env)
    try:
        files = _open_files(running.pid)
        if any(file.parent.name == _LOCKS or file.name.startswith("rollout-") for file in files):
            return _embedded(home, files)
        return Session() if OPTIONS.has(running.argv, ("--no-daemon", *CONFIG)) else _on_shared_server(home, running)
    except (*UNREADABLE, ValueError):  # it has just exited, or is half way through a write
        return Session()


def rollout(home: Path, thread: str) -> Path | None:
    return next(home.glob(f"sessions/*/*/*/rollout-*-{escape(thread)}.jsonl"), None)


def is_held(home: Path, thread: str) -> bool:
    try:
        with (home / _LOCKS / f"{thread}.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _open_files(pid: int) -> list[Path]:
    """Of the binary behind npm's launcher. Its children are tools, or the shared server, with everyone's threads."""
    process = psutil.Process(pid)
    if "codex" not in Path(process.exe()).name:
        process = next((child for child in process.children() if COMMAND_LINE.is_session(child.cmdline())), process)
    return [Path(file.path) for file in process.open_files()]


def _embedded(home: Path, files: list[Path]) -> Session:
    """After /clear the old thread stays open beside the new, as do those of subagents."""
    rollouts = {file.stem[-ID_LENGTH:]: file for file in files if file.name.startswith("rollout-")}
    opened = {thread: file.stat().st_mtime for thread, file in rollouts.items() if _is_main(file)}
    for lock in (file for file in files if file.parent.name == _LOCKS):
        shown = home / _SHOWN / lock.stem
        if lock.stem in opened or (lock.stem not in rollouts and shown.exists()):
            opened[lock.stem] = (shown if shown.exists() else lock).stat().st_mtime
    if not opened:
        return Session()
    thread = max(opened, key=opened.__getitem__)
    return Session(thread, str(rollouts[thread]) if thread in rollouts else None)


def _on_shared_server(home: Path, running: Running) -> Session:
    """The process holds no file of the thread, which only its folder and its time can tie to it."""
    here = peers(running.pid, running.cwd, COMMAND_LINE.is_session)
    ours = next((peer for peer in here if peer.ours), None)
    if not ours:
        return Session()
    earliest = min(peer.started for peer in here)
    opened, files = {}, {}
    for shown in (home / _SHOWN).iterdir():
        if (time := shown.stat().st_mtime) >= earliest and (file := rollout(home, shown.name)):
            with suppress(OSError):  # its folder has gone
                if _is_main(file) and running.cwd.samefile(_header(file).get("cwd", "")):
                    opened[shown.name], files[shown.name] = time, file
    if len(here) == 1:
        thread = max(files, key=lambda each: files[each].stat().st_mtime, default=None)
    else:
        owners = claim({peer.pid: peer.started for peer in here}, opened, _START_S)
        # One that nobody began at the start came from /clear, in a pane that cannot be told.
        unexplained = any(time > ours.started and each not in owners.values() for each, time in opened.items())
        thread = None if unexplained else owners.get(ours.pid)
    return Session(thread, str(files[thread])) if thread else Session()


def _is_main(file: Path) -> bool:
    return isinstance(_header(file).get("source", ""), str)  # a subagent's source is a table


@lru_cache(maxsize=256)
def _header(file: Path) -> dict[str, Any]:
    payload = first_row(file).get("payload", {})
    return {key: payload[key] for key in ("source", "cwd") if key in payload}
