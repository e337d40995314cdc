"""One look at an agent: its process, its own files and its screen, merged into a reading."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from orcui.adapters.base import Adapter, Running
from orcui.engine.context import Host
from orcui.engine.observe.sources import overruled
from orcui.host.run import own_environment
from orcui.host.tmux import Pane
from orcui.model.durations import moment
from orcui.model.effect import Target
from orcui.model.errors import OrcuiError
from orcui.model.observation import Reading, Screen, Seen, Session
from orcui.model.settings import AgentSpec

ENVIRONMENT = "environment.json"  # in the home of an adopted agent: what it was started with


def base_environment(host: Host, target: Target) -> dict[str, str]:
    if target.adopted:
        with suppress(FileNotFoundError):
            saved: dict[str, str] = json.loads((host.paths.home(target.id) / ENVIRONMENT).read_bytes())
            return saved
    return own_environment()


def running(host: Host, target: Target) -> Running:
    """As much as is known, for a process that has gone."""
    pid = target.process.pid if target.process else 0
    known = host.paths.home(target.id), target.spec, target.conversation, target.transcript
    if details := host.processes.details(pid):
        return Running(pid, details.started, details.argv, Path(details.cwd), details.env, *known)
    return Running(pid, 0, (), Path(target.folder or "/"), base_environment(host, target) | target.spec.env, *known)


def has_terminal(host: Host, target: Target, pane: Pane, screen: Screen) -> bool:
    process = target.process
    return process is not None and (process.pid == pane.pid or host.processes.in_front(process, screen.command))


def read(adapter: Adapter, spec: AgentSpec, screen: Screen, status: Seen | None, now: float) -> Reading:
    """For a process that is known to be alive and in front. The status file can only make orcui more careful."""
    reading = adapter.read_own_screen(screen, moment(now), spec)
    if adapter.takes_posts(spec):  # nothing is typed, so its screen has no say
        reading = replace(reading, accepts_text=True)
    if status == "waiting" and reading.state in ("idle", "busy", "unknown"):
        why = "its status file says that it is waiting"
        return replace(reading, state="waiting", why=why, accepts_text=False, held_back=bool(reading.draft))
    if status == "busy" and reading.state in ("idle", "unknown"):
        return replace(reading, state="busy", why="its status file says that it is busy")
    return reading


@dataclass(frozen=True)
class Look:
    pane: Pane
    screen: Screen
    reading: Reading
    session: Session


def look(host: Host, target: Target) -> Look:
    """A fresh look, for an effect that is about to type. Raises unless the agent is there, alive and in front."""
    pane = host.tmux.find(target.tag)
    if pane is None or pane.dead or target.process is None or not host.processes.alive(target.process):
        raise OrcuiError(f"{target.name} has exited")
    adapter = host.adapter(target.spec.kind)
    screen = host.tmux.capture([pane.id], tag=target.tag).get(pane.id)
    if screen is None or not has_terminal(host, target, pane, screen):
        raise OrcuiError(f"{target.name} does not have its terminal")
    session = adapter.session(running(host, target))
    reading = read(adapter, target.spec, screen, session.status, host.time())
    if target.overruled and session.status in (None, target.overruled[1]) and session.transcript == target.transcript:
        length, state = target.overruled
        reading = overruled(reading, state if _length(session.transcript) == length else None)
    return Look(pane, screen, reading, session)


def _length(transcript: str | None) -> int:
    return os.stat(transcript).st_size if transcript and os.path.exists(transcript) else 0
