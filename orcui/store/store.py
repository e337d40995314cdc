"""Reading and writing a project's store."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec import DecodeError, json, structs

from orcui.model.agent import Agent
from orcui.model.command import AnyCommand, Caller, Command, Reply, Request
from orcui.model.event import Attention, Event, Tally
from orcui.model.job import Job
from orcui.model.message import Message
from orcui.model.pull import Pull
from orcui.model.settings import Config
from orcui.model.state import Meta, Pulse, State
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.store.database import connect, format_of, keep_copy, plain_errors, transaction
from orcui.store.schema import FORMAT, TABLES
from orcui.store.task_cache import Hide, TaskCache

# The fields of State, each stored as one record or as one record an entry.
_JSON_BATCH = 400  # one string of them all, or one for each, takes twice as long
_SINGLE = {"meta": Meta, "pulse": Pulse, "config": Config}
_MANY = {
    "agents": Agent,
    "teams": Team,
    "tasks": Task,
    "messages": Message,
    "jobs": Job,
    "attention": Attention,
    "pulls": Pull,
}
Records = dict[str, dict[str, bytes]]  # by kind and id
_ALL_BUT_TASKS = "SELECT kind, id, data FROM records WHERE kind < 'tasks' OR kind > 'tasks' ORDER BY +rowid"  # by index
_encode = json.Encoder().encode


def _text(value: object) -> str:
    return _encode(value).decode()


def _records(db: sqlite3.Connection, path: Path) -> list[tuple[str, str, str]]:
    rows = db.execute("SELECT kind, id, data FROM records ORDER BY rowid").fetchall()
    if format_of(db, path) == 1:
        from orcui.store.format_1 import upgraded

        return upgraded(rows)
    return rows


def _encoded(state: State) -> Records:
    single = {kind: {"": _encode(getattr(state, kind))} for kind in _SINGLE}
    return single | {kind: {id: _encode(item) for id, item in getattr(state, kind).items()} for kind in _MANY}


def _write(db: sqlite3.Connection, before: Records, now: Records) -> None:
    for kind, records in now.items():
        if records == (old := before.get(kind, {})):
            continue
        db.executemany("DELETE FROM records WHERE kind = ? AND id = ?", [(kind, id) for id in old.keys() - records])
        db.executemany(
            "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET data = excluded.data",
            [(kind, id, data.decode()) for id, data in records.items() if old.get(id) != data],
        )
        if kind == "tasks":  # a task is in one place or the other
            db.executemany("DELETE FROM closed_tasks WHERE id = ?", [(id,) for id in records.keys() - old])
            db.execute("UPDATE task_writes SET count = count + 1")


def _close(db: sqlite3.Connection, tasks: Sequence[Task]) -> None:
    rows = [(t.id, t.number, t.changed, t.source and t.source.path, _text(t.as_json()), _text(t)) for t in tasks]
    db.executemany("REPLACE INTO closed_tasks VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)


class Store:
    """One connection, safe to share between threads. A store that does not exist yet reads as empty."""

    def __init__(self, path: Path, *, write: bool) -> None:
        self.path = path
        self._write = write
        self._db: sqlite3.Connection | None = None
        self._lock = Lock()
        self._saved: Records = {}
        self._fetched: tuple[object, Sequence[str]] = None, ()
        self._tasks = TaskCache()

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

    def migrate(self) -> None:
        """For the engine alone, once it holds the lock: an older one may be running until then. All or nothing."""
        with self._writing() as db:
            if (version := format_of(db, self.path)) == FORMAT:
                return
            keep_copy(self.path, version)
            state = self._decode(_records(db, self.path))
            for statement in (*chain(*TABLES[version:]), "DELETE FROM records", f"PRAGMA user_version = {FORMAT}"):
                db.execute(statement)
            _close(db, state.pop_closed())
            _write(db, {}, _encoded(state))

    def load(self, mask: Callable[[State], Hide] | None = None) -> State:
        """`mask` may give a function through which each record's JSON then passes."""
        rows: list[tuple[str, str, str]] = []
        tasks: Sequence[str] | None = None
        with self._open() as db:
            if db:
                with transaction(db, write=False):
                    if self._write or format_of(db, self.path) == 1:
                        rows = _records(db, self.path)
                    else:
                        rows, tasks = db.execute(_ALL_BUT_TASKS).fetchall(), self._task_records(db)
        state = self._decode(rows)
        if hide := mask(state) if mask else None:
            state = self._decode([(kind, id, hide(data)) for kind, id, data in rows])
        elif self._write:
            self._saved = {}
            for kind, id, data in rows:
                self._saved.setdefault(kind, {})[id] = data.encode()
        if tasks is not None:
            with plain_errors(self.path):
                state.tasks = self._tasks.decoded(tasks, hide)
        return state

    def pulse(self) -> Pulse:
        rows = self._rows("SELECT data FROM records WHERE kind = 'pulse'")
        with plain_errors(self.path):
            return json.decode(rows[0][0], type=Pulse) if rows else Pulse()

    def _task_records(self, db: sqlite3.Connection) -> Sequence[str]:
        """The same list for as long as none has been written."""
        if (revision := db.execute("SELECT count FROM task_writes").fetchall()) != self._fetched[0]:
            rows = db.execute("SELECT data FROM records WHERE +kind = 'tasks' ORDER BY rowid")
            self._fetched = revision, [data for (data,) in rows]
        return self._fetched[1]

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
        self,
        state: State,
        events: Sequence[Event],
        tallies: Sequence[Tally],
        replies: Mapping[int, Reply],
        closed: Sequence[Task] = (),
    ) -> None:
        """What changed since `load` or the last call, all or nothing. `closed` are tasks that have left the state."""
        now = _encoded(state)
        with self._writing() as db:
            _write(db, self._saved, now)
            _close(db, closed)
            db.executemany(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(e.time, e.kind, e.actor, e.text, e.agent, e.task, e.ref, _text(e.evidence)) for e in events],
            )
            db.executemany("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?)", map(structs.astuple, tallies))
            db.executemany(
                "UPDATE inbox SET reply = ? WHERE id = ?", [(_text(reply), id) for id, reply in replies.items()]
            )
        self._saved = now

    def _closed_rows(self, query: str, *values: object) -> list[Any]:
        """Format 1 keeps its closed tasks among the records."""
        return self._rows(query, *values) if self._rows("PRAGMA user_version") > [(1,)] else []

    def closed_tasks(
        self,
        *,
        id: str | None = None,
        source: str | None = None,
        since: float = 0,
        limit: int = -1,
        mask: Callable[[str], str] = str,
    ) -> list[Task]:
        """Of those that have left the state, the newest `limit` that match, oldest first."""
        tests: dict[str, object] = {"id = ?": id, "source = ?": source, "time >= ?": since or None}
        chosen = {test: value for test, value in tests.items() if value is not None}
        query = f"SELECT data FROM closed_tasks WHERE {' AND '.join(chosen) or 1} ORDER BY time DESC LIMIT ?"
        rows = self._closed_rows(query, *chosen.values(), limit)
        with plain_errors(self.path):
            return [json.decode(mask(data), type=Task) for (data,) in reversed(rows)]

    def closed_as_json(self, after: int, before: float = float("inf")) -> Iterator[str]:
        """The public forms of those between two numbers, in order, in batches that are joined by commas."""
        if before == after + 1:  # as between most open tasks
            return
        found = self._closed_rows("SELECT max(number) FROM closed_tasks WHERE number < ?", before)
        last = next((number or 0 for (number,) in found), 0)
        # The index gives the order. Sorting in a subquery would copy each row once more.
        batch = "SELECT group_concat(public) FROM closed_tasks INDEXED BY closed_in_order WHERE number BETWEEN ? AND ?"
        for first in range(after + 1, last + 1, _JSON_BATCH):
            rows = self._rows(batch, first, min(first + _JSON_BATCH - 1, last))
            yield from (text for (text,) in rows if text)

    def last_closed(self) -> int:
        """Changes when a task leaves the state."""
        return next((seq or 0 for (seq,) in self._closed_rows("SELECT max(seq) FROM closed_tasks")), 0)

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

    def task_tallies(self, since: float) -> list[Tally]:
        """What was spent on tasks, summed."""
        query = """SELECT max(time), agent, what, sum(amount), task, generation FROM ledger
            WHERE time >= ? AND task IS NOT NULL GROUP BY task, agent, generation, what"""
        return [Tally(*row) for row in self._rows(query, since)]

    def spans(self, after: float) -> Iterator[Tally]:
        """The tallies of time alone."""
        query = "SELECT time, agent, what, amount FROM ledger WHERE time > ? AND what GLOB 'time:*' ORDER BY time"
        return (Tally(*row) for row in self._rows(query, after))

    def prune(self, before: float, inbox_before: float) -> None:
        """A bounded bite, so that no tick waits long for it."""
        with self._writing() as db:
            for table in ("events", "ledger"):
                db.execute(
                    f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE time < ? LIMIT 20000)",
                    (before,),
                )
            db.execute("DELETE FROM inbox WHERE time < ? AND reply IS NOT NULL", (inbox_before,))


def stored(path: Path) -> State:
    with closing(Store(path, write=False)) as store:
        return store.load()
