"""The files between the engine and a program that runs an agent again and again: messages in, and turns out."""

import os
import sys
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from orcui.adapters.base import Adapter, Launch, Plan, Running
from orcui.host.files import read_json
from orcui.host.paths import write_private
from orcui.model.observation import Entry, Heard, Seen, Session
from orcui.model.text import plain

POSTS = "posts.jsonl"  # in the agent's home. Each launch empties it, so a message never outlives its generation.
JOURNAL = "ORCUI_RUNS"  # in the agent's environment: the path of this generation's journal


class JournalAdapter(Adapter):
    """The engine's side."""

    shows_draft = False

    def session(self, running: Running) -> Session:
        journal = running.env.get(JOURNAL)
        return (read_json(Path(journal).with_suffix(".json"), Session) if journal else None) or Session()

    def read_transcript(self, rows: Sequence[dict[str, Any]], memo: dict[str, str]) -> list[Entry]:
        entries: list[Entry] = []
        for row in rows:
            with suppress(msgspec.ValidationError):
                entries.append(msgspec.convert(row, Entry))
        return entries


def launch(plan: Plan, module: str, setup: Path, files: dict[Path, str], **env: str) -> Launch:
    """Of a module that keeps a new journal. `setup`, one of the files, tells it what to run."""
    env[JOURNAL] = str(plan.home / f"runs-{uuid.uuid4().hex[:12]}.jsonl")
    return Launch([sys.executable, "-P", "-m", module, str(setup)], env, {**files, plan.home / POSTS: ""})


def post(home: Path, message: str, text: str) -> bool:
    """False if that message is there already."""
    path = home / POSTS
    with path.open("ab") as file:
        if any(known == message for known, _ in _posts(path.read_bytes())):
            return False
        file.write(msgspec.json.encode((message, plain(text))) + b"\n")
    return True


def _posts(data: bytes) -> list[tuple[str, str]]:
    return [msgspec.json.decode(line, type=tuple[str, str]) for line in data.split(b"\n")[:-1]]


class Journal:
    """The side of the program in the pane."""

    def __init__(self) -> None:
        self._path = Path(os.environ[JOURNAL])
        self._path.touch()
        self._posts = self._path.with_name(POSTS)
        self._taken = 0
        self._runs = 0
        self._cost_usd: float | None = None

    def has_posts(self) -> bool:
        return self._posts.stat().st_size > self._taken

    def take_posts(self) -> list[str]:
        with self._posts.open("rb") as file:
            file.seek(self._taken)
            data = file.read()
        self._taken += data.rfind(b"\n") + 1
        return [text for _, text in _posts(data)]

    def heard(self, texts: Sequence[str]) -> None:
        self.add(*(Heard(time.time(), text) for text in texts))

    def turn_id(self) -> str:
        self._runs += 1
        return f"{self._path.stem}-{self._runs}"

    def add(self, *entries: Entry, cost_usd: float | None = None) -> None:
        with self._path.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(entries))
        if cost_usd is not None:
            self._cost_usd = (self._cost_usd or 0) + cost_usd

    def report(self, status: Seen | None) -> None:
        known = Session(None, str(self._path), status, self._cost_usd)
        write_private(self._path.with_suffix(".json"), msgspec.json.encode(known))
