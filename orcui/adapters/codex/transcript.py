"""Reading a Codex rollout file."""

from collections.abc import Iterator, Sequence

from orcui.adapters.api_errors import failed_turn
from orcui.adapters.transcripts import Row, keep_earlier, take_earlier, time_of
from orcui.model.observation import Compacted, Edited, Entry, Heard, Spent, Tokens, Turn


def read_transcript(rows: Sequence[Row], memo: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    for row in rows:
        if isinstance(payload := row.get("payload"), dict) and "timestamp" in row:
            kind = payload.get("type") if row.get("type") == "event_msg" else row.get("type")
            entries.extend(_read(kind, payload, time_of(row), memo))
    return entries


def tokens(usage: Row) -> Tokens:
    """The API's input includes what was cached, and its output the reasoning."""
    read, written = usage.get("cached_input_tokens") or 0, usage.get("cache_write_input_tokens") or 0
    fresh = max((usage.get("input_tokens") or 0) - read - written, 0)
    return Tokens(fresh, usage.get("output_tokens") or 0, read, written)


def _read(kind: object, payload: Row, time: float, memo: dict[str, str]) -> Iterator[Entry]:
    match kind, payload:
        case "task_started", _:
            memo["turn"] = "empty"
            memo.pop("background", None)
            memo.pop("said", None)
            take_earlier(memo)
        case "response_item", {"role": "assistant", "content": list(parts)} if payload.get("phase") != "commentary":
            if said := memo.get("said"):
                keep_earlier(memo, said)
            memo["said"] = "".join(part.get("text", "") for part in parts)
        case "response_item", {"call_id": _}:  # what it said before calling a tool was no stop
            memo.pop("said", None)
        case "item_completed", {"item": {"type": "UserMessage", "content": list(parts)}}:
            memo["turn"] = "asked"
            yield Heard(time, "".join(part.get("text", "") for part in parts))
        case "user_message", {"message": str(text)}:  # the older format
            memo["turn"] = "asked"
            yield Heard(time, text)
        case "item_completed", {"item": {"type": "FileChange", "status": "completed", "changes": dict(changes)}}:
            yield Edited(time, tuple(changes))
        case "patch_apply_end", {"success": True, "changes": dict(changes)}:  # the older format
            yield Edited(time, tuple(changes))
        case "compacted", _:
            if memo.get("turn") == "empty":
                memo["turn"] = "compaction"
            yield Compacted(time)
        case "world_state", {"state": {"command_sessions": {"sessions": dict(sessions)}}}:
            running = {key for key, each in sessions.items() if each and each.get("status") == "Running"}
            known = set(memo.get("commands", "").split())
            began = set(memo.get("background", "").split()) - (sessions.keys() - running) | (running - known)
            memo["commands"], memo["background"] = " ".join(sorted(known | running)), " ".join(sorted(began))
        case "token_count", {"info": {"total_token_usage": dict(total), "last_token_usage": dict(last)} as info}:
            # The event is repeated, with the same total, whenever something else about it changes.
            if (mark := str(total.get("total_tokens"))) != memo.get("total"):
                memo["total"] = mark
                window = info.get("model_context_window")
                yield Spent(time, tokens(last), 100 * last.get("total_tokens", 0) / window if window else None)
        case "turn_aborted", _:
            yield Turn(time, payload.get("turn_id") or str(time), end="interrupted")
        case "task_complete", _:
            yield from _completed(payload, time, memo)


def _completed(payload: Row, time: float, memo: dict[str, str]) -> Iterator[Turn]:
    turn = payload.get("turn_id") or str(time)
    reply = payload.get("last_agent_message") or ""
    earlier = take_earlier(memo)
    memo.pop("said", None)
    if error := payload.get("error"):
        yield failed_turn(time, turn, error.get("message", ""))
    elif reply or memo.get("turn") != "compaction":  # /compact runs as a turn of its own
        yield Turn(time, turn, reply, background=bool(memo.get("background")), earlier=earlier)
