"""What the sentences of a spec-kit list say of order: "T008 blocks T009-T011", "(depends on T005)"."""

import re
from collections.abc import Iterator
from itertools import pairwise, product, zip_longest

ID = r"T-?\d{2,5}(?:[a-zA-Z]|\.\d+)?(?![A-Za-z0-9])"
_IDS = re.compile(rf"(?<![A-Za-z0-9])({ID})(?:\s*(?:[-–~〜]|\.\.+|through|to)\s*({ID})|[-–](\d{{2,5}})\b)?")
_WAITS = (
    r"depend(?:s|ing|ent)?(?:\s+(?:up)?on)?|dependenc(?:y|ies)|deps?|requires?|needs?|after|blocked\s+by"
    r"|waits?\s+(?:for|on)|prerequisites?|can(?:not|'t)\s+(?:start|begin)\s+(?:until|before)"
)
_AHEAD = r"prerequisites?\s+(?:for|of|to)|blocks?|before|enables?"
_WORD = rf"(?<!that )(?<!which )\b(?:(?P<ahead>{_AHEAD})|{_WAITS})\b"
_VERB = re.compile(rf"{_WORD}|(?P<arrow>→|-+>|⇒|\bthen\b)", re.IGNORECASE)
_DENIED = re.compile(r"\b(?:no|not|never|without|independent(?:ly)?)\b|n't\b", re.IGNORECASE)
_REMARK = re.compile(r"\([^()\n]*\)")
_CLAUSE = re.compile(r"[;\n]|\.\s")
# Ids, each perhaps with a remark in brackets, and with a few words before the first.
_JOINT = r"[\s,&+/*`\[\]–~-]|\.\.|and|through|to"
_NAMED = re.compile(rf"[\s*_:：]*(?:[a-z]+\s+){{0,3}}[*`(\[]*(?:{ID}(?:[-–]\d+)?(?:\s*\([^()]*\))?(?:{_JOINT})*)+")
_LAST_COMMA = re.compile(r"(.*),(?![^()]*\))(.*)")  # outside brackets
_STORY = r"(?:User\s+Story\s*|\bUS-?)(\d{1,3})"
_STORIES = re.compile(rf"{_STORY}(?:\s*[-–]\s*(?:US)?(\d{{1,2}})\b)?", re.IGNORECASE)
_SUBJECT = re.compile(rf"[\W\d]*(?:Phase\s+\d+\W+)?{_STORY}", re.IGNORECASE)
_START = re.compile(r"foundation|phase\s+2\b|no dependencies", re.IGNORECASE)
_NEED = re.compile(r"\b(?:depend(?:s|ent)?|requires?|required|needs?|after)\b", re.IGNORECASE)
_LOOSE = re.compile(r"independent|\bmay\b|parallel|no dependenc", re.IGNORECASE)
_ALL_STORIES = re.compile(r"(?:all|other|previous)\s+(?:user\s+)?stories", re.IGNORECASE)


def _ids(text: str, known: list[str]) -> list[str]:
    """A range holds the tasks that the file has from its first to its last."""
    found: list[str] = []
    for first, last, digits in _IDS.findall(text):
        ends = [id.upper() for id in (first, last or (digits and first[: -len(digits)] + digits)) if id]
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
        if not verb["arrow"] and (named := _NAMED.match(text, verb.end())):
            (later if verb["ahead"] else earlier).extend(_ids(named[0], known))
    return earlier, later


def in_section(text: str, known: list[str]) -> list[tuple[str, str]]:
    """Pairs in which the first waits for the second."""
    clauses = _CLAUSE.split(_REMARK.sub(lambda remark: remark[0] if _IDS.search(remark[0]) else "", text))
    return list(dict.fromkeys(pair for clause in clauses for pair in _in_clause(clause, known)))


def _in_clause(clause: str, known: list[str]) -> Iterator[tuple[str, str]]:
    verbs = _verbs(clause)
    left = _ids(clause[: verbs[0].start()] if verbs else clause, known)
    if not verbs and "sequential" in clause.lower() and "parallel" not in clause.lower():
        yield from ((id, other) for other, id in pairwise(left))
    for verb, following in zip_longest(verbs, verbs[1:]):
        words, subject = clause[verb.end() : following.start() if following else None], []
        if following and not following["arrow"] and (parts := _LAST_COMMA.match(words)) and _IDS.search(parts[1]):
            words, subject = parts[1], _ids(parts[2], known)  # "T02 needs T01, T04 needs T03"
        right, ahead = _ids(words, known), verb["ahead"] or verb["arrow"]
        pairs = product(right, left) if ahead else product(left, right)
        # Only a plain sentence may overturn the file's order. An arrow that points back can mean "depends on".
        yield from (pair for pair in pairs if pair[0] > pair[1] or not (verb["arrow"] or verbs[1:]))
        left = subject or (right if right and (ahead or not left) else left)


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
            needs_all = any(_ALL_STORIES.search(each) and not _LOOSE.search(each) for each in firm)
            if _START.search(line) and not needs_all:
                free.add(story)
    return {story: needs[story] for story in free}
