"""A scripted stand-in for the Gemini API, as Gemini CLI uses it. `scripted_api` says how to use it."""

import json
import re
import time
from typing import ClassVar

from tests.support.scripted_api import ASIDE, COMPACTION, REVIEWER, SHELL, Handler, ItemRequest, ScriptedApi

# They add up to the total. On the wire the prompt includes what was cached.
USAGE = {"input": 120, "cached": 9000, "output": 38, "thoughts": 4}
_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 429: "RESOURCE_EXHAUSTED"}
_PATH = re.compile(r"/v1beta/models/([^:]+):(streamGenerateContent|generateContent)")
_CLI_TEXT = re.compile(r"\s*<(session_context|hook_context|state_snapshot)>")
_VERDICTS = {"complexity_reasoning": "Simple.", "complexity_score": 10, "reasoning": "Done.", "next_speaker": "user"}


def _item(role, part):
    if "functionResponse" in part:
        return "tool", "\n".join(map(str, part["functionResponse"]["response"].values()))
    text = part.get("text", "")
    if role == "model":
        return "model", text
    return "cli" if _CLI_TEXT.match(text) else "user", text


class Request(ItemRequest):
    def __init__(self, body, model, streamed):
        self.streamed = streamed
        items = [_item(each["role"], part) for each in body["contents"] for part in each["parts"]]
        instructions = [part["text"] for part in body.get("systemInstruction", {}).get("parts", [])]
        system = "\n".join([*instructions, *(text for source, text in items if source == "cli")])
        tools = [each["name"] for group in body.get("tools", []) for each in group.get("functionDeclarations", [])]
        effort = body.get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingLevel")
        super().__init__(body, model, effort, system, tools, items)

    def purpose(self):
        if not self.streamed:
            return COMPACTION if "<state_snapshot>" in self.news else ASIDE
        return REVIEWER if any("read-only reviewer of another" in text for text in self.user_texts) else None


class _Handler(Handler):
    def parse(self, path, body):
        found = _PATH.fullmatch(path)
        return found and Request(json.loads(body), found[1], found[2].startswith("stream"))

    def refuse(self, request, reply):
        fault = {"code": reply.status, "status": _STATUSES.get(reply.status, "INTERNAL"), "message": reply.text}
        if reply.limit:
            wait_s = reply.limit[0] - time.time()
            fault["message"] = f"You have exhausted your daily quota. It will reset after {wait_s:.0f}s."
            rpc = "type.googleapis.com/google.rpc"
            fault["details"] = [
                {"@type": f"{rpc}.RetryInfo", "retryDelay": f"{wait_s:.3f}s"},
                {"@type": f"{rpc}.ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
            ]
        self.send_json(reply.status, {"error": fault}, reply.headers)

    def reply(self, request, reply):
        usage = USAGE | reply.usage
        totals = {
            "promptTokenCount": usage["input"] + usage["cached"],
            "cachedContentTokenCount": usage["cached"],
            "candidatesTokenCount": usage["output"],
            "thoughtsTokenCount": usage["thoughts"],
            "totalTokenCount": sum(usage.values()),
        }
        if not request.streamed:
            self.send_json(200, _chunk({"text": reply.text}, finishReason="STOP") | {"usageMetadata": totals})
            return usage
        self.send_head(200, {"content-type": "text/event-stream", **reply.headers})
        if reply.thinking:
            self._data(_chunk({"text": reply.thinking, "thought": True}))
        if reply.text:
            self._data(_chunk({"text": reply.text}))
        self.wait(reply.stall)
        last = {"functionCall": _call(*reply.tool)} if reply.tool else {"text": ""}
        self._data(_chunk(last, finishReason="STOP") | {"usageMetadata": totals})
        return usage

    def _data(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())


class GeminiApi(ScriptedApi):
    handler = _Handler
    unscripted: ClassVar = {
        COMPACTION: "<state_snapshot>We worked on the cart.</state_snapshot>",
        ASIDE: json.dumps(_VERDICTS),
    }


def _chunk(part, **fields):
    return {"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, **fields}]}


def _call(name, arguments):
    if name == SHELL:
        shell = {"command": arguments["command"], "is_background": arguments["run_in_background"]}
        return {"name": "run_shell_command", "args": shell}
    return {"name": name, "args": arguments}
