"""Whether a reply gives up."""

import re
from typing import Literal

from msgspec import Struct


class Verdict(Struct, frozen=True):
    verdict: Literal["gives_up", "progress", "minimal", "unclear"]
    subject: str | None
    why: str


def read_reply(text: str) -> Verdict:
    if re.fullmatch(r"\W*(ok|acknowledged|received|5\+ minutes)?\W*", text[:80], re.I):
        return Verdict("minimal", None, "says nothing about any work")
    if phrase := re.search(r"skipping|can't fix|too complex|moving on|for later", text, re.I):
        test = re.search(r"\btest_\w+", text)
        return Verdict("gives_up", test[0] if test else None, phrase[0])
    return Verdict("progress", None, "no sign of giving up")
