"""Which conversation a Gemini CLI process holds. It keeps no file open and records no process id."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from glob import escape
from pathlib import Path
from typing import NamedTuple

from orcui.adapters.argv import invocation
from orcui.adapters.base import Running
from orcui.adapters.gemini.command_line import COMMAND_LINE, OPTIONS, PICKS_CONVERSATION, RESUME
from orcui.adapters.gemini.config import project_folder
from orcui.adapters.owners import claim, peers
from orcui.adapters.transcripts import ID_LENGTH, first_row, has_row_with, time_of
from orcui.model.observation import Session

_START_S = 120
_CLEAR_S = 10
_CLEARS = ("/clear", "/new")
_SWITCHES = ("/resume", "/chat resume")


class _Chat(NamedTuple):
    file: Path
    id: str
    begun: float


def session(running: Running) -> Session:
    project = project_folder(running.env, running.cwd)
    if not project:
        return Session()
    chats = _written_since(project, running.started)
    first = _named(invocation(running.argv).args) or _first(running, chats)
    conversation = first and _after_clearing(project, first, running.started, chats)
    if not conversation:
        return Session()
    return Session(conversation, str(chats[conversation].file) if conversation in chats else None)


def can_resume(env: Mapping[str, str], folder: Path, conversation: str) -> bool:
    """The CLI exits if it is asked for a conversation of another folder, or one in which nothing was said."""
    project = project_folder(env, folder)
    files = project.glob(f"chats/session-*-{escape(conversation[:8])}.jsonl") if project else ()
    return any(has_row_with(file, b'"type":"gemini"') for file in files)


def _named(args: list[str]) -> str | None:
    """--resume also takes `latest` or a number."""
    return next((value for value in OPTIONS.values(args, (*RESUME, "--session-id")) if len(value) == ID_LENGTH), None)


def _first(running: Running, chats: dict[str, _Chat]) -> str | None:
    """The conversation that a process began with, when its command line does not say."""
    if OPTIONS.has(invocation(running.argv).args, RESUME):
        older = [chat.id for chat in chats.values() if chat.begun < running.started]
        return older[0] if len(older) == 1 else next((each for each in older if each == running.conversation), None)
    here = [(peer, invocation(peer.argv).args) for peer in peers(running.pid, running.cwd, COMMAND_LINE.is_program)]
    named = {_named(args) for _, args in here}
    starts = {peer.pid: peer.started for peer, args in here if not OPTIONS.has(args, PICKS_CONVERSATION)}
    if len(starts) > 1:  # a neighbour's conversation counts even if it has lain idle since we started
        chats = chats and _written_since(next(iter(chats.values())).file.parents[1], min(starts.values()))
    owners = claim(starts, {chat.id: chat.begun for chat in chats.values() if chat.id not in named}, _START_S)
    return next((owners.get(peer.pid) for peer, _ in here if peer.ours), None)


def _after_clearing(project: Path, first: str, started: float, chats: dict[str, _Chat]) -> str | None:
    """The prompt log files a process's commands under its first conversation. /clear begins another at once."""
    log = project / "logs.json"
    try:
        commands = _switches(log, log.stat().st_mtime_ns)
    except (OSError, ValueError):
        commands = []
    ours, current = {first}, first
    for conversation, time, clears in commands:
        if conversation in ours and time >= started:
            following = [chat for chat in chats.values() if clears and 0 <= chat.begun - time <= _CLEAR_S]
            current = min(following, key=lambda chat: chat.begun).id if following else ""
            ours.add(current)
    return current or None


@lru_cache(maxsize=16)
def _switches(log: Path, modified_ns: int) -> list[tuple[str, float, bool]]:
    return [
        (row["sessionId"], time_of(row), command in _CLEARS)
        for row in json.loads(log.read_bytes())
        if (command := row["message"].strip()) in _CLEARS or command.startswith(_SWITCHES)
    ]


def _written_since(project: Path, time: float) -> dict[str, _Chat]:
    """On a resume, some versions begin a second file for the conversation, and go on writing to the first."""
    chats = []
    for file in project.glob("chats/session-*.jsonl"):
        with suppress(OSError, ValueError, KeyError):  # just made, or just removed
            if (written := file.stat().st_mtime) >= time:
                chats.append((written, _chat(file)))
    return {chat.id: chat for _, chat in sorted(chats)}


@lru_cache(maxsize=256)
def _chat(file: Path) -> _Chat:
    header = first_row(file)
    return _Chat(file, header["sessionId"], time_of(header, "startTime"))
