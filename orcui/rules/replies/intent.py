"""What a reply wants to happen next."""

import re


def promises_delegation(text: str) -> bool:
    return bool(re.search(r"\b(assigning|planning|delegating)\b", text, re.I))


def asks(text: str) -> bool:
    return text.rstrip().endswith("?")
