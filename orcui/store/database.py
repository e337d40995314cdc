"""Opening the SQLite file: its format, and its faults in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import msgspec

from orcui.model.errors import OrcuiError
from orcui.store.schema import FORMAT, TABLES

BUSY_TIMEOUT_S = 5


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


def format_of(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise DamagedStoreError(
            f"The store {path} has format {version}, from a newer orcui; this one reads up to {FORMAT}. Upgrade orcui."
        )
    return version


def connect(path: Path, *, write: bool) -> sqlite3.Connection | None:
    """A writer makes the store, and leaves an older one as it is. A reader gets None if there is none yet."""
    if not path.exists():
        if not write:
            return None
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    with plain_errors(path):
        address = f"{path.as_uri()}?mode={'rw' if write else 'ro'}"
        db = sqlite3.connect(address, uri=True, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        try:
            version = format_of(db, path)
            db.execute("PRAGMA cache_size = -256")  # in kB; more would only fill with old events and closed tasks
            if write:
                db.execute("PRAGMA synchronous = NORMAL")
                if version == 0:
                    _create(db, path)
            elif version == 0:
                db.close()
                return None
        except BaseException:
            db.close()
            raise
        return db


def _create(db: sqlite3.Connection, path: Path) -> None:
    with transaction(db, write=True):
        if format_of(db, path) == 0:  # another may have been quicker
            for statement in chain(*TABLES):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {FORMAT}")


def keep_copy(path: Path, version: int) -> None:
    """Beside the store's folder, which an agent may write to. The caller holds the store's write lock."""
    copy = path.parent.with_name(f"store-format-{version}.db")
    draft = copy.with_suffix(".new")
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    source = connect(path, write=False)
    assert source is not None
    with closing(source), closing(sqlite3.connect(draft)) as target:
        target.execute("PRAGMA journal_mode = OFF")
        source.backup(target)
        target.execute("PRAGMA journal_mode = DELETE")
    draft.replace(copy)


def verify(path: Path) -> None:
    """Read the whole file, and raise if any of it is damaged."""
    if db := connect(path, write=False):
        with closing(db), plain_errors(path):
            if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))
