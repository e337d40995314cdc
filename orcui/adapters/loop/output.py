"""What one run printed: plain text, or Claude Code's JSON events."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec

from orcui.adapters import api_errors
from orcui.adapters.claude import failures
from orcui.adapters.claude.transcript import tokens
from orcui.adapters.loop.screen import ASIDE, REPLY
from orcui.model.bounds import REPLY_CHARS
from orcui.model.observation import Fault, Seen, Tokens
from orcui.model.text import clip, gist, last_lines, plain

_EVENTS = ("system", "assistant", "user", "result", "rate_limit_event", "stream_event", "tool_progress")
_OBJECT = re.compile(r"^[ \t]*\{.*", re.MULTILINE)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|<<.*""", re.DOTALL)
_PROGRAM = re.compile(r"(?:^|&&|[|;\n])\s*(?:\w+=\S* +)*([\w./-]+)")


class _DeniedCall(msgspec.Struct):
    tool_name: str
    tool_input: dict[str, Any] = {}


class _EventBlock(msgspec.Struct):
    text: str = ""
    name: str = ""
    input: dict[str, Any] = {}


class _EventMessage(msgspec.Struct):
    content: list[_EventBlock] | str = []


class _RunEvent(msgspec.Struct):
    type: str
    subtype: str = ""
    message: _EventMessage | str = ""
    result: str | None = None
    is_error: bool = False
    usage: dict[str, Any] = {}
    total_cost_usd: float | None = None
    permission_denials: list[_DeniedCall] = []


_decode = msgspec.json.Decoder(_RunEvent).decode


class RunOutput:
    def __init__(self) -> None:
        self.tokens = Tokens()
        self.cost_usd: float | None = None
        self.denied: tuple[str, ...] = ()
        self._printed = ""
        self._complaints = ""
        self._said = ""
        self._result: _RunEvent | None = None

    @property
    def reply(self) -> str:
        return clip(plain((self._result and self._result.result) or self._said or self._printed).strip(), REPLY_CHARS)

    def read(self, lines: str) -> Iterator[tuple[str, str]]:
        """Take whole lines of standard output, and give what to show for them, with its mark."""
        done = 0
        for found in _OBJECT.finditer(lines) if '"type"' in lines else ():
            with suppress(msgspec.DecodeError, RecursionError):
                if (event := _decode(found[0])).type in _EVENTS:
                    if found.start() > done:
                        yield self._print(lines[done : found.start() - 1])
                    done = found.end() + 1
                    yield from self._take(event)
        if done <= len(lines):
            yield self._print(lines[done:])

    def _print(self, text: str) -> tuple[str, str]:
        self._printed = clip(f"{self._printed}{clip(text, REPLY_CHARS)}\n", REPLY_CHARS)
        return REPLY, text

    def _take(self, event: _RunEvent) -> Iterator[tuple[str, str]]:
        if event.type == "result":
            self._result, self.tokens, self.cost_usd = event, tokens(event.usage), event.total_cost_usd
            self.denied = tuple(dict.fromkeys(rule for call in event.permission_denials for rule in _rules(call)))
            if event.result and event.result != self._said:
                yield REPLY, event.result
        elif event.type == "assistant" and isinstance(event.message, _EventMessage):
            for block in event.message.content if isinstance(event.message.content, list) else ():
                if block.text:
                    self._said = block.text
                    yield REPLY, block.text
                elif block.name:
                    yield ASIDE, gist(f"{block.name} {next(iter(block.input.values()), '')}")

    def complain(self, lines: str) -> Iterator[tuple[str, str]]:
        """The same for standard error, which is never part of the reply."""
        self._complaints = f"{self._complaints}{lines[-REPLY_CHARS:]}\n"[-REPLY_CHARS:]
        yield ASIDE, lines

    def failure(self, status: int) -> tuple[Seen, Fault | None, str] | None:
        if self._result and self._result.is_error:
            notice = self._result.result or self._result.subtype
        elif status:
            notice = " ".join(last_lines(self._complaints.strip() or self.reply, 3))
        else:
            return None
        notice = gist(plain(notice), 300) or f"the command ended with status {status}"
        return *(failures.classify(notice) or api_errors.classify(notice)), notice


def _rules(call: _DeniedCall) -> list[str]:
    """The permission rules that would allow a call."""
    if call.tool_name == "Bash":
        programs = _PROGRAM.findall(_QUOTED.sub("", str(call.tool_input.get("command", ""))))
        return [f"Bash({program} *)" for program in programs if program != "cd"] or ["Bash"]
    if call.tool_name == "WebFetch" and (host := urlsplit(str(call.tool_input.get("url", ""))).hostname):
        return [f"WebFetch(domain:{host})"]
    return [call.tool_name]
