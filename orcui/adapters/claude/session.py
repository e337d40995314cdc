"""What Claude Code's own files say of a running process. They are undocumented, so any of them may be missing."""

import re
from pathlib import Path

import msgspec

from orcui.adapters.base import Running
from orcui.adapters.claude.config import config_folder
from orcui.host.files import read_json
from orcui.model.observation import Seen, Session

GAUGES = "gauges.json"  # in the agent's home, kept by status_line.py
_STATES: dict[str, Seen] = {"busy": "busy", "idle": "idle", "shell": "idle", "waiting": "waiting"}
_LONGEST_FOLDER_NAME = 200  # the CLI cuts a longer one, and adds a hash
_CLOCK_SLACK_S = 60


class _Status(msgspec.Struct, rename="camel"):
    session_id: str
    cwd: str
    status: str = ""
    updated_at: float | None = None  # in milliseconds


class _Gauges(msgspec.Struct):
    conversation: str | None = None
    transcript: str | None = None
    cost_usd: float | None = None
    context_percent: float | None = None
    weekly_percent: float | None = None


def status_file(running: Running) -> Path:
    return config_folder(running.env) / "sessions" / f"{running.pid}.json"


def session(running: Running) -> Session:
    status = read_json(status_file(running), _Status)
    # A killed process leaves its file for the next one that gets its pid.
    if status and status.updated_at and status.updated_at / 1000 < running.started - _CLOCK_SLACK_S:
        status = None
    gauges = read_json(running.home / GAUGES, _Gauges) or _Gauges()
    conversation = status.session_id if status else gauges.conversation or running.conversation
    current = gauges.conversation == conversation
    transcript = gauges.transcript if current else None
    if conversation and not transcript:
        transcript = str(_transcript(running, status.cwd if status else str(running.cwd), conversation))
    return Session(
        conversation=conversation,
        transcript=transcript,
        status=_STATES.get(status.status) if status else None,
        cost_usd=gauges.cost_usd,
        context_percent=gauges.context_percent if current else None,
        weekly_percent=gauges.weekly_percent,
    )


def _transcript(running: Running, folder: str, conversation: str) -> Path:
    name = f"{conversation}.jsonl"
    if running.transcript and (known := Path(running.transcript)).name == name and known.exists():
        return known
    projects = config_folder(running.env) / "projects"
    slug = re.sub(r"[^A-Za-z0-9]", "-", folder)
    usual = projects / slug / name
    if len(slug) > _LONGEST_FOLDER_NAME:
        return next(
            projects.glob(f"{slug[:_LONGEST_FOLDER_NAME]}*/{name}"), projects / slug[:_LONGEST_FOLDER_NAME] / name
        )
    return usual
