"""Asking a forge's REST API: its pages, and what its failures mean."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from orcui.forge.remote import ForgePlace
from orcui.forge.replies import ApiReply, Problem
from orcui.model.forge import ForgeError
from orcui.model.text import gist, plain

T = TypeVar("T")
TIMEOUT_S = 60
_LIMIT_S = 60  # where the forge does not say


class Api(ABC):
    login_remedy: str

    def __init__(self, place: ForgePlace) -> None:
        self.place = place

    @abstractmethod
    def _send(self, method: str, path: str, body: bytes | None) -> ApiReply: ...

    @abstractmethod
    def _pages(self, path: str, kind: type[T], **query: str) -> list[T]:
        """Every page of a list, or an error: never a part."""

    def _call(self, method: str, path: str, kind: type[T], body: Mapping[str, str] | None = None) -> T:
        return self._decode(self._ask(method, path, body), kind)

    def _ask(self, method: str, path: str, body: Mapping[str, str] | None = None, **query: str) -> ApiReply:
        """The path is within the repository."""
        whole = f"repos/{self.place.repository}/{path}".rstrip("/") + (f"?{urlencode(query)}" if query else "")
        reply = self._send(method, whole, None if body is None else msgspec.json.encode(body))
        if not 200 <= reply.status < 300:
            raise self._failure(reply)
        return reply

    def _decode(self, reply: ApiReply, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(reply.body, type=kind)
        except ValueError:  # a reply that was cut off, or the sign-in page of a hotel's network
            raise self._unreachable("its answer is not one of its API") from None

    def _unreachable(self, why: str) -> ForgeError:
        return ForgeError(f"{self.place.host} cannot be reached ({why}).", "network")

    def _signed_out(self) -> ForgeError:
        return ForgeError(f"orcui has no login that {self.place.host} takes. {self.login_remedy}", "login")

    def _failure(self, reply: ApiReply) -> ForgeError:
        status, headers, host, said = reply.status, reply.headers, self.place.host, _message(reply)
        spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (spent or "retry-after" in headers or "rate limit" in said.lower())):
            wait, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
            until = time.time() + (int(wait) if wait.isdecimal() else _LIMIT_S)
            if spent and reset.isdecimal() and not wait:
                until = int(reset)
            return ForgeError(f"orcui is at the rate limit of {host}.", "limit", status=status, until=until)
        if status == 401:
            return self._signed_out()
        if status in (408, 502, 503, 504):
            return self._unreachable(f"status {status}")
        if 300 <= status < 400:
            said = "it has moved. Correct the git remote, or forge.url"
        elif status == 404:
            said = "it is not there, or the login may not see it"
        return ForgeError(f"{host} refuses a request about {self.place.repository} ({status}): {said}.", status=status)


def _message(reply: ApiReply) -> str:
    with suppress(ValueError):
        problem = msgspec.json.decode(reply.body, type=Problem)
        details = (each if isinstance(each, str) else str(each.get("message", "")) for each in problem.errors or ())
        if said := ": ".join(filter(None, (problem.message, *details))):
            return gist(plain(said), 300).rstrip(".")
    return "it gives no reason"
