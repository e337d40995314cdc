"""What has been said since the last look: from the transcript, or from the screen where there is none."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from orcui.adapters.base import Adapter
from orcui.model.agent import Agent
from orcui.model.observation import Cursor, Edited, Entry, Heard, Reading, Spent, Turn
from orcui.model.text import clip, squeezed

FIRST_READ_BYTES = 2_000_000  # of a conversation that was under way before orcui watched
READ_BYTES = 20_000_000  # in one look
BATCH_BYTES = 1_000_000  # in memory at once, besides the row that ends the batch
ROW_BYTES = 8_000_000  # a longer row is passed over
_REMEMBERED_CHARS = 300
_NOTICE_CHARS = 1000


def from_transcript(adapter: Adapter, path: str | None, agent: Agent) -> tuple[list[Entry], Cursor]:
    cursor, begun = agent.observed.cursor, agent.adopted
    entries, read = _read(adapter, path, cursor, begun=begun)
    if not path or read is cursor:
        return entries, read
    # A CLI may draw a whole turn before it writes its first row. Of such a turn only the tokens are news.
    told = float(cursor.on_screen.get("ended", 0))
    entries = [entry for entry in entries if entry.time > told or not isinstance(entry, Heard | Turn)]
    # A subagent's end always shows in the main transcript, so its own need no watching.
    theirs: list[Entry] = []
    subagents = {}
    for file in adapter.subagent_transcripts(Path(path)):
        known = read.subagents.get(file.name) or Cursor(read.since)
        more, subagents[file.name] = _read(adapter, str(file), known, begun=begun)
        theirs += [entry for entry in more if isinstance(entry, Spent | Edited)]
    return [*theirs, *entries], replace(read, subagents=subagents)


def _read(adapter: Adapter, path: str | None, cursor: Cursor, *, begun: bool) -> tuple[list[Entry], Cursor]:
    try:
        size = os.stat(path).st_size if path else 0
    except OSError:
        return [], cursor
    if not path or (path == cursor.path and size == cursor.offset):
        return [], cursor
    if path != cursor.path or size < cursor.offset:
        start = max(0, size - FIRST_READ_BYTES) if begun and cursor.path is None else 0
        cursor = replace(cursor, since=max(cursor.since, cursor.last + 1e-6), path=path, offset=start, memo={})
        cursor = replace(cursor, open=False, failure=None)
    entries, memo, whole = list[Entry](), cursor.memo, 0
    with open(path, "rb") as file:
        file.seek(cursor.offset)
        while whole < READ_BYTES and (lines := _batch(file)):
            more, memo = _entries_of(adapter, list(_rows(lines)), memo)
            entries += more
            whole += sum(map(len, lines))
    failed = cursor.failed
    for entry in entries:
        if isinstance(entry, Heard | Turn):
            failed = entry.time if isinstance(entry, Turn) and entry.end == "failed" else None
    last = max([cursor.last, *(entry.time for entry in entries)])
    live = cursor.live or bool(entries)
    cursor = replace(cursor, offset=cursor.offset + whole, memo=memo, last=last, live=live, failed=failed)
    entries = [entry for entry in entries if entry.time >= cursor.since]
    return entries, _after(replace(cursor, overruled=None) if whole else cursor, entries)


def _after(cursor: Cursor, entries: list[Entry]) -> Cursor:
    last = next((entry for entry in reversed(entries) if not isinstance(entry, Spent | Edited)), None)
    if isinstance(last, Turn):
        failure = replace(last, reply=clip(last.reply, _NOTICE_CHARS)) if last.end == "failed" else None
        return replace(cursor, open=False, failure=failure)
    if last is None:
        return cursor
    marks = [entry for entry in entries if isinstance(entry, Heard | Turn)]
    return replace(cursor, open=isinstance(marks[-1], Heard) if marks else cursor.open, failure=None)


def _batch(file: BinaryIO) -> list[bytes]:
    """The next lines, without one that is still being written. A line that is too long comes in parts."""
    lines, size = [], 0
    while size < BATCH_BYTES:
        line = file.readline(ROW_BYTES)
        if not line.endswith(b"\n") and len(line) < ROW_BYTES:
            file.seek(-len(line), os.SEEK_CUR)
            break
        lines.append(line)
        size += len(line)
    return lines


def last_rows(path: str | None, offset: int = 0) -> list[dict[str, Any]]:
    with suppress(OSError), open(path or os.devnull, "rb") as file:
        file.seek(max(offset, file.seek(0, os.SEEK_END) - FIRST_READ_BYTES))
        return list(_rows(file.read(FIRST_READ_BYTES).split(b"\n")))
    return []


def tool_calls(adapter: Adapter, path: str | None, offset: int = 0) -> list[tuple[str, str]]:
    """Those near the end of a transcript."""
    with suppress(AttributeError, KeyError, TypeError):
        return adapter.tool_calls(last_rows(path, offset))
    return []


def _entries_of(
    adapter: Adapter, rows: list[dict[str, Any]], before: dict[str, str]
) -> tuple[list[Entry], dict[str, str]]:
    """The format is the CLI's to change, so a row that cannot be read is left out."""
    memo = dict(before)
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        return adapter.read_transcript(rows, memo), memo
    if len(rows) <= 1:
        return [], before
    first, memo = _entries_of(adapter, rows[: len(rows) // 2], before)
    second, memo = _entries_of(adapter, rows[len(rows) // 2 :], memo)
    return first + second, memo


def _rows(lines: list[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield msgspec.json.decode(line, type=dict[str, Any])


def from_screen(reading: Reading, cursor: Cursor, now: float) -> tuple[list[Entry], Cursor]:
    if reading.state in ("starting", "unknown", "exited"):
        return [], cursor
    shown, first = dict(cursor.on_screen), not cursor.on_screen
    entries: list[Entry] = []
    failed = cursor.failed
    shown.setdefault("turns", "0")
    prompt, reply = squeezed(reading.last_prompt or "")[:_REMEMBERED_CHARS], squeezed(reading.last_reply or "")
    if prompt and prompt != shown.get("prompt"):
        if not first and not shown.get("prompt", "").startswith(prompt):
            entries.append(Heard(now, reading.last_prompt or ""))
            shown.setdefault("open", "heard")
            failed = None
        shown["prompt"] = prompt
    if reading.state == "busy":
        shown["open"], failed = "busy", None
    elif reading.state != "waiting":
        known, tail = shown.get("reply", ""), reply[-_REMEMBERED_CHARS:]
        new_reply = bool(reply) and not first and not (known and (known.endswith(tail) or tail.endswith(known)))
        has_end = bool(reply) or reading.interrupted or reading.state != "idle"
        if "prompt" not in shown and not has_end:  # nothing has been said: it was a spinner of the CLI's start
            shown.pop("open", None)
        if new_reply or shown.get("open") == "busy" or (shown.get("open") == "heard" and has_end):
            entries.append(_turn(reading, shown, now))
            failed = None
            shown.pop("open", None)
        if "open" not in shown:
            shown["reply"], shown["background"] = tail or known, "yes" * reading.background
    return entries, replace(cursor, on_screen=shown, failed=failed)


def _turn(reading: Reading, shown: dict[str, str], now: float) -> Turn:
    shown["turns"], shown["ended"] = str(int(shown["turns"]) + 1), str(now)
    id = f"screen-{shown['turns']}"
    if reading.state != "idle":
        return Turn(now, id, reading.notice, "failed", fault=reading.fault)
    began_background = reading.background and not shown.get("background")
    return Turn(
        now, id, reading.last_reply or "", "interrupted" if reading.interrupted else "finished", began_background
    )
