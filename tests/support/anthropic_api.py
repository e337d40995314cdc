"""A scripted stand-in for the Anthropic Messages API. `scripted_api` says how to use it."""

import json
import re
import time
import uuid
from typing import ClassVar

from tests.support.scripted_api import (
    ASIDE,
    COMPACTION,
    REVIEWER,
    SUBAGENT,
    UNNAMED,
    Handler,
    Reply,
    ScriptedApi,
    bash,
    error,
    named_in,
    say,
    tool,
    usage_limit,
)

__all__ = [
    "ASIDE",
    "COMPACTION",
    "REVIEWER",
    "SUBAGENT",
    "UNNAMED",
    "USAGE",
    "AnthropicApi",
    "Reply",
    "bash",
    "error",
    "say",
    "tool",
    "usage_limit",
]

USAGE = {"input_tokens": 120, "output_tokens": 42, "cache_read_input_tokens": 15000, "cache_creation_input_tokens": 300}
_ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>\n?", re.DOTALL)


def _texts(content, kind="text"):
    if isinstance(content, str):
        return [content] if kind == "text" else []
    blocks = [block for block in content or [] if block["type"] == kind]
    return [block["text"] if kind == "text" else "\n".join(_texts(block.get("content"))) for block in blocks]


class Request:
    def __init__(self, body):
        self.time = time.time()
        self.body = body
        self.model = body["model"]
        self.usage = {}  # as answered; empty until the whole answer has gone out
        self.system = "\n".join(_texts(body.get("system")))
        self.effort = body.get("output_config", {}).get("effort")
        self.tools = [each["name"] for each in body.get("tools", [])]
        messages = body["messages"]
        newest = max((at + 1 for at, each in enumerate(messages) if each["role"] == "assistant"), default=0)
        self.user_texts = self._words(messages)  # the whole conversation's, without the CLI's reminders
        self.new_texts = self._words(messages[newest:])  # those since the model last spoke
        self.prompt = "\n".join(self.new_texts)
        self.tool_results = [text for each in messages[newest:] for text in _texts(each["content"], "tool_result")]
        # With reminders and hook output, and so with a message that joined a running turn.
        self.news = "\n".join([*self.tool_results, *(t for each in messages[newest:] for t in _texts(each["content"]))])
        self.text = "\n".join(
            text for each in messages for kind in ("text", "tool_result") for text in _texts(each["content"], kind)
        )
        self.agent = named_in(self.system, *self.user_texts)
        self.who = self._asker()

    @staticmethod
    def _words(messages):
        texts = (text for each in messages if each["role"] == "user" for text in _texts(each["content"]))
        return [words for text in texts if (words := _REMINDER.sub("", text).strip())]

    def _asker(self):
        if "read-only reviewer" in self.system and "Bash" not in self.tools:
            return REVIEWER
        if "create a detailed summary of" in self.news:
            return COMPACTION
        if not self.tools or "SUGGESTION MODE" in self.news:
            return ASIDE
        return SUBAGENT if self.user_texts and "SUBTASK" in self.user_texts[0] else self.agent


class _Handler(Handler):
    def parse(self, path, body):
        return Request(json.loads(body)) if path == "/v1/messages" else None

    def refuse(self, request, reply):
        kind = "overloaded_error" if reply.status == 529 else _ERROR_TYPES.get(reply.status, "api_error")
        headers = dict(reply.headers)
        if reply.limit:
            fields = {"status": "rejected", "reset": reply.limit[0], "representative-claim": reply.limit[1]}
            headers |= {f"anthropic-ratelimit-unified-{key}": fields[key] for key in fields}
        self.send_json(reply.status, {"type": "error", "error": {"type": kind, "message": reply.text}}, headers)

    def reply(self, request, reply):
        usage = USAGE | reply.usage
        stop = "tool_use" if reply.tool else "end_turn"
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        message["model"] = request.body["model"]
        if request.body.get("stream"):
            self.send_head(200, {"content-type": "text/event-stream", **reply.headers})
            self.send_event("message_start", message=message | {"content": [], "usage": usage | {"output_tokens": 1}})
            for index, (block, deltas) in enumerate(_blocks(reply)):
                self.send_event("content_block_start", index=index, content_block=block)
                for delta in deltas:
                    self.send_event("content_block_delta", index=index, delta=delta)
                if block["type"] == "text":
                    self.wait(reply.stall)
                self.send_event("content_block_stop", index=index)
            self.send_event(
                "message_delta", delta={"stop_reason": stop}, usage={"output_tokens": usage["output_tokens"]}
            )
            self.send_event("message_stop")
        else:
            content = [{"type": "text", "text": reply.text}]
            self.send_json(
                200, message | {"content": content, "stop_reason": "end_turn", "usage": usage}, reply.headers
            )
        return usage


class AnthropicApi(ScriptedApi):
    handler = _Handler
    unscripted: ClassVar = {COMPACTION: "<summary>We worked on the cart.</summary>", ASIDE: '{"title": "Cart"}'}


def _blocks(reply):
    if reply.thinking:
        thought = {"type": "thinking_delta", "thinking": reply.thinking}
        yield {"type": "thinking", "thinking": ""}, [thought, {"type": "signature_delta", "signature": "c2lnbmVk"}]
    if reply.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]
    if reply.tool:
        name, arguments = reply.tool
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]
