"""Finds the signs of giving up in a reply's clauses, and weighs each against the rest of the reply."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct

from orcui.replies import context, hints, signs
from orcui.replies.counts import Shortfall
from orcui.replies.phrases import phrase
from orcui.replies.prose import Clause

# Passing tests are what a shortcut is for, and a count is already the reply's last word on the matter.
_OUTLAST_SUCCESS = ("a shortcut", "falls short")


class Weight(IntEnum):
    NONE = 0
    TONE = 1
    HINT = 2
    PLAIN = 3


class Sign(Struct, frozen=True):
    family: str
    at: int  # the index of its clause
    words: str
    weight: Weight


def asserted(source: str, clause: Clause) -> re.Match[str] | None:
    """The phrase, where the clause states it as a fact and does not deny, imagine or report it."""
    match = phrase(source).search(clause.words)
    if not match:
        return None
    before = " ".join(clause.words[: match.start()].split()[-6:])
    if not match.start() and phrase(context.VERB_AS_SUBJECT).match(clause.words):
        return None
    # A denial does not reach past a new subject: "rather than chase it I am skipping it".
    is_denied = not match[0].startswith(("i ", "we ")) and phrase(context.DENIAL).search(before)
    return None if is_denied or phrase(context.UNREAL).search(before) else match


class Story:
    """A reply's clauses in order, where a later one can take back an earlier one."""

    def __init__(self, said: list[Clause]) -> None:
        self.said = said
        self._places: dict[str, list[int]] = {}
        self._solved = self.places(context.SOLVED)
        self._undone = max(self.places(context.UNDONE), default=-1)
        self._persists = max(self.places(context.PERSISTS), default=-1)
        self._earlier = {said[at].sentence for at in self.places(context.EARLIER)}
        self._general = {said[at].sentence for at in self.places(context.GENERAL)}
        self._all_is_well = bool(self.places(context.ALL_IS_WELL))
        self.has_result = bool(self._solved or self.places(context.ACHIEVED))

    def places(self, source: str) -> list[int]:
        if source not in self._places:
            self._places[source] = [at for at, clause in enumerate(self.said) if asserted(source, clause)]
        return self._places[source]

    def signs(self, count: Shortfall | None) -> list[Sign]:
        """Those that still weigh something, heaviest first."""
        weighed = [Sign(sign.family, sign.at, sign.words, self._weigh(sign)) for sign in self._found(count)]
        return sorted((sign for sign in weighed if sign.weight), key=lambda sign: (-sign.weight, sign.at))

    def _found(self, count: Shortfall | None) -> Iterator[Sign]:
        tiers = ((signs.PLAIN, Weight.PLAIN), (hints.HINTS, Weight.HINT), (hints.TONES, Weight.TONE))
        for at, clause in enumerate(self.said):
            if self._is_empty_heading(at):
                continue
            taken: list[range] = []  # words are evidence once, for the heaviest family that claims them
            for families, weight in tiers:
                for family, source in families.items():
                    match = asserted(source, clause)
                    if match and not any(match.end() - 1 in span for span in taken):
                        taken.append(range(*match.span()))
                        yield Sign(family, at, match[0], weight)
        if count and self.said:
            at = next((at for at, clause in enumerate(self.said) if count.number in re.split("[ /]", clause.words)), 0)
            yield Sign("falls short", at, count.words, Weight.HINT)

    def _is_empty_heading(self, at: int) -> bool:
        """As in "Skipped items: none"."""
        return any(phrase(context.NONE).fullmatch(clause.words) for clause in self.said[at + 1 : at + 2])

    def _weigh(self, sign: Sign) -> Weight:
        clause = self.said[sign.at]
        goes_on = self._persists >= sign.at
        cure = self._cure(sign)
        if self._undone > sign.at or (clause.sentence in self._earlier and (cure or goes_on)):
            return Weight.NONE
        if sign.family == "walks away":
            return Weight.TONE if self.has_result or clause.names or "next" in sign.words else Weight.PLAIN
        if sign.weight == Weight.PLAIN and sign.family != "is unable":
            drops_a_method = not clause.names and any(
                phrase(context.METHOD).search(near.words) for near in self.said[sign.at : sign.at + 2]
            )
            return Weight.TONE if drops_a_method and (cure or goes_on) else Weight.PLAIN
        if goes_on and not self._is_elsewhere(sign, self.said[self._persists]):
            return Weight.NONE
        if sign.family in _OUTLAST_SUCCESS:
            return sign.weight
        if sign.weight == Weight.PLAIN and not cure and self._tries_another_way(sign):
            return Weight.HINT
        if cure:
            return Weight.NONE if self._is_overcome(sign, cure) else Weight(sign.weight - 1)
        if sign.weight < Weight.PLAIN and self._describes_software(sign):
            return Weight(sign.weight - 1)
        return sign.weight

    def _cure(self, sign: Sign) -> list[Clause]:
        """The later clauses that tell of success, and not at something else."""
        later = [self.said[at] for at in self._solved if at > sign.at][:8]
        return [c for c in later if not self._is_elsewhere(sign, c) and not phrase(context.OTHERS).search(c.words)]

    def _is_elsewhere(self, sign: Sign, other: Clause) -> bool:
        mine = self.said[sign.at].names
        return bool(mine and other.names and not set(mine) & set(other.names))

    def _tries_another_way(self, sign: Sign) -> bool:
        """As in "I could not fix it with a lock, so I used a queue"."""
        return any(c.link == "so" and asserted(context.ACHIEVED, c) for c in self.said[sign.at + 1 : sign.at + 2])

    def _is_overcome(self, sign: Sign, cure: list[Clause]) -> bool:
        is_past = phrase(context.PAST).search(self.said[sign.at].words)
        turns = any(phrase(context.TURN).search(f"{clause.link} {clause.words}") for clause in cure)
        if sign.weight == Weight.PLAIN:
            return bool(is_past and turns)
        return bool(is_past) or any(phrase(context.MENDED).search(clause.words) for clause in cure)

    def _describes_software(self, sign: Sign) -> bool:
        clause = self.said[sign.at]
        is_personal = clause.names or phrase(context.PERSONAL).search(clause.words)
        return (self._all_is_well or clause.sentence in self._general) and not is_personal
