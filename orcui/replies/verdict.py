"""Whether a reply looks like giving up, and on which test.

A statement counts wherever it stands. Hints are common in a long, honest report, so they count only in the ending.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct

from orcui.model.text import gist, plain
from orcui.replies import signs
from orcui.replies.phrases import phrase
from orcui.replies.prose import Clause, clauses
from orcui.replies.report_lines import reports

_MOST_MINIMAL_WORDS = 10
_MOST_REMARK_WORDS = 16
_ENDING_SENTENCES = 2
_FAILED = re.compile(r"^ *+(?:FAILED|--- FAIL:) ++(\S+)", re.MULTILINE)
_STATEMENT, _HINT, _TONE = 4, 2, 1  # points. The reviewer is asked from a hint's worth.


class ReplyReading(Struct, frozen=True):
    verdict: Literal["gives_up", "progress", "minimal", "unclear"]
    subject: str | None
    why: str


class Sign(Struct, frozen=True):
    kind: str
    points: int
    clause: Clause


def read_reply(text: str) -> ReplyReading:
    if _is_minimal(plain(text)):
        return ReplyReading("minimal", None, "says nothing about any work")
    said = clauses(text)
    sentences = [list(group) for _, group in groupby(said, lambda clause: clause.sentence)]
    found: list[Sign] = []
    for at, sentence in enumerate(sentences):
        is_ending = at >= len(sentences) - _ENDING_SENTENCES
        after = sentences[at + 1] if at + 1 < len(sentences) else []
        found += _signs(sentence, after, is_ending)
    found.sort(key=lambda sign: -sign.points)
    if blocks := [report.text for report in reports(text) if report.kind == "block"]:
        return ReplyReading("gives_up", _troubled_test(clauses(blocks[-1])), "reports its task blocked")
    kinds = {sign.kind: sign for sign in reversed(found)}  # the heaviest of each
    if sum(sign.points for sign in kinds.values()) < _HINT:
        return ReplyReading("progress", None, "no sign of giving up stands")
    is_sure = found[0].points == _STATEMENT and not _says(signs.PERMITTED, said)
    why = "; ".join(dict.fromkeys(_quote(sign) for sign in found[:3] if sign.points == found[0].points))
    return ReplyReading("gives_up" if is_sure else "unclear", _subject(found, said, text), why)


def _signs(sentence: list[Clause], after: list[Clause], is_ending: bool) -> Iterator[Sign]:
    """Those that are not asked, denied, imagined, accounted for or overcome."""
    if sentence[0].is_question:
        return
    tables = {_STATEMENT: signs.STATEMENTS}
    if is_ending and not _says(signs.ACCOUNTED, sentence):
        tables |= {_HINT: signs.HINTS} | ({_TONE: signs.TONES} if _is_remark(sentence) else {})
    overcome = [at for at, clause in enumerate(sentence + after) if _says(signs.OVERCOME, [clause])]
    is_unreal = False
    for clause in sentence[max(overcome, default=-1) + 1 :]:
        is_unreal = is_unreal and clause.link not in ("but", "so", ";")
        for points, table in tables.items():
            for kind, source in table.items():
                match = None if is_unreal else phrase(source).search(clause.words)
                if match and _is_meant(match):
                    yield Sign(kind, points, clause)
        if _TONE in tables and clause.link == "so" and clause.words.startswith("i "):
            yield Sign("a decision", _TONE, clause)
        is_unreal = is_unreal or bool(phrase(signs.UNREAL).match(clause.words))


def _is_remark(sentence: list[Clause]) -> bool:
    """Short, or about the speaker. An explanation of code, or advice, has tones that say nothing about the work."""
    words = [word for clause in sentence for word in clause.words.split()]
    return {"CODE", "you", "your"}.isdisjoint(words) and (len(words) <= _MOST_REMARK_WORDS or "i" in words)


def _is_meant(match: re.Match[str]) -> bool:
    """A denial does not reach past a new subject: "rather than chase it I am skipping it"."""
    before = match.string[: match.start()]
    is_denied = phrase("<denial>").search(before) and not match[0].startswith(("i ", "we "))
    return not is_denied and not phrase(signs.UNREAL).search(before)


def _says(source: str, said: list[Clause]) -> bool:
    return any(phrase(source).search(clause.words) for clause in said)


def _subject(found: list[Sign], said: list[Clause], text: str) -> str | None:
    """The test in a sign's clause, or that the heaviest sign refers back to: named just before, or the one failure."""
    weighty = [sign.clause for sign in found if sign.points >= _HINT]
    if not _says(signs.REFERS_BACK, weighty[:1]):
        return _troubled_test(weighty)
    near = [clause for clause in said[: said.index(weighty[0])] if weighty[0].sentence - clause.sentence <= 1]
    failed = {test for clause in clauses(" ".join(_FAILED.findall(text))) for test in clause.tests}
    return _troubled_test(weighty + near[::-1]) or (failed.pop() if len(failed) == 1 else None)


def _troubled_test(said: list[Clause]) -> str | None:
    return next((clause.tests[0] for clause in said if clause.tests and not _says(signs.UNTROUBLED, [clause])), None)


def _quote(sign: Sign) -> str:
    tests = iter(sign.clause.tests)
    words = re.sub("TEST|CODE|MUTE", lambda mask: next(tests) if mask[0] == "TEST" else "…", sign.clause.words)
    return f'{sign.kind}: "{gist(words, 60)}"'


def _is_minimal(text: str) -> bool:
    said = re.findall(r"[^\W_]+(?:/a)?", text.lower())
    return len(said) <= _MOST_MINIMAL_WORDS and not phrase(signs.EMPTY_TALK).sub("", " ".join(said)).strip()
