"""The JSON Lines files in which CLIs keep their conversations. One may be huge, so nothing reads it whole."""

import json
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

Row = dict[str, Any]

ID_LENGTH = 36  # of a conversation's UUID
_PART_BYTES = 1_000_000


def time_of(row: Row, key: str = "timestamp") -> float:
    return datetime.fromisoformat(row[key]).timestamp()


def first_row(file: Path) -> Row:
    with file.open("rb") as rows:
        row: Row = json.loads(rows.readline())
    return row


def has_row_with(file: Path, words: bytes) -> bool:
    """For words that stand near the start of a row, since a long one is read in parts."""
    with file.open("rb") as rows:
        return any(words in part for part in iter(partial(rows.readline, _PART_BYTES), b""))
