"""The JSON Lines files in which CLIs keep their conversations. One may be huge, so nothing reads it whole."""

import json
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

Row = dict[str, Any]

ID_LENGTH = 36  # of a conversation's UUID
_PART_BYTES = 1_000_000
_EARLIER = "earlier"  # in a reader's memo
_MOST_EARLIER = 10


def time_of(row: Row, key: str = "timestamp") -> float:
    return datetime.fromisoformat(row[key]).timestamp()


def keep_earlier(memo: dict[str, str], reply: str) -> None:
    """A reply with which the model stopped, before a hook of the user's made it go on."""
    memo[_EARLIER] = json.dumps([*take_earlier(memo), reply][-_MOST_EARLIER:])


def take_earlier(memo: dict[str, str]) -> tuple[str, ...]:
    return tuple(json.loads(memo.pop(_EARLIER, "[]")))


def first_row(file: Path) -> Row:
    with file.open("rb") as rows:
        row: Row = json.loads(rows.readline())
    return row


def has_row_with(file: Path, words: bytes) -> bool:
    """For words that stand near the start of a row, since a long one is read in parts."""
    with file.open("rb") as rows:
        return any(words in part for part in iter(partial(rows.readline, _PART_BYTES), b""))
