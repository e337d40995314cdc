"""What the scripted model APIs share. Each serves several agents at once, on loopback, and takes the same replies.

    api.script("pm", bash("orcui assign t1 w1"), say("Assigned."))
    api.respond("w1", lambda request: say("Skipping it.") if "[TASK]" in request.prompt else None)
    api.script(REVIEWER, say("Read cart.py."))
    until(lambda: api.heard("w1"))

A request belongs to the agent that "You are NAME," names in its instructions or, failing that, in a user message.
Every vendor's request has `who`, `model`, `effort`, `system`, `tools`, `user_texts`, `new_texts`, `prompt`,
`tool_results`, `news` and `text`.
"""

import json
import re
import threading
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar

# Those who ask, besides named agents. No agent's name can hold a bracket.
UNNAMED = "(unnamed)"
REVIEWER = "(reviewer)"
COMPACTION = "(compaction)"
SUBAGENT = "(subagent)"  # one whose prompt holds the word SUBTASK
ASIDE = "(aside)"  # titles, suggestions and the like

SHELL = "Bash"  # each API turns this into a call of its own CLI's shell tool
_NAME = re.compile(r"You are (?!Claude\b|Codex\b|Gemini\b)([\w-]+),")


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool: tuple[str, dict] | None = None
    thinking: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)  # laid over the API's USAGE
    hold: threading.Event | None = None  # nothing is sent until it is set
    stall: threading.Event | None = None  # the text is sent, and the message does not end until it is set
    limit: tuple[int, str] | None = None  # when a usage limit resets, and its window


def say(text, **options):
    return Reply(text, **options)


def tool(name, arguments, text="", **options):
    return Reply(text, (name, arguments), **options)


def bash(command, text="", background=False, **options):
    return tool(SHELL, {"command": command, "run_in_background": background}, text, **options)


def error(status, message="It failed.", **options):
    """The CLI retries most errors, so script as many as it will ask for, or use `respond`."""
    return Reply(message, status=status, **options)


def usage_limit(resets_at, window="five_hour"):
    """A subscription's limit. Claude Code takes it for one only if it was given a subscription login."""
    return error(429, "Limited.", limit=(int(resets_at), window))


def named_in(*texts):
    return next((found[1] for text in texts if (found := _NAME.search(text))), UNNAMED)


class ItemRequest:
    """For APIs whose conversation can be flattened to (source, text): "user", "model", "tool" or "cli"."""

    def __init__(self, body, model, effort, system, tools, items):
        self.time = time.time()
        self.body, self.model, self.effort, self.system, self.tools = body, model, effort, system, tools
        self.usage = {}  # as answered; empty until the whole answer has gone out
        newest = max((at + 1 for at, (source, _) in enumerate(items) if source == "model"), default=0)
        self.user_texts = [text.strip() for source, text in items if source == "user"]
        self.new_texts = [text.strip() for source, text in items[newest:] if source == "user"]
        self.prompt = "\n".join(self.new_texts)
        self.tool_results = [text for source, text in items[newest:] if source == "tool"]
        self.news = "\n".join(text for _, text in items[newest:])
        self.text = "\n".join(text for _, text in items)
        self.agent = named_in(system, *self.user_texts)
        subagent = self.user_texts and "SUBTASK" in self.user_texts[0]
        self.who = self.purpose() or (SUBAGENT if subagent else self.agent)

    def purpose(self):
        """REVIEWER, COMPACTION or ASIDE, if it is no agent's turn."""
        raise NotImplementedError


class ScriptedApi:
    """Also serves as an HTTPS proxy that refuses every host. Use it in a `with`."""

    handler: ClassVar[type]
    unscripted: ClassVar[dict]  # the answer to each of the CLI's own requests

    def __init__(self):
        self.closing = threading.Event()
        self._lock = threading.RLock()
        self._requests = []
        self._queues = defaultdict(deque)
        self._responders = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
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
        reply = (reply(request) if callable(reply) else reply) or self.unscripted.get(request.who, "Done.")
        return say(reply) if isinstance(reply, str) else reply


class Handler(BaseHTTPRequestHandler):
    def parse(self, path, body):
        """The request, or None if it is not one for the model."""
        raise NotImplementedError

    def refuse(self, request, reply):
        raise NotImplementedError

    def reply(self, request, reply):
        """Returns the usage that it reported."""
        raise NotImplementedError

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_json(404, {})

    do_HEAD = do_CONNECT = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        with suppress(ConnectionError):  # the CLI hangs up when it is interrupted or killed
            if not (request := self.parse(self.path.partition("?")[0], body)):
                self.send_json(404, {})
                return
            request.headers = self.headers
            reply = self.server.api.answer(request)
            self.wait(reply.hold)
            if reply.status == 200:
                request.usage = self.reply(request, reply)
            else:
                self.refuse(request, reply)

    def wait(self, event):
        while event and not event.wait(0.05):
            if self.server.api.closing.is_set():
                raise ConnectionAbortedError

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_head(status, {"content-type": "application/json", "content-length": len(data), **(headers or {})})
        self.wfile.write(data)

    def send_event(self, name, **fields):
        self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())
