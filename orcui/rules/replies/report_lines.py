"""The `[DONE] t12: ...` and `[BLOCKED] t12: ...` lines with which a worker ends a task."""

import re
from typing import Literal

from msgspec import Struct

_LINE = re.compile(r"^[-*`• ]*\[(DONE|BLOCKED)\][*` ]*(t\d+)[*`: ]*(.*)", re.M)


class Report(Struct, frozen=True):
    kind: Literal["done", "block"]
    task: str
    text: str


def reports(text: str) -> list[Report]:
    return [Report("done" if tag == "DONE" else "block", task, rest) for tag, task, rest in _LINE.findall(text)]
