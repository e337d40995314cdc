"""An ntfy topic. No error names its address or the token.

Buttons post to a second topic, on which anyone may write, so that no notification has to carry the token. What they
post is signed. Free text is not, so it counts only on the first topic.
"""

import hmac
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPResponse

import msgspec

from orcui.host.web import UnreachableError, open_url
from orcui.model.command import PhonePress, PhoneText
from orcui.model.errors import OrcuiError
from orcui.model.secrets import NTFY_TOKEN

TIMEOUT_S = 15
SILENCE_S = 100  # the server sends something every 45 s
_MOST_BYTES = 100_000
_PROBES, _PROBE_REST_S = 3, 0.2
_CACHED_S = 0.5  # for the server to store what it has passed on
_REFUSED = (401, 403)
_QUIET, _USUAL = 2, 3  # ntfy's priorities


class TopicEntry(msgspec.Struct, frozen=True):
    id: str
    time: int
    event: str
    topic: str
    message: str = ""
    title: str = ""
    tags: list[str] = []
    attachment: object = None


class Access(msgspec.Struct, frozen=True):
    text: bool
    buttons: bool
    why: str = ""  # what stands in the way of either
    remedy: str = ""
    readable: bool = True


class Topic:
    def __init__(self, url: str, key: str = "") -> None:
        """`key` is the store's, so that no other project's button or notification is taken for one of this."""
        self._server, _, self._name = url.rpartition("/")
        self._presses, self._key = f"{self._name}-replies", key
        self._token = os.environ.get(NTFY_TOKEN, "").strip()

    def publish(self, id: str, title: str, body: str, buttons: Mapping[int, str], *, quiet: bool = False) -> int:
        """Returns the server's time. Sent again under the same id, it takes the place of the first."""
        url = f"{self._server}/{self._presses}"
        note = {
            "topic": self._name,
            "sequence_id": self._sequence(id),
            "title": title,
            "message": body,
            "priority": _QUIET if quiet else _USUAL,
            "actions": [
                {"action": "http", "label": label, "url": url, "body": self._signed(id, number)}
                for number, label in buttons.items()
            ],
        }
        with self._open("POST", "", msgspec.json.encode(note)) as response:
            return _entry(_good(response).read(_MOST_BYTES)).time

    def withdraw(self, id: str) -> int:
        with self._open("DELETE", f"{self._name}/{self._sequence(id)}") as response:
            if response.status in (404, 405):  # an older server cannot
                return 0
            return _entry(_good(response).read(_MOST_BYTES)).time

    def access(self) -> Access:
        """Which replies can be trusted, and can arrive.

        Among requests that come at once from one address, ntfy now and then refuses one that it allows. So only a
        fault that repeats counts.
        """
        for _ in range(_PROBES - 1):
            if (access := self._probe()).buttons:
                return access
            time.sleep(_PROBE_REST_S)
        return self._probe()

    def _probe(self) -> Access:
        name, presses = self._name, self._presses
        close = f"On the server, run `ntfy access everyone {name} deny`, and give orcui a token in {NTFY_TOKEN}."
        if self._may_read(name, signed_in=False):
            return Access(False, False, "anyone may read the topic", close)
        if not self._token:
            return Access(False, False, f"{NTFY_TOKEN} is not set", "Set it where orcui starts.", readable=False)
        if not self._may_read(name, signed_in=True):
            grant = f"Check the token. On the server, run `ntfy access USER {name} read-write` for its user."
            return Access(False, False, f"{NTFY_TOKEN} may not read it", grant, readable=False)
        if self._anyone_may_write(name):
            return Access(False, False, "anyone may write to the topic", close)
        if not (self._may_read(presses, signed_in=True) and self._anyone_may_write(presses)):
            grant = (
                f"On the server, run `ntfy access everyone {presses} write-only`, "
                f"and `ntfy access USER {presses} read-only` for the token's user."
            )
            return Access(True, False, f"the topic {presses} is not set up for them", grant)
        return Access(True, True)

    def replies(self, since: int, *, buttons: bool) -> Iterator[PhonePress | PhoneText | None]:
        """Until the server hangs up. None is anything else that it sends."""
        names = f"{self._name},{self._presses}" if buttons else self._name
        with self._open("GET", f"{names}/json?since={since}", timeout_s=SILENCE_S) as response:
            # What was posted while the stream began may be in neither its backlog nor its news.
            time.sleep(_CACHED_S)
            with self._open("GET", f"{names}/json?since={since}&poll=1") as backlog:
                yield from self._read(backlog)
            yield from self._read(response)

    def _read(self, response: HTTPResponse) -> Iterator[PhonePress | PhoneText | None]:
        while line := _good(response).readline(_MOST_BYTES):
            yield self._reply(_entry(line))

    def _reply(self, entry: TopicEntry) -> PhonePress | PhoneText | None:
        if entry.event != "message":
            return None
        if entry.topic == self._name:
            # What a program sends, as orcui does, has a title. What is typed in the app has none.
            typed = not (entry.title or entry.tags or entry.attachment)
            return PhoneText(entry.id, entry.time, entry.message) if typed else None
        found = re.fullmatch(r"(\w+) (\d) \w+", entry.message, re.ASCII)
        if found and hmac.compare_digest(entry.message, self._signed(found[1], int(found[2]))):
            return PhonePress(found[1], int(found[2]))
        return None

    def _sequence(self, id: str) -> str:
        return f"orcui-{self._key}-{id}"

    def _signed(self, id: str, number: int) -> str:
        signature = hmac.digest(self._token.encode(), f"{self._name} {self._key} {id} {number}".encode(), "sha256")
        return f"{id} {number} {signature.hex()[:32]}"

    def _may_read(self, name: str, *, signed_in: bool) -> bool:
        with self._open("GET", f"{name}/auth", signed_in=signed_in) as response:
            return response.status not in _REFUSED and bool(_good(response))

    def _anyone_may_write(self, name: str) -> bool:
        """The server looks at the sender first, and then at the priority, so this is never published."""
        with self._open("POST", f"{name}?priority=invalid", b"", signed_in=False) as response:
            return response.status not in _REFUSED and (response.status == 400 or bool(_good(response)))

    @contextmanager
    def _open(
        self, method: str, path: str, body: bytes | None = None, *, signed_in: bool = True, timeout_s: float = TIMEOUT_S
    ) -> Iterator[HTTPResponse]:
        if not re.fullmatch(r"[!-~]*", self._token):
            raise OrcuiError(f"{NTFY_TOKEN} holds a space or a sign that no token has.")
        headers = {"Authorization": f"Bearer {self._token}"} if signed_in and self._token else {}
        try:
            with open_url(method, f"{self._server}/{path}", body, headers, timeout_s) as response:
                yield response
        except UnreachableError as error:
            raise OrcuiError(f"The ntfy server cannot be reached ({error}).") from None


def _good(response: HTTPResponse) -> HTTPResponse:
    if response.status in _REFUSED:
        raise OrcuiError(f"The ntfy server refuses orcui: {NTFY_TOKEN} is unset, wrong, or not for this topic.")
    if response.status != 200:
        raise OrcuiError(f"The ntfy server answers with status {response.status}.")
    return response


def _entry(data: bytes) -> TopicEntry:
    try:
        return msgspec.json.decode(data, type=TopicEntry)
    except ValueError:
        raise OrcuiError("The server at phone.url does not answer as ntfy does.") from None
