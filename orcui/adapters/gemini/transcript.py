"""Reading Gemini CLI's chat file.

It marks no end of a turn. An answer that calls no tool is one, but an answer is first written without its calls, and
again with them a moment later. So a turn's id is that of its prompt, and a later Turn with that id replaces the first.
"""

from collections.abc import Iterator, Sequence

import msgspec

from orcui.adapters.api_errors import failed_turn
from orcui.adapters.transcripts import Row, time_of
from orcui.model.observation import Compacted, Edited, Entry, Heard, Spent, Tokens, Turn

_WINDOW_TOKENS = 1_048_576
_OWN_PROMPTS = ("<session_context>", "<hook_context>", "<state_snapshot>", "Please continue.", "System: ")
_EDITORS = ("write_file", "replace")
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"


def read_transcript(rows: Sequence[Row], memo: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    answered: Turn | None = None
    for row in rows:
        # Compaction writes old prompts again, under new ids. Only a new one is followed by a change of date.
        prompt = memo.pop("prompt", None)
        if prompt and "lastUpdated" in row.get("$set", ()):
            entries.extend(filter(None, (answered, msgspec.json.decode(prompt, type=Heard))))
            answered = None
            memo.update(turn=memo.pop("prompt_id"), background="", open="yes")
        if "id" not in row or "timestamp" not in row:
            continue
        time = time_of(row)
        text = _text(row.get("displayContent") or row.get("content"))
        turn = memo.get("turn") or row["id"]
        match row.get("type"):
            case "user" if text and not text.startswith(_OWN_PROMPTS):
                memo.update(prompt=msgspec.json.encode(Heard(time, text)).decode(), prompt_id=row["id"])
            case "gemini" if "model" in row:
                entries.extend(_spent(row, time, memo))
                calls = row.get("toolCalls") or ()
                if any(call.get("args", {}).get("is_background") and call.get("status") == "success" for call in calls):
                    memo["background"] = "yes"
                entries.extend(_edits(calls, time, memo))
                if calls:
                    answered, memo["open"] = None, "yes"
                elif text:
                    answered, memo["open"] = Turn(time, turn, text, background=bool(memo.get("background"))), ""
            case "gemini" if text == _AFTER_SUMMARY:
                entries.extend(filter(None, (answered, Compacted(time))))
                answered = None
            case "error" if memo.get("open") and text.startswith("[API Error"):
                entries.append(failed_turn(time, turn, text))
                memo["open"] = ""
            case "info" if memo.get("open") and text.startswith(("Request cancelled", "User cancelled")):
                entries.append(Turn(time, turn, end="interrupted"))
                memo["open"] = ""
    return [*entries, answered] if answered else entries


def _text(content: object) -> str:
    if isinstance(content, list):
        if any("functionResponse" in part for part in content):
            return ""
        return "".join(part.get("text", "") for part in content)
    return content if isinstance(content, str) else ""


def _edits(calls: Sequence[Row], time: float, memo: dict[str, str]) -> Iterator[Edited]:
    done = [call for call in calls if call.get("name") in _EDITORS and call.get("status") == "success"]
    if files := [str(call["args"]["file_path"]) for call in done if call["id"] not in memo.get("edits", "").split()]:
        memo["edits"] = " ".join(call["id"] for call in done)
        yield Edited(time, tuple(files))


def _spent(row: Row, time: float, memo: dict[str, str]) -> Iterator[Spent]:
    """An answer is written again each time that one of its calls moves on."""
    if (usage := row.get("tokens")) and row["id"] != memo.get("counted"):
        memo["counted"] = row["id"]
        prompt, cached = usage.get("input", 0), usage.get("cached", 0)
        used = Tokens(prompt - cached + usage.get("tool", 0), usage.get("output", 0) + usage.get("thoughts", 0), cached)
        yield Spent(time, used, 100 * prompt / _WINDOW_TOKENS)
