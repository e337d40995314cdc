"""Copying a transcript with the values of `env` masked, in the same little memory whatever its size."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from orcui.host.paths import write_private
from orcui.model.secrets import MASK, Secrets

CHUNK_CHARS = 250_000
_NUMBER = re.compile(r"[-+.\deE]+")


def copy_masked(source: Path, copy: Path, secrets: Secrets) -> None:
    """Both are JSON Lines. The copy is valid UTF-8, even if the source is not."""
    with source.open(encoding="utf-8", errors="replace") as file:
        chunks: Iterable[str] = iter(partial(file.read, CHUNK_CHARS), "")
        for value in secrets.values:
            for spelling in _spellings(value):
                chunks = _masked(chunks, spelling)
        write_private(copy, (chunk.encode() for chunk in chunks))


def _spellings(value: str) -> list[str]:
    """In a JSON string, with and without `\\u` escapes, and in JSON within a string, as a tool's input is."""
    once = {json.dumps(value, ensure_ascii=escapes)[1:-1] for escapes in (False, True)}
    twice = {json.dumps(each, ensure_ascii=False)[1:-1] for each in once}
    return sorted(once | twice, key=len, reverse=True)


def _masked(chunks: Iterable[str], secret: str) -> Iterator[str]:
    """A number outside a string stays, since the row would no longer be JSON without it."""
    is_number, unclosed, held = _NUMBER.fullmatch(secret), "", ""
    for chunk in chunks:
        *before_each, rest = (held + chunk).split(secret)
        cut = max(len(rest) - len(secret) + 1, 0)  # what follows may be the start of it
        parts, held = [], rest[cut:]
        for text in before_each:
            unclosed = _unclosed(unclosed + text) if is_number else ""
            parts += [text, secret if is_number and not unclosed else MASK]
            unclosed = unclosed.removesuffix("\\")
        if is_number:
            unclosed = _unclosed(unclosed + rest[:cut])
        yield "".join([*parts, rest[:cut]])
    yield held


def _unclosed(text: str) -> str:
    """The quote of a string, and the backslash of an escape, that are open at the end of this JSON."""
    bare = text.rpartition("\n")[2].replace("\\\\", "").replace('\\"', "")
    return '"' * (bare.count('"') % 2) + "\\" * bare.endswith("\\")
