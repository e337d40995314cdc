"""A scripted stand-in for the Chat Completions API, and OpenCode and Aider set up to talk to it and to nothing else."""

import json
from typing import ClassVar

from tests.support.installed import lend
from tests.support.scripted_api import ASIDE, SHELL, Handler, ItemRequest, ScriptedApi

USAGE = {"prompt_tokens": 1200, "completion_tokens": 42, "total_tokens": 1242}
_SOURCES = {"assistant": "model", "developer": "system"}


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or [])


class Request(ItemRequest):
    def __init__(self, body):
        items = [(_SOURCES.get(each["role"], each["role"]), _text(each.get("content"))) for each in body["messages"]]
        system = "\n".join(text for source, text in items if source == "system")
        system = system.replace("You are opencode,", "")  # which names no agent
        tools = [each["function"]["name"] for each in body.get("tools", [])]
        super().__init__(body, body["model"], None, system, tools, [each for each in items if each[0] != "system"])

    def purpose(self):
        """Titles, commit messages and summaries go to a small model."""
        return ASIDE if self.model.endswith("mini") else None


class _Handler(Handler):
    def parse(self, path, body):
        return Request(json.loads(body)) if path == "/v1/chat/completions" else None

    def refuse(self, request, reply):
        kind = "invalid_request_error" if reply.status == 400 else "error"
        self.send_json(reply.status, {"error": {"type": kind, "message": reply.text}}, reply.headers)

    def reply(self, request, reply):
        head = {"id": "chatcmpl-1", "created": 1, "model": request.model}
        if not request.body.get("stream"):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply.text}}
            self.send_json(200, {**head, "object": "chat.completion", "choices": [choice], "usage": USAGE})
            return USAGE

        def send(delta, finish=None, **more):
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            chunk = {**head, "object": "chat.completion.chunk", "choices": choices, **more}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        self.send_head(200, {"content-type": "text/event-stream"})
        if reply.thinking:
            send({"role": "assistant", "reasoning_content": reply.thinking})
        send({"role": "assistant", "content": reply.text})
        self.wait(reply.stall)
        if reply.tool:
            name, given = reply.tool
            if name == SHELL:
                name, given = "bash", {"command": given["command"], "description": "Run it"}
            function = {"name": name, "arguments": json.dumps(given)}
            send({"tool_calls": [{"index": 0, "id": f"call_{request.time}", "type": "function", "function": function}]})
        send({}, "tool_calls" if reply.tool else "stop", usage=USAGE)
        self.wfile.write(b"data: [DONE]\n\n")
        return USAGE


class ChatApi(ScriptedApi):
    handler = _Handler
    unscripted: ClassVar = {ASIDE: "Cart"}


def set_up_opencode(sandbox, api, **config):
    lend(sandbox, "opencode", api)
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
    sandbox.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in switches}
    sandbox.env |= {"TMPDIR": str(sandbox.root), "npm_config_offline": "true"}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "name": "Mock",
        "options": {"baseURL": f"{api.url}/v1", "apiKey": "dummy"},
        "models": {"m1": {"name": "M1"}, "mini": {"name": "Mini"}},
    }
    folder = sandbox.home / ".config/opencode"
    folder.mkdir(parents=True)
    own = {"provider": {"mock": provider}, "model": "mock/m1", "small_model": "mock/mini", **config}
    (folder / "opencode.json").write_text(json.dumps(own))


def set_up_aider(sandbox, api):
    lend(sandbox, "aider", api)
    off = ("ANALYTICS", "CHECK_UPDATE", "SHOW_RELEASE_NOTES")
    sandbox.env |= {f"AIDER_{name}": "false" for name in off}
    sandbox.env |= {"OPENAI_API_BASE": f"{api.url}/v1", "OPENAI_API_KEY": "dummy", "AIDER_MODEL": "openai/gpt-4o"}
    sandbox.env |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "BROWSER": "true"}
