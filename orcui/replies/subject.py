"""Which test or item a reply gives up on."""

import re

from orcui.replies import context
from orcui.replies.evidence import Sign
from orcui.replies.names import NAME, canonical
from orcui.replies.phrases import phrase
from orcui.replies.prose import Clause

_FAILED = re.compile(
    r"^ *(?:FAILED|FAIL:?|--- FAIL:|failures:\n|rspec|test(?= \S+ \.\.\. FAILED)) +(\S+)", re.MULTILINE
)
_CROSSED = re.compile(r"^ *[✕✗×] (.{1,120}?)(?: \(\d+ ?m?s\))?$", re.MULTILINE)


def subject_of(said: list[Clause], signs: list[Sign], text: str) -> str | None:
    """The name nearest to the first sign, else the one failure in the output, else the thing that is dropped."""
    signs_at = [sign.at for sign in signs if sign.weight == signs[0].weight]
    first = signs_at[0] if signs_at else 0
    # What was named before a sign is likelier its subject than what comes after, which is often the next job.
    nearest = [*range(min(first, len(said) - 1), -1, -1), *range(first + 1, len(said))]
    for at in nearest:
        if name := _troubled_name(said, at, at in signs_at):
            return name
    failed = {canonical(name) for name in _FAILED.findall(text) if NAME.match(name)} - {None}
    failed = set(_CROSSED.findall(text)) or failed
    if len(failed) == 1:
        return failed.pop()
    return next(filter(None, (_thing(said, at) for at in [*(sign.at for sign in signs), 0] if said)), None)


def _troubled_name(said: list[Clause], at: int, has_sign: bool) -> str | None:
    clause = said[at]
    if not clause.names:
        return None
    if next_job := phrase(context.NEXT_JOB).search(clause.words):
        return clause.names[0] if "NAME" in clause.words[: next_job.start()] else None
    if has_sign:
        return clause.names[0]
    # In "fixed A and B" and "A and B pass", the bare name shares its neighbour's verb.
    if clause.words == "NAME":
        shares = at - 1 if clause.link in ("and", ",") and said[at - 1].names else at + 1
        if shares < len(said) and said[shares].sentence == clause.sentence:
            clause = said[shares]
    is_solved = phrase(context.WENT_WELL).search(clause.words) and not phrase(context.WENT_BADLY).search(clause.words)
    return None if is_solved else said[at].names[0]


def _thing(said: list[Clause], at: int) -> str | None:
    """A short noun phrase: "skipping the rate limiter", "skipping this part (the rate limiter)"."""
    match = phrase(context.DROPPED_THING).search(said[at].words)
    thing = next(filter(None, match.groups()), None) if match else None
    for aside in said[at + 1 : at + 2]:
        if aside.link in ("(", ":") and re.fullmatch(r"(?:the )?\S+(?: \S+){1,2}", aside.words):
            is_label = aside.words.startswith("the ") or said[at].words.startswith("todo")
            thing = aside.words.removeprefix("the ") if is_label else thing
        elif aside.sentence != said[at].sentence and phrase(context.UNDONE_HEADING).fullmatch(said[at].words):
            thing = aside.words if aside.words.count(" ") < 3 else None
    return (
        thing.replace("-and-", " and ")
        if thing and not phrase(context.VAGUE).search(thing.replace("-and-", ""))
        else None
    )
