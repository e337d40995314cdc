"""The `[DONE] t12: ...` and `[BLOCKED] t12: ...` lines with which a worker ends a task."""

import re
from typing import Literal

from msgspec import Struct

from orcui.replies.prose import own_lines

_REPORT = re.compile(
    r"(?P<lead>(?:[^\w\"'“‘(\[]|_|\d{1,2}[.)]){0,12})"
    r"\[(?P<tag>done|blocked)\][*_`: ]{0,6}(?:task )?(?P<task>t\d+)(?![^\W_])"
    r"(?P<close>[*_`]{0,3})(?P<mark> ?[:.—–]| -|\s*$)?(?P<text>.*)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[-*+•●⏺#] |\d{1,2}[.)] ")
# A line that ends like this runs on into the next, as when a screen wraps a sentence just before the tag.
_RUNS_ON = re.compile(
    r"\b(?:with|write|writing|reply|send|say|print|post|output|emit|report|line|a|an|the|or|either|as|to|use|like)$",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:\b(?:when|once|if|after|until)\b[^.]*\b(?:will|[a-z]+['’]ll|reply|write|send|say|end|report|print)\b"
    r"|\b(?:example|format|template|said|says|wrote|told|instructions?|would|should|must)\b)[^.]*:$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(?:…|\.\.\.|<[^>]*>)(?:$|[` ])")


class ReportLine(Struct, frozen=True):
    kind: Literal["done", "block"]
    task: str
    text: str


def reports(text: str) -> list[ReportLine]:
    """The reports that a reply makes, in order. One that it quotes, shows or promises is left out."""
    lines = [line.strip() for line in own_lines(text)]
    found = []
    for at, line in enumerate(lines):
        match = _REPORT.match(line)
        if not match or _is_mention(match, lines[max(0, at - 2) : at]):
            continue
        said = " ".join([match["text"], *_wrapped(lines, at + 1)]).strip()
        for mark in ("**", "`", "__"):
            if mark in match["lead"] and mark not in line[match.end("lead") : match.start("text")]:
                said = said.removeprefix(mark) if said.startswith(f"{mark} ") else _without_last(said, mark)
        if not _PLACEHOLDER.match(said := said.strip()):
            found.append(ReportLine("done" if match["tag"].lower() == "done" else "block", match["task"].lower(), said))
    return found


def _is_mention(match: re.Match[str], above: list[str]) -> bool:
    if match["close"] == "`" and match["mark"] is None:
        return True  # "`[DONE] t12` is what I will send"
    if match["mark"] is None and re.match(r" (?:is|will|would|when|once|if|until|or|after)\b", match["text"]):
        return True
    if above and _RUNS_ON.search(above[-1]) and not _BULLET.match(match.string) and not _REPORT.match(above[-1]):
        return True
    return bool(_ANNOUNCES.search(" ".join(above).strip()[-200:]))


def _wrapped(lines: list[str], start: int) -> list[str]:
    """The rest of the paragraph."""
    end = start
    while end < len(lines) and re.search(r"\w", lines[end]) and not _REPORT.match(lines[end]):
        if _BULLET.match(lines[end]) and not lines[start - 1].rstrip("*`").endswith(":"):
            break
        end += 1
    return lines[start:end]


def _without_last(text: str, mark: str) -> str:
    return "".join(text.rsplit(mark, 1))
