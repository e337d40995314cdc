"""Claude Code's transcript: a row for each block of each message, among many rows of other kinds."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from orcui.adapters.claude.failures import Failure, classify
from orcui.adapters.transcripts import Row, keep_earlier, take_earlier, time_of
from orcui.model.observation import Compacted, Edited, Entry, Heard, Spent, Tokens, Turn

_INTERRUPT = "[Request interrupted by user"
_OWN_PROMPT = re.compile(r"\s*<(command-|local-command-|bash-|task-notification|system-reminder)")
_ENDED_TASK = re.compile(r"<task-id>([^<]+)</task-id>.*?<status>", re.DOTALL)
_FAULTS = {  # for a wording that is not known
    "authentication_failed": Failure("error", "login"),
    "billing_error": Failure("limited", "credit"),
    "invalid_request": Failure("error", "rejected"),
    "rate_limit": Failure("limited", "passing"),
}
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")

# The memo's keys. All but the last are forgotten with the turn.
_EDITS = "edits"  # the file of each edit that has no result yet, by the id of its call
_REPLY = "reply"  # present once the model has spoken
_REPLY_OF = "reply_of"  # the message that the reply comes from
_CALLED = "called"  # the last message that called a tool
_TASKS = "tasks"  # background commands that the turn began, and that still run
_COUNTED = "counted"  # the last message whose tokens were counted, and its output so far


def read_transcript(rows: Sequence[Row], memo: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    for row in rows:
        entries.extend(_edits(row, memo))
        reader = (_SUBAGENT_READERS if row.get("isSidechain") else _READERS).get(row.get("type", ""))
        if reader and "timestamp" in row:
            entries.extend(reader(row, time_of(row), memo))
    return entries


def tool_calls(rows: Sequence[Row]) -> list[tuple[str, str]]:
    calls: dict[str, tuple[str, str]] = {}
    for row in rows:
        content = None if row.get("isSidechain") else row.get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                given = block["input"]
                calls[block["id"]] = f"{block['name']}: {given.get('command') or json.dumps(given)}", ""
            elif (id := block.get("tool_use_id")) in calls:
                calls[id] = calls[id][0], _text(block.get("content"))
    return list(calls.values())


def tokens(usage: Row) -> Tokens:
    keys = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return Tokens(*(usage.get(key) or 0 for key in keys))


def _edits(row: Row, memo: dict[str, str]) -> Iterator[Edited]:
    content = row.get("message", {}).get("content") if row.get("type") in ("user", "assistant") else None
    for block in content if isinstance(content, list) else ():
        if block.get("type") == "tool_use" and block.get("name") in _EDITORS:
            file = block["input"].get("file_path") or block["input"].get("notebook_path")
            memo[_EDITS] = json.dumps(json.loads(memo.get(_EDITS, "{}")) | {block["id"]: file})
        elif "tool_use_id" in block and _EDITS in memo:
            files = json.loads(memo.pop(_EDITS))
            if (file := files.pop(block["tool_use_id"], None)) and not block.get("is_error"):
                yield Edited(time_of(row), (str(file),))
            if files:
                memo[_EDITS] = json.dumps(files)


def _user(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    if isinstance(result := row.get("toolUseResult"), dict):
        if begun := result.get("backgroundTaskId"):
            memo[_TASKS] = f"{memo.get(_TASKS, '')} {begun}"
        if stopped := result.get("task_id"):
            _forget_task(stopped, memo)
    text = _text(row.get("message", {}).get("content"))
    if text.startswith(_INTERRUPT):
        yield _end(row, time, memo, "interrupted")
    elif _is_users(row, text):
        # A turn that a crash cut off has no end, and what it left must not pass for the next one's.
        _forget_turn(memo)
        yield Heard(time, text)


def _attachment(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    """A queued message that joined the running turn."""
    attachment = row.get("attachment", {})
    if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        text = _text(attachment.get("prompt"))
        if _is_users(attachment, text):
            yield Heard(time, text)


def _assistant(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    message = row.get("message", {})
    text = _text(message.get("content"))
    if row.get("isApiErrorMessage"):
        failure = classify(text)
        memo[_REPLY] = text
        state, fault = failure or _FAULTS.get(row.get("error", ""), Failure("error", "passing"))
        yield replace(_end(row, time, memo, "failed"), fault=fault, limited=state == "limited")
        return
    if message.get("model") == "<synthetic>":
        return
    name = message.get("id", "")
    memo.setdefault(_REPLY, "")
    if text and memo.get(_REPLY_OF, name) not in (name, memo.get(_CALLED)):
        keep_earlier(memo, memo[_REPLY])
    if any(block.get("type") == "tool_use" for block in message.get("content") or () if isinstance(block, dict)):
        memo[_CALLED] = name
    if text:
        memo[_REPLY] = f"{memo[_REPLY]}\n\n{text}" if memo.get(_REPLY_OF) == name else text
        memo[_REPLY_OF] = name
    yield from _spent(row, time, memo)


def _spent(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    """Each row of a message repeats its usage, in which only the output can grow."""
    message = row.get("message", {})
    name, used = message.get("id", ""), tokens(message.get("usage") or {})
    counted, _, output = memo.get(_COUNTED, "").partition(" ")
    new = Tokens(output=max(used.output - int(output), 0)) if output and counted == name else used
    if new.total:
        memo[_COUNTED] = f"{name} {used.output}"
        yield Spent(time, new)


def _system(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    if row.get("subtype") == "compact_boundary":
        yield Compacted(time)
    elif row.get("subtype") == "turn_duration" and _REPLY in memo:
        yield _end(row, time, memo, "finished")


def _queue_operation(row: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    for task in _ENDED_TASK.findall(_text(row.get("content"))):
        _forget_task(task, memo)
    yield from ()


_READERS = {
    "user": _user,
    "attachment": _attachment,
    "assistant": _assistant,
    "system": _system,
    "queue-operation": _queue_operation,
}
_SUBAGENT_READERS = {"assistant": _spent}


def end_turn(memo: dict[str, str], time: float) -> Turn | None:
    return _end({"timestamp": str(time)}, time, memo, "finished") if memo.get(_REPLY) else None


def _end(row: Row, time: float, memo: dict[str, str], end: Literal["finished", "interrupted", "failed"]) -> Turn:
    background = bool(memo.get(_TASKS) or row.get("pendingBackgroundAgentCount"))
    reply, earlier = memo.get(_REPLY, "").strip(), take_earlier(memo)
    _forget_turn(memo)
    return Turn(time, row.get("uuid") or row["timestamp"], reply, end, background, earlier=earlier)


def _forget_turn(memo: dict[str, str]) -> None:
    take_earlier(memo)
    for key in (_EDITS, _REPLY, _REPLY_OF, _CALLED, _TASKS):
        memo.pop(key, None)


def _forget_task(task: str, memo: dict[str, str]) -> None:
    if _TASKS in memo:
        memo[_TASKS] = " ".join(each for each in memo[_TASKS].split() if each != task)


def _is_users(row: Row, text: str) -> bool:
    own = row.get("isMeta") or row.get("isCompactSummary") or row.get("promptSource") == "system"
    human = (row.get("origin") or {}).get("kind", "human") == "human"
    return bool(text) and human and not own and not _OWN_PROMPT.match(text)


def _text(content: str | list[Row] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n\n".join(block["text"] for block in content or () if block.get("type") == "text")
