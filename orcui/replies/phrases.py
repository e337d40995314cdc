"""The notation of signs.py, hints.py and context.py: regular expressions over a clause's words, with three shorthands.

    <work>   a word class from words.py
    skip~    skip, skipped or skipping. Never "skips", which tells what software does and not what the speaker did
    ...      up to six words

A phrase matches whole words. A line break reads as |, unless the next line starts with +, which joins the two.
"""

import re
from functools import cache

from orcui.replies.words import CLASSES


@cache
def phrase(source: str) -> re.Pattern[str]:
    """Compiled on first use, so that a command which reads no reply does not pay for it."""
    return re.compile(rf"(?<![\w-])(?:{_expand(source)})(?![\w-])")


def _expand(source: str) -> str:
    source = re.sub(r"\|?\n\s*\|?", "|", re.sub(r"\n\s*\+", "", source.strip()))
    source = re.sub(r"([a-z]+)~", _inflect, source).replace("... ", r"(?:\S+ ){0,6}?")
    return re.sub(r"<(\w+)>", lambda name: f"(?:{_expand(CLASSES[name[1]])})", source)


def _inflect(match: re.Match[str]) -> str:
    verb = match[1]
    if verb.endswith("e"):
        return f"{verb[:-1]}(?:e|ed|ing)"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}(?:y|ied|ying)"
    return f"{verb}(?:{verb[-1]}?(?:ed|ing))?"
