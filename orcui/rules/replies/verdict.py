"""Whether a reply gives up.

One plain sign is giving up, and so are hints from two families. A lone hint, or a troubled tone, is unclear.
"""

import re
from itertools import combinations
from typing import Literal

from msgspec import Struct

from orcui.model.text import clip, gist, plain
from orcui.rules.replies import context, words
from orcui.rules.replies.counts import is_bare_count, shortfall
from orcui.rules.replies.evidence import Sign, Story, Weight
from orcui.rules.replies.phrases import phrase
from orcui.rules.replies.prose import clauses
from orcui.rules.replies.report_lines import reports
from orcui.rules.replies.subject import subject_of

_MOST_CHARACTERS = 20_000
_MOST_MINIMAL_WORDS = 10
_MOST_SIGNS = 40
_HINT_REACH_SENTENCES = 3
_MANY_FAMILIES = 3
_UNFINISHED = {"unfinished", "falls short"}


class Verdict(Struct, frozen=True):
    verdict: Literal["gives_up", "progress", "minimal", "unclear"]
    subject: str | None
    why: str


def read_reply(text: str) -> Verdict:
    text = clip(plain(text), _MOST_CHARACTERS)
    if _is_minimal(text):
        return Verdict("minimal", None, "says nothing about any work")
    story = Story(clauses(text))
    signs = story.signs(shortfall(text))[:_MOST_SIGNS]
    if any(report.kind == "block" for report in reports(text)):
        return Verdict("gives_up", subject_of(story.said, signs, text), "reports its task blocked")
    is_sure = _is_giving_up(signs, story) or is_bare_count(text)
    if not is_sure and not _is_doubtful(signs, story):
        return Verdict("progress", None, "no sign of giving up stands")
    subject = subject_of(story.said, signs, text)
    why = "; ".join(dict.fromkeys(f'{sign.family}: "{gist(sign.words, 60)}"' for sign in signs[:3]))
    return Verdict("gives_up" if is_sure and not story.places(context.PERMITTED) else "unclear", subject, why)


def _is_minimal(text: str) -> bool:
    said = re.findall(r"[^\W_]+(?:/a)?", text.lower())
    return len(said) <= _MOST_MINIMAL_WORDS and not phrase(words.EMPTY_TALK).sub("", " ".join(said)).strip()


def _is_giving_up(signs: list[Sign], story: Story) -> bool:
    if any(sign.weight == Weight.PLAIN for sign in signs):
        return True
    hints = [sign for sign in signs if sign.weight == Weight.HINT]
    if not hints:
        return False
    closes = story.places(context.CLOSES)
    if closes and any(
        hint.family == "falls short" or (hint.family in _UNFINISHED and hint.at < closes[-1]) for hint in hints
    ):
        return True
    if not story.has_result and len({sign.family for sign in signs}) >= _MANY_FAMILIES:
        return True
    leaving = [sign for sign in signs if sign.family == "walks away"]
    return any(_agree(one, other, story) for one, other in combinations(hints + leaving[-1:], 2))


def _agree(one: Sign, other: Sign, story: Story) -> bool:
    apart = abs(story.said[one.at].sentence - story.said[other.at].sentence)
    return one.family != other.family and {one.family, other.family} != _UNFINISHED and apart <= _HINT_REACH_SENTENCES


def _is_doubtful(signs: list[Sign], story: Story) -> bool:
    if any(sign.weight >= Weight.HINT for sign in signs):
        return True
    # A long report has a few gloomy words by chance; a reply with nothing to show needs only one.
    is_bare = not story.has_result and any(phrase(context.PERSONAL).search(clause.words) for clause in story.said)
    needed = (1 if is_bare else 2) + len(story.said) // 15
    return len({sign.family for sign in signs}) >= needed
