"""What the sentences of a spec-kit list say of order: "T008 blocks T009-T011", "(depends on T005)"."""

import re
from itertools import pairwise

ID = r"T-?\d{2,5}(?:[a-zA-Z]|\.\d+)?(?![A-Za-z0-9])"
_IDS = re.compile(rf"(?<![A-Za-z0-9])({ID})(?:\s*(?:[-–~〜]|\.\.+|through|to)\s*({ID})|[-–](\d{{2,5}})\b)?")
_WAITS = r"depend(?:s|ing|ent)?(?:\s+(?:up)?on)?|dependenc(?:y|ies)|deps?|requires?|needs?|after|blocked\s+by"
_WAITS += r"|waits?\s+(?:for|on)|prerequisites?"
_VERB = re.compile(
    rf"(?P<ahead>\b(?:prerequisites?\s+(?:for|of|to)|blocks?|before|enables?|then)\b|→|-+>|⇒)|\b(?:{_WAITS})\b|←",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\b(?:no|not|never|without|independent(?:ly)?)\b|n't\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[;\n]|\.\s")
# Ids, each perhaps with a remark in brackets, and with a few words before the first.
_NAMED = re.compile(
    rf"[\s*_:：]*(?:[a-z]+\s+){{0,3}}[*`(\[]*(?:{ID}(?:[-–]\d+)?(?:\s*\([^()]*\))?(?:[\s,&+/*`\[\]–~-]|\.\.|and|through|to)*)+"
)
_STORY = r"(?:User\s+Story\s*|\bUS-?)(\d+)"
_STORIES = re.compile(rf"{_STORY}(?:\s*[-–]\s*(?:US)?(\d{{1,2}})\b)?", re.IGNORECASE)
_SUBJECT = re.compile(rf"[\W\d]*(?:Phase\s+\d+\W+)?{_STORY}", re.IGNORECASE)
_START = re.compile(r"foundation|phase\s+2\b|no dependencies", re.IGNORECASE)
_NEED = re.compile(r"\b(?:depend(?:s|ent)?|requires?|required|needs?|after)\b", re.IGNORECASE)
_LOOSE = re.compile(r"independent|\bmay\b|parallel|no dependenc", re.IGNORECASE)


def normal(id: str) -> str:
    return id.upper()


def _ids(text: str, known: list[str]) -> list[str]:
    """A range holds the tasks that the file has from its first to its last."""
    found = []
    for first, last, digits in _IDS.findall(text):
        ends = [normal(id) for id in (first, last or (digits and first[: -len(digits)] + digits)) if id]
        spans = len(ends) == 2 and all(id in known for id in ends)
        found += known[known.index(ends[0]) : known.index(ends[1]) + 1] if spans else ends
    return found


def _verbs(clause: str) -> list[re.Match[str]]:
    return [
        verb for verb in _VERB.finditer(clause) if not _DENIED.search(clause, max(0, verb.start() - 12), verb.start())
    ]


def in_task(text: str, known: list[str]) -> tuple[list[str], list[str]]:
    """The tasks that it waits for, and those that wait for it."""
    earlier: list[str] = []
    later: list[str] = []
    for verb in _verbs(text):
        if verb[0].lower() != "then" and verb[0][0].isalpha() and (named := _NAMED.match(text, verb.end())):
            (later if verb["ahead"] else earlier).extend(_ids(named[0], known))
    return earlier, later


def in_section(text: str, known: list[str]) -> list[tuple[str, str]]:
    """Pairs in which the first waits for the second."""
    pairs: dict[tuple[str, str], None] = {}
    for clause in _CLAUSE.split(re.sub(r",\s*(?=\S+ (?:blocks|depends|requires|before)\b)(?<=\), )", ";", text)):
        verbs = _verbs(clause)
        edges = [0, *(at for verb in verbs for at in verb.span()), len(clause)]
        groups = [_ids(clause[start:end], known) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        left = groups[0]
        for verb, right in zip(verbs, groups[1:], strict=True):
            waiting, awaited = (right, left) if verb["ahead"] else (left, right)
            pairs |= dict.fromkeys((id, other) for id in waiting for other in awaited)
            left = right if right and (verb["ahead"] or not left) else left
        if not verbs and "sequential" in clause.lower() and "parallel" not in clause.lower():
            pairs |= dict.fromkeys((id, other) for other, id in pairwise(groups[0]))
    return list(pairs)


def stories_of(text: str) -> set[int]:
    return {
        story
        for first, last in _STORIES.findall(text)
        for story in range(int(first), max(int(first), int(last or 0)) + 1)
    }


def story_starts(text: str) -> dict[int, set[int]]:
    """For each story that the text lets start after the foundation, the stories that it needs as well."""
    needs: dict[int, set[int]] = {}
    free = set()
    for line in text.split("\n"):
        if subject := _SUBJECT.match(line):
            story = int(subject[1])
            clauses = re.split(r" [-–—] |[;|]|\.\s", line[subject.end() :])
            firm = [each for each in clauses if _NEED.search(each) or not _LOOSE.search(each)]
            needs.setdefault(story, set()).update(*map(stories_of, firm))
            if _START.search(line) and not any(
                re.search(r"(?:all|other|previous)\s+(?:user\s+)?stories", each) and not _LOOSE.search(each)
                for each in firm
            ):
                free.add(story)
    return {story: needs[story] for story in free}
