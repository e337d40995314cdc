"""A scripted stand-in for the OpenAI Responses API, as Codex uses it. `scripted_api` says how to use it."""

import json
import re
import uuid
from typing import ClassVar

from tests.support.scripted_api import ASIDE, COMPACTION, REVIEWER, SHELL, Handler, ItemRequest, ScriptedApi, tool

# They add up to the total. On the wire the input includes what was cached, and the output the reasoning.
USAGE = {"input_tokens": 120, "cached_tokens": 9000, "output_tokens": 38, "reasoning_tokens": 4}
_ERROR_TYPES = {400: "invalid_request_error", 401: "invalid_request_error", 429: "rate_limit_error"}
_CLI_TEXT = re.compile(r"\s*(<[a-z_]+[ >]|# AGENTS\.md|Another language model started)")


def script(source, text="", **options):
    """JavaScript for the `exec` tool, through which current models reach all others."""
    return tool("exec", source, text, **options)


def run(arguments, text="", **options):
    """By whichever tool this version of Codex offers."""
    return tool("exec_command", arguments, text, **options)


def escalated(command, text="", **options):
    """A command to be run outside the sandbox, which raises a dialog."""
    asks = {"sandbox_permissions": "require_escalated", "justification": "The task needs it."}
    return run({"cmd": command, **asks}, text, **options)


def _texts(content):
    return [content] if isinstance(content, str) else [part["text"] for part in content or [] if "text" in part]


def _items(entry):
    kind, role = entry.get("type", "message"), entry.get("role")
    if kind.endswith("_output"):
        return [("tool", "\n".join(_texts(entry.get("output"))))]
    if role == "assistant" or kind.endswith("_call"):
        return [("model", "\n".join(_texts(entry.get("content"))))]
    texts = _texts(entry.get("content")) if role == "user" else []
    return [("cli" if _CLI_TEXT.match(text) else "user", text) for text in texts]


class Request(ItemRequest):
    def __init__(self, body):
        entries = body["input"]
        developer = [
            text for each in entries if each.get("role") == "developer" for text in _texts(each.get("content"))
        ]
        tools = [each.get("name") for holder in (body, *entries) for each in holder.get("tools") or []]
        system = "\n".join([body.get("instructions") or "", *developer])
        items = [item for entry in entries for item in _items(entry)]
        super().__init__(body, body["model"], (body.get("reasoning") or {}).get("effort"), system, tools, items)

    def purpose(self):
        if "read-only reviewer of another" in self.system:
            return REVIEWER
        if "CONTEXT CHECKPOINT COMPACTION" in self.news:
            return COMPACTION
        return ASIDE if (self.body.get("text") or {}).get("format") else None


class _Handler(Handler):
    def parse(self, path, body):
        return Request(json.loads(body)) if path == "/v1/responses" else None

    def refuse(self, request, reply):
        fault = {"type": _ERROR_TYPES.get(reply.status, "server_error"), "message": reply.text}
        if reply.limit:
            fault |= {"type": "usage_limit_reached", "plan_type": "pro", "resets_at": reply.limit[0]}
        self.send_json(reply.status, {"error": fault}, reply.headers)

    def reply(self, request, reply):
        key = uuid.uuid4().hex
        self.send_head(200, {"content-type": "text/event-stream", **reply.headers})
        self.send_event("response.created", response={"id": f"resp_{key}"})
        if reply.thinking:
            item = {"type": "reasoning", "id": f"rs_{key}", "summary": []}
            self.send_event("response.output_item.added", item=item)
            self.send_event("response.reasoning_summary_text.delta", summary_index=0, delta=reply.thinking)
            summary = [{"type": "summary_text", "text": reply.thinking}]
            self.send_event("response.output_item.done", item=item | {"summary": summary})
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": []}
        if reply.text:
            self.send_event("response.output_item.added", item=item)
            self.send_event("response.output_text.delta", item_id=item["id"], delta=reply.text)
        self.wait(reply.stall)
        if reply.text:
            content = [{"type": "output_text", "text": reply.text}]
            self.send_event("response.output_item.done", item=item | {"content": content})
        if reply.tool:
            self.send_event("response.output_item.done", item={"call_id": f"call_{key}", **_call(request, *reply.tool)})
        usage = USAGE | reply.usage
        totals = {
            "input_tokens": usage["input_tokens"] + usage["cached_tokens"],
            "input_tokens_details": {"cached_tokens": usage["cached_tokens"]},
            "output_tokens": usage["output_tokens"] + usage["reasoning_tokens"],
            "output_tokens_details": {"reasoning_tokens": usage["reasoning_tokens"]},
            "total_tokens": sum(usage.values()),
        }
        self.send_event("response.completed", response={"id": f"resp_{key}", "usage": totals})
        return usage


class OpenAiApi(ScriptedApi):
    handler = _Handler
    unscripted: ClassVar = {COMPACTION: "We worked on the cart.", ASIDE: '{"title": "Cart"}'}


def _call(request, name, arguments):
    if name == SHELL:
        wait_ms = 250 if arguments["run_in_background"] else 30_000
        name, arguments = "exec_command", {"cmd": arguments["command"], "yield_time_ms": wait_ms}
    if name == "exec_command" and name not in request.tools:
        name, arguments = "exec", f"text(await tools.exec_command({json.dumps(arguments)}))"
    if isinstance(arguments, str):
        return {"type": "custom_tool_call", "name": name, "input": arguments}
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
