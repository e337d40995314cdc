"""A short name for some facts, which changes when they do."""

import hashlib


def digest(facts: object, length: int = 32) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:length]
