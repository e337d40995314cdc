"""Reading and writing a project's store."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec import DecodeError, json, structs

from orcui.model.agent import Agent
from orcui.model.command import AnyCommand, Caller, Command, Reply, Request
from orcui.model.effect import Job
from orcui.model.event import Attention, Event, Tally
from orcui.model.message import Message
from orcui.model.settings import Config
from orcui.model.state import Meta, Pulse, State
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.store.database import connect, plain_errors, transaction

# The fields of State, each stored as one record or as one record an entry.
_SINGLE = {"meta": Meta, "pulse": Pulse, "config": Config}
_MANY = {"agents": Agent, "teams": Team, "tasks": Task, "messages": Message, "jobs": Job, "attention": Attention}
_encode = json.Encoder().encode


def _text(value: object) -> str:
    return _encode(value).decode()


class Store:
    """One connection, safe to share between threads. A store that does not exist yet reads as empty."""

    def __init__(self, path: Path, *, write: bool) -> None:
        self.path = path
        self._write = write
        self._db: sqlite3.Connection | None = None
        self._lock = Lock()
        self._saved: dict[str, dict[str, bytes]] = {}

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection | None]:
        with self._lock, plain_errors(self.path):
            self._db = self._db or connect(self.path, write=self._write)
            yield self._db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._open() as db:
            assert db is not None
            with transaction(db, write=True):
                yield db

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._open() as db:
            return db.execute(query, values).fetchall() if db else []

    def share(self) -> None:
        """Let readers and the writer work at once. The mode stays with the file."""
        self._rows("PRAGMA journal_mode = WAL")

    def load(self, mask: Callable[[State], Callable[[str], str] | None] | None = None) -> State:
        """`mask` may give a function through which each record's JSON then passes."""
        rows = self._rows("SELECT kind, id, data FROM records ORDER BY rowid")
        state = self._decode(rows)
        if mask and (hide := mask(state)):
            return self._decode([(kind, id, hide(data)) for kind, id, data in rows])
        if self._write:
            self._saved = {}
            for kind, id, data in rows:
                self._saved.setdefault(kind, {})[id] = data.encode()
        return state

    def _decode(self, rows: Sequence[tuple[str, str, str]]) -> State:
        state = State()
        with plain_errors(self.path):
            for kind, id, data in rows:
                if kind in _SINGLE:
                    setattr(state, kind, json.decode(data, type=_SINGLE[kind]))
                else:
                    getattr(state, kind)[id] = json.decode(data, type=_MANY[kind])
        return state

    def record(
        self, state: State, events: Sequence[Event], tallies: Sequence[Tally], replies: Mapping[int, Reply]
    ) -> None:
        """What changed since `load` or the last call, all or nothing."""
        now = {kind: {"": _encode(getattr(state, kind))} for kind in _SINGLE}
        now |= {kind: {id: _encode(item) for id, item in getattr(state, kind).items()} for kind in _MANY}
        with self._writing() as db:
            for kind, records in now.items():
                if records == (old := self._saved.get(kind, {})):
                    continue
                db.executemany(
                    "DELETE FROM records WHERE kind = ? AND id = ?", [(kind, id) for id in old.keys() - records.keys()]
                )
                db.executemany(
                    "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET data = excluded.data",
                    [(kind, id, data.decode()) for id, data in records.items() if old.get(id) != data],
                )
            db.executemany(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(e.time, e.kind, e.actor, e.text, e.agent, e.task, e.ref, _text(e.evidence)) for e in events],
            )
            db.executemany("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?)", map(structs.astuple, tallies))
            db.executemany(
                "UPDATE inbox SET reply = ? WHERE id = ?", [(_text(reply), id) for id, reply in replies.items()]
            )
        self._saved = now

    def submit(self, command: Command, caller: Caller | None, time: float) -> int:
        with self._writing() as db:
            row = db.execute("INSERT INTO inbox VALUES (NULL, ?, ?, ?, NULL)", (time, _text(command), _text(caller)))
        return row.lastrowid or 0

    def withdraw(self, request: int) -> bool:
        """Take a command back, unless an engine has answered it."""
        with self._writing() as db:
            return db.execute("DELETE FROM inbox WHERE id = ? AND reply IS NULL", (request,)).rowcount == 1

    def requests(self) -> list[Request]:
        found = []
        for id, command, caller in self._rows("SELECT id, command, caller FROM inbox WHERE reply IS NULL ORDER BY id"):
            try:
                found.append(
                    Request(id, json.decode(command, type=AnyCommand), json.decode(caller, type=Caller | None))
                )
            except DecodeError:  # from a newer orcui; it is refused, and must not hold up the rest
                found.append(Request(id, Command()))
        return found

    def reply(self, request: int) -> Reply | None:
        rows = self._rows("SELECT reply FROM inbox WHERE id = ? AND reply IS NOT NULL", request)
        return json.decode(rows[0][0], type=Reply) if rows else None

    def last_seq(self) -> int:
        return next((seq or 0 for (seq,) in self._rows("SELECT max(seq) FROM events")), 0)

    def events(
        self,
        *,
        after: int = 0,
        limit: int = 200,
        since: float = 0,
        agent: str | None = None,
        task: str | None = None,
        ref: str | None = None,
        kinds: tuple[str, ...] = (),
    ) -> list[Event]:
        """The newest `limit` that match, oldest first. A limit of -1 is none."""
        tests: dict[str, object] = {
            "seq > ?": after,
            "time >= ?": since,
            "agent = ?": agent,
            "task = ?": task,
            "ref = ?": ref,
        }
        chosen = {test: value for test, value in tests.items() if value}
        where = [*chosen, f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1"]
        rows = self._rows(
            f"SELECT * FROM events WHERE {' AND '.join(where)} ORDER BY seq DESC LIMIT ?",
            *chosen.values(),
            *kinds,
            limit,
        )
        return [
            Event(time, kind, actor, text, name, about, story, json.decode(evidence), seq)
            for seq, time, kind, actor, text, name, about, story, evidence in reversed(rows)
        ]

    def tallies(self, since: float) -> list[Tally]:
        return [Tally(*row) for row in self._rows("SELECT * FROM ledger WHERE time >= ? ORDER BY rowid", since)]

    def prune(self, before: float, inbox_before: float) -> None:
        """A bounded bite, so that no tick waits long for it."""
        with self._writing() as db:
            for table in ("events", "ledger"):
                db.execute(
                    f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE time < ? LIMIT 20000)",
                    (before,),
                )
            db.execute("DELETE FROM inbox WHERE time < ? AND reply IS NOT NULL", (inbox_before,))
