"""How much a reply sounds like giving up.

No list of phrases is complete, and none is always right. So each word, and each thing that the rules found, has a
weight in weights.json, and their sum is the log of the odds. docs/replies.md says how the weights are fitted.
"""

import math
import re
from functools import cache
from importlib.resources import files
from itertools import pairwise

import msgspec

from orcui.replies import context
from orcui.replies.evidence import Sign, Story, Weight
from orcui.replies.prose import Clause

Features = dict[str, float]

_MOST_PASSAGES = 3
_SENTENCES_BEFORE = 1
_SENTENCES_AFTER = 2
_FINDING = 0.6  # the value of one thing that the rules found
_WORDING = 6.0  # the length of the vector of a passage's terms
_FEWEST_TERMS = 30  # so that one word of a short reply does not decide it
_MOODS = {
    "solved": context.SOLVED,
    "achieved": context.ACHIEVED,
    "persists": context.PERSISTS,
    "closes": context.CLOSES,
    "earlier": context.EARLIER,
    "general": context.GENERAL,
    "all is well": context.ALL_IS_WELL,
}


def log_odds(features: Features) -> float:
    weights = _weights()
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def passages(story: Story, signs: list[Sign]) -> list[range]:
    """The clauses around each of the heaviest signs, or else the ending. A long report must not drown one sentence."""
    heaviest = [sign.at for sign in signs if sign.weight == signs[0].weight][-_MOST_PASSAGES:]
    sentences = sorted({clause.sentence for clause in story.said})
    found = []
    for at in heaviest or [len(story.said) - 1] * bool(sentences):
        middle = sentences.index(story.said[at].sentence)
        near = sentences[max(0, middle - _SENTENCES_BEFORE) : middle + _SENTENCES_AFTER + 1]
        inside = [index for index, clause in enumerate(story.said) if clause.sentence in near]
        found.append(range(inside[0], inside[-1] + 1))
    return found


def features(story: Story, signs: list[Sign], passage: range, is_outright: bool) -> Features:
    near = [sign for sign in signs if sign.at in passage]
    last = max((sign.at for sign in near if sign.weight == near[0].weight), default=passage.start)
    found = ["bias", f"{min(len({sign.family for sign in near}), 4)} families"]
    for sign in near:
        found += [sign.weight.name, sign.family if sign.weight > Weight.TONE else f"{sign.family}, faintly"]
    for mood, source in _MOODS.items():
        found += [f"{mood} {'after' if at >= last else 'before'}" for at in story.places(source) if at in passage]
    if is_outright:
        found.append("outright")
    # The # keeps what the rules found apart from words.
    return {f"#{name}": _FINDING for name in found} | _wording(story.said[passage.start : passage.stop])


def _wording(said: list[Clause]) -> Features:
    """Words, pairs and endings. How a clause opens tells who acts: "^-ed" is a report, "^ i" a stance."""
    terms = []
    for clause in said:
        words = re.sub(r"\d+", "0", clause.words).split()
        terms += [clause.link or "^", *words, *map(" ".join, pairwise(["^", *words, "$"])), f"^-{words[0][-2:]}"]
        terms += [f"-{word[-2:]}" for word in words if len(word) > 4]
    return dict.fromkeys(terms, _WORDING / math.sqrt(max(len(set(terms)), _FEWEST_TERMS)))


@cache
def _weights() -> dict[str, float]:
    table = files("orcui.replies") / "weights.json"
    return msgspec.json.decode(table.read_bytes(), type=dict[str, float])
