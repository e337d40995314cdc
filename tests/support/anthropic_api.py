"""A scripted stand-in for the Anthropic Messages API, on loopback, for several agents at once.

    api.script("pm", bash("orcui assign t1 w1"), say("Assigned."))
    api.respond("w1", lambda request: say("Skipping it.") if "[TASK]" in request.prompt else None)
    api.script(REVIEWER, say("Read cart.py."))
    until(lambda: api.heard("w1"))

A request belongs to the agent that "You are NAME," names in its system prompt or, failing that, in a user message.
"""

import json
import re
import threading
import time
import uuid
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Those who ask, besides named agents. No agent's name can hold a bracket.
UNNAMED = "(unnamed)"
REVIEWER = "(reviewer)"
COMPACTION = "(compaction)"
SUBAGENT = "(subagent)"  # one whose prompt holds the word SUBTASK
ASIDE = "(aside)"  # titles, suggestions and the like

USAGE = {"input_tokens": 120, "output_tokens": 42, "cache_read_input_tokens": 15000, "cache_creation_input_tokens": 300}
_UNSCRIPTED = {COMPACTION: "<summary>We worked on the cart.</summary>", ASIDE: '{"title": "Cart"}'}
_ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
_NAME = re.compile(r"You are (?!Claude\b)([\w-]+),")
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>\n?", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool: tuple[str, dict] | None = None
    thinking: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)  # laid over USAGE
    hold: threading.Event | None = None  # nothing is sent until it is set
    stall: threading.Event | None = None  # the text is sent, and the message does not end until it is set


def say(text, **options):
    return Reply(text, **options)


def tool(name, arguments, text="", **options):
    return Reply(text, (name, arguments), **options)


def bash(command, text="", background=False, **options):
    return tool("Bash", {"command": command, "run_in_background": background}, text, **options)


def error(status, message="It failed.", **options):
    """The CLI retries most errors, so script as many as it will ask for, or use `respond`."""
    return Reply(message, status=status, **options)


def usage_limit(resets_at, window="five_hour"):
    """A subscription's limit. The CLI takes it for one only if it was given a subscription login."""
    fields = {"status": "rejected", "reset": int(resets_at), "representative-claim": window}
    return error(429, "Limited.", headers={f"anthropic-ratelimit-unified-{key}": fields[key] for key in fields})


def _texts(content, kind="text"):
    if isinstance(content, str):
        return [content] if kind == "text" else []
    blocks = [block for block in content or [] if block["type"] == kind]
    return [block["text"] if kind == "text" else "\n".join(_texts(block.get("content"))) for block in blocks]


class Request:
    def __init__(self, body):
        self.time = time.time()
        self.body = body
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
        named = _NAME.search(self.system) or _NAME.search("\n".join(self.user_texts))
        self.agent = named[1] if named else UNNAMED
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


class AnthropicApi:
    """Also serves as an HTTPS proxy that refuses every host. Use it in a `with`."""

    def __init__(self):
        self.closing = threading.Event()
        self._lock = threading.RLock()
        self._requests = []
        self._queues = defaultdict(deque)
        self._responders = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def script(self, who, *replies):
        """Queue answers, one for each request. Each is a Reply, a string, or a function from the request to either."""
        with self._lock:
            self._queues[who].extend(replies)

    def respond(self, who, responder):
        """Answer this way whenever the queue is empty. With no responder, or if it returns None, "Done." is said."""
        self._responders[who] = responder

    def requests(self, who=None):
        with self._lock:
            return [each for each in self._requests if who in (None, each.who)]

    def heard(self, who):
        """The new user texts of each request, in order. A retried request repeats its own."""
        return [text for each in self.requests(who) for text in each.new_texts]

    def tokens(self, who):
        """Totals by the API's field names. An agent's compactions are apart, under COMPACTION."""
        return sum((Counter(each.usage) for each in self.requests(who)), Counter())

    def answer(self, request):
        with self._lock:
            self._requests.append(request)
            queue = self._queues[request.who]
            reply = queue.popleft() if queue else self._responders.get(request.who)
        reply = (reply(request) if callable(reply) else reply) or _UNSCRIPTED.get(request.who, "Done.")
        return say(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._json(404, {})

    do_HEAD = do_CONNECT = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self._json(404, {})
            return
        request = Request(json.loads(body))
        with suppress(ConnectionError):  # the CLI hangs up when it is interrupted or killed
            self._reply(request, self.server.api.answer(request))

    def _reply(self, request, reply):
        self._wait(reply.hold)
        if reply.status != 200:
            kind = "overloaded_error" if reply.status == 529 else _ERROR_TYPES.get(reply.status, "api_error")
            self._json(reply.status, {"type": "error", "error": {"type": kind, "message": reply.text}}, reply.headers)
            return
        usage = USAGE | reply.usage
        stop = "tool_use" if reply.tool else "end_turn"
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        message["model"] = request.body["model"]
        if request.body.get("stream"):
            self._head(200, {"content-type": "text/event-stream", **reply.headers})
            self._event("message_start", message=message | {"content": [], "usage": usage | {"output_tokens": 1}})
            for index, (block, deltas) in enumerate(_blocks(reply)):
                self._event("content_block_start", index=index, content_block=block)
                for delta in deltas:
                    self._event("content_block_delta", index=index, delta=delta)
                if block["type"] == "text":
                    self._wait(reply.stall)
                self._event("content_block_stop", index=index)
            self._event("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": usage["output_tokens"]})
            self._event("message_stop")
        else:
            content = [{"type": "text", "text": reply.text}]
            self._json(200, message | {"content": content, "stop_reason": "end_turn", "usage": usage}, reply.headers)
        request.usage = usage

    def _wait(self, event):
        while event and not event.wait(0.05):
            if self.server.api.closing.is_set():
                raise ConnectionAbortedError

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _json(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self._head(status, {"content-type": "application/json", "content-length": len(data), **(headers or {})})
        self.wfile.write(data)

    def _event(self, name, **fields):
        self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())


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
