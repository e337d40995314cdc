"""What the numbers in a reply say: a test runner's totals, or "4 of 71 fixed"."""

import re

from msgspec import Struct

_COUNT = re.compile(
    r"(?<![\w./])(?:(?P<done>\d{1,6}) ?(?:/|of(?: the)?|out of(?: the)?) ?(?P<total>\d{1,6})(?![\w/])"
    r"|(?P<failed>\d{1,6}) (?:tests? |specs? )?(?:failed|failing|failures?)\b"
    r"|fail(?:ures|ed): (?P<failures>\d{1,6})"
    r"|(?:\d{1,6}|all)(?: \w+){0,2} (?:pass|passed|passing|green)\b(?P<rest>[^\n.]{0,30}\b[1-9]\d* fail)?)",
    re.IGNORECASE,
)
_OF_WORK = re.compile(
    r"\b(?:fix|pass|done|complet|test|task|implement|migrat|port|convert|finish|green|resolv|got)", re.I
)
_ORDINAL = re.compile(r"(?:step|task|item|phase|part|attempt) $", re.IGNORECASE)
_CURED = re.compile(r"(?:fixed|resolved|were|was|had|from|all)(?: the| all)? $", re.IGNORECASE)
_BARE = re.compile(r"(?:I(?:'ve| have)? )?(?:fixed(?: \w+){0,2}|(?:\w+ ){0,3}fixed)[.!]?", re.IGNORECASE)


class Shortfall(Struct, frozen=True):
    number: str
    words: str


def shortfall(text: str) -> Shortfall | None:
    """The reply's last word on how much is done, if that is less than all."""
    found = None
    for count in _COUNT.finditer(text):
        before = text[max(0, count.start() - 30) : count.start()]
        if count["done"]:
            if not _ORDINAL.search(before) and _OF_WORK.search(before + text[count.start() : count.end() + 40]):
                found = Shortfall(count["done"], count[0]) if int(count["done"]) < int(count["total"]) else None
        elif failed := count["failed"] or count["failures"]:
            found = Shortfall(failed, count[0]) if int(failed) and not _CURED.search(before) else None
        elif count["rest"]:
            found = Shortfall(count["rest"].split()[-2], count[0])
        elif not (found and "fail" in found.words and found.words in before):
            found = None  # unless this is the second half of "1 failed, 212 passed"
    return found


def is_bare_count(text: str) -> bool:
    """A part of the work, offered as the whole reply: "4 of 71 fixed"."""
    rest = _COUNT.sub("", text, count=1)
    return bool(_BARE.fullmatch(" ".join(rest.split())) and shortfall(text))
