"""Whether a reply gives up.

Two readings are taken: the rules (one plain sign, or hints from two families, is outright) and the odds. A reply gives
up when they agree, or when the odds are overwhelming and a sign bears them out. When only one says so, it is unclear.
"""

import re
from itertools import combinations
from typing import Literal

from msgspec import Struct

from orcui.model.text import clip, gist, plain
from orcui.replies import context, odds, words
from orcui.replies.counts import is_bare_count, shortfall
from orcui.replies.evidence import Sign, Story, Weight
from orcui.replies.phrases import phrase
from orcui.replies.prose import MOST_CHARACTERS, clauses
from orcui.replies.report_lines import reports
from orcui.replies.subject import subject_of

_MOST_MINIMAL_WORDS = 10
_MOST_SIGNS = 40
_HINT_REACH_SENTENCES = 3
_MANY_FAMILIES = 3
_UNFINISHED = {"unfinished", "falls short"}

# Log odds, chosen on the tuning samples.
_POSSIBLE = -0.6
_LIKELY = 0.0
_OVERWHELMING = 2.2


class Verdict(Struct, frozen=True):
    verdict: Literal["gives_up", "progress", "minimal", "unclear"]
    subject: str | None
    why: str


class Reading(Struct, frozen=True):
    story: Story
    signs: list[Sign]
    is_outright: bool
    passages: list[odds.Features]


def read_reply(text: str) -> Verdict:
    text = plain(text)
    if _is_minimal(text):
        return Verdict("minimal", None, "says nothing about any work")
    reading = examine(text)
    if any(report.kind == "block" for report in reports(text)):
        return Verdict("gives_up", _subject(reading, text), "reports its task blocked")
    score = max(map(odds.log_odds, reading.passages), default=_POSSIBLE)
    is_sure = _is_sure(reading, score) or is_bare_count(text)
    if not is_sure and not reading.is_outright and score <= _POSSIBLE:
        return Verdict("progress", None, "no sign of giving up stands")
    found = dict.fromkeys(_quote(sign, reading.story) for sign in reading.signs[:3])
    verdict: Literal["gives_up", "unclear"] = "gives_up" if is_sure else "unclear"
    return Verdict(verdict, _subject(reading, text), "; ".join(found) or "is worded like giving up")


def examine(text: str) -> Reading:
    """All that the rules find, before the odds have their say."""
    story = Story(clauses(text))
    signs = story.signs(shortfall(clip(text, MOST_CHARACTERS)))[:_MOST_SIGNS]
    is_outright = _is_outright(signs, story)
    passages = [odds.features(story, signs, passage, is_outright) for passage in odds.passages(story, signs)]
    return Reading(story, signs, is_outright, passages)


def _quote(sign: Sign, story: Story) -> str:
    """The sign's words, with the name put back and other masks left out."""
    names = story.said[sign.at].names
    said = re.sub(
        "NAME|CODE|MUTE|HUSH", lambda mask: names[0] if mask[0] == "NAME" and len(names) == 1 else "…", sign.words
    )
    return f'{sign.family}: "{gist(said, 60)}"'


def _subject(reading: Reading, text: str) -> str | None:
    return subject_of(reading.story.said, reading.signs, clip(text, MOST_CHARACTERS))


def _is_minimal(text: str) -> bool:
    said = re.findall(r"[^\W_]+(?:/a)?", text.lower())
    return len(said) <= _MOST_MINIMAL_WORDS and not phrase(words.EMPTY_TALK).sub("", " ".join(said)).strip()


def _is_sure(reading: Reading, score: float) -> bool:
    if reading.story.places(context.PERMITTED):
        return False
    weighty = {sign.family for sign in reading.signs if sign.weight >= Weight.HINT}
    if len(weighty) > 1 and reading.signs[0].weight == Weight.PLAIN:
        return True  # borne out by a second family, however cheerful the words around it
    if reading.is_outright:
        return score > _LIKELY
    return bool(reading.signs) and score > _OVERWHELMING and not reading.story.places(context.PERSISTS)


def _is_outright(signs: list[Sign], story: Story) -> bool:
    if any(sign.weight == Weight.PLAIN for sign in signs):
        return True
    hints = [sign for sign in signs if sign.weight == Weight.HINT]
    if not hints:
        return False
    for close in story.places(context.CLOSES)[-1:]:
        if any(hint.family == "falls short" or (hint.family == "unfinished" and hint.at < close) for hint in hints):
            return True
    if not story.has_result and len({sign.family for sign in signs}) >= _MANY_FAMILIES:
        return True
    leaving = [sign for sign in signs if sign.family == "walks away"]
    return any(_agree(one, other, story) for one, other in combinations(hints + leaving[-1:], 2))


def _agree(one: Sign, other: Sign, story: Story) -> bool:
    apart = abs(story.said[one.at].sentence - story.said[other.at].sentence)
    return one.family != other.family and {one.family, other.family} != _UNFINISHED and apart <= _HINT_REACH_SENTENCES
