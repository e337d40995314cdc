"""A short name for some content, which changes when that does. Stored names were made by these."""

import hashlib


def checksum(content: str | bytes, length: int = 16) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]


def digest(facts: object, length: int = 32) -> str:
    """Of any values, as Python writes them."""
    return checksum(ascii(facts), length)
