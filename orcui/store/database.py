"""Opening the SQLite file: its format, and its faults in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from orcui.model.errors import OrcuiError

BUSY_TIMEOUT_S = 5

# Entry N takes a store from format N to N + 1. A released entry never changes.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (kind, id))",
        """CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, kind TEXT NOT NULL,
           actor TEXT NOT NULL, text TEXT NOT NULL, agent TEXT, task TEXT, ref TEXT, evidence TEXT NOT NULL)""",
        "CREATE INDEX events_by_time ON events (time)",
        "CREATE INDEX events_by_kind ON events (kind)",
        "CREATE INDEX events_by_agent ON events (agent) WHERE agent IS NOT NULL",
        "CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL",
        "CREATE INDEX events_by_ref ON events (ref) WHERE ref IS NOT NULL",
        """CREATE TABLE ledger (time REAL NOT NULL, agent TEXT NOT NULL, what TEXT NOT NULL, amount REAL NOT NULL,
           task TEXT, generation INTEGER NOT NULL, upkeep TEXT)""",
        "CREATE INDEX ledger_by_time ON ledger (time)",
        """CREATE TABLE inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, command TEXT NOT NULL,
           caller TEXT NOT NULL, reply TEXT)""",
        "CREATE INDEX inbox_waiting ON inbox (id) WHERE reply IS NULL",
    ),
)
FORMAT = len(MIGRATIONS)


class StoreError(OrcuiError):
    pass


class DamagedStoreError(StoreError):
    """Waiting will not mend it."""


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise StoreError(f"Another program holds {path} locked. Close it, then try again.") from None
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise StoreError(f"Cannot write {path}: {error}. Check that the disk is not full or read-only.") from None
        raise DamagedStoreError(
            f"The store {path} is damaged ({error}) and has been left as it is. Move it aside to start afresh."
        ) from None


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def _format(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise DamagedStoreError(
            f"The store {path} has format {version}, from a newer orcui; this one reads up to {FORMAT}. Upgrade orcui."
        )
    return version


def connect(path: Path, *, write: bool) -> sqlite3.Connection | None:
    """A writer makes or migrates the store. A reader gets None if there is none yet."""
    if not path.exists():
        if not write:
            return None
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    with plain_errors(path):
        address = f"{path.as_uri()}?mode={'rw' if write else 'ro'}"
        db = sqlite3.connect(address, uri=True, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        try:
            version = _format(db, path)
            if write:
                db.execute("PRAGMA synchronous = NORMAL")
                if version < FORMAT:
                    _migrate(db, path)
            elif version == 0:
                db.close()
                return None
        except BaseException:
            db.close()
            raise
        return db


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    with transaction(db, write=True):
        for statements in MIGRATIONS[_format(db, path) :]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT}")


def verify(path: Path) -> None:
    """Read the whole file, and raise if any of it is damaged."""
    if db := connect(path, write=False):
        with closing(db), plain_errors(path):
            if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))
