"""One HTTP request. No redirect is followed, so that a token goes to no other server."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from urllib import request


class UnreachableError(Exception):
    """Its text says why, and names no address."""


@contextmanager
def open_url(
    method: str, url: str, body: bytes | None, headers: Mapping[str, str], timeout_s: float
) -> Iterator[HTTPResponse]:
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    try:
        with opener.open(request.Request(url, body, dict(headers), method=method), timeout=timeout_s) as response:
            yield response
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise UnreachableError(getattr(cause, "strerror", None) or type(cause).__name__) from None
