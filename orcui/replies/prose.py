"""Cuts a reply down to the agent's own words, as clauses.

Code blocks, quotations and tool output are somebody else's words. In a clause, a named test or item becomes NAME, a
marker that turns a test off MUTE, one that hides an error HUSH, and other code or quoted text becomes CODE.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from orcui.model.text import clip, plain
from orcui.replies.names import NAME, canonical, title

MOST_CHARACTERS = 20_000  # of prose; a longer reply is read by its two ends

_FENCE = re.compile(r"[\s●⏺•]{0,12}(`{3,}+|~{3,}+)[^`]*+$")
_BORROWED = re.compile(r"\s*(?:[>›❯⎿▎]|\$ )")
_OUTPUT = re.compile(
    r"\s*+(?:(?:PASS|FAIL|FAILED|PASSED|ERROR|SKIPPED|XFAIL|WARN|E  |ok  |not ok)(?:\s|$)"
    r"|--- (?:FAIL|PASS|SKIP)|[✓✔✕✗×○] |[+-]?\s*+(?://|/\*)|[+-]\s*+# "
    r"|={1,80} |\[(?:INFO|WARN|WARNING|ERROR)\]|Tests?(?: Suites| Files)?:? {2,}\d|test result:|test \S+ \.\.\. "
    r"|npm (?:ERR|WARN)|Traceback |File \"|@@ |[\w./-]+\.\w+:\d+: |(?:warning|error)(?:\[\w+\])?: )"
)
_MUTE = re.compile(
    r"@?(?:pytest\.)?mark\.(?:skip|xfail)\b|\bxfail(?:ed)?\b|@(?:unittest\.)?(?:skip|Disabled|Ignore)\b|#\[ignore"
    r"|\.(?:skip|Skip|fixme|todo)\b|\bx(?:it|describe|test)\b|--deselect|-DskipTests|\bassert ?(?:True\b|\(true\))"
)
_HUSH = re.compile(
    r"@?ts-(?:ignore|nocheck|expect-error)|type: ?ignore|\bnoqa\b|\bnolint\b|eslint-disable|@Suppress\w*|#\[allow"
    r"|--no-verify|continue-on-error|allow_failure|\|\| true|\bas any\b|`any`|NotImplemented\w*"
    r"|\b(?:todo|unimplemented)!|except[\w ]{0,30}: pass|catch ?(?:\(\w+\) ?)?\{ ?\}"
)
_SPAN = re.compile(
    r"`[^`\n]{1,300}`|\"[^\"\n]{1,300}\"|(?<![\w'])'[^'\n]{1,80}(?:'[a-z][^'\n]{1,80})?'(?!\w)"
    rf"|{_MUTE.pattern}|{_HUSH.pattern}|{NAME.pattern}|https?://\S+|(?<![\w-])--[a-z][\w-]*"
)
_SPELLED_OUT = (
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"n't\b|(?<=\bdo)nt\b", " not"),
    (r"\blet's\b", "let us"),
    (r"'ll\b", " will"),
    (r"'m\b|(?<=\bi)m\b", " am"),
    (r"'ve\b", " have"),
    (r"'re\b", " are"),
    (r"'d\b", " would"),
    (r"\b(it|that|this|there|here|what|one|everything|nothing)'s\b", r"\1 is"),
    (r"\bgonna\b", "going to"),
)
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!e\.g\.)(?<!i\.e\.)\s+")
_LINK = re.compile(
    r"([;:()|—–→]|,(?!\d)| - |\b(?:but|so(?! far| much| many| that)|(?<!-)and(?!-)|because|since|although"
    r"|though|however|which|whereas|while|then|until|unless)\b)"
)
_COMPOUND = re.compile(r"\b(drag|copy|search|find) and (drop|paste|replace)\b", re.IGNORECASE)
_WORD = re.compile(r"[\w%/]+(?:[-.'][\w%/]+)*")
_MASK = re.compile(r"NAME(\d+)")


class Clause(Struct, frozen=True):
    words: str  # lower case, one space apart, with no punctuation
    link: str  # what joins it to the clause before: "but", ",", or nothing at the start of a sentence
    sentence: int
    names: tuple[str, ...]  # what each NAME stands for


def own_lines(text: str) -> Iterator[str]:
    """The lines, with code blocks and block quotes blanked."""
    fence = ""
    for line in plain(text).split("\n"):
        mark = _FENCE.match(line)
        yield "" if fence or mark or _BORROWED.match(line) else line
        if mark and mark[1].startswith(fence):
            fence = "" if fence else mark[1]


def paragraphs(text: str) -> list[str]:
    """The agent's own prose: each paragraph, heading or list item as one line, however a screen wrapped it."""
    found: list[list[str]] = []
    runs_on = False
    for line in own_lines(text.translate(str.maketrans("‘’“”", "''\"\""))):
        line = "" if _OUTPUT.match(line) else " ".join(line.replace("**", "").split())
        if runs_on and re.match(r"[a-z`(]|I\b", line):
            found[-1].append(line)
        elif line:
            found.append([line])
        runs_on = bool(line) and not line.startswith("#")
    return [" ".join(lines) for lines in found]


def clauses(text: str) -> list[Clause]:
    names: list[str] = []

    def mask(span: re.Match[str]) -> str:
        if span[0][0] not in "\"'" and _MUTE.search(span[0]):
            return " MUTE "
        if span[0][0] not in "\"'" and _HUSH.search(span[0]):
            return " HUSH "
        if name := canonical(span[0]) or title(
            span[0], prose[max(0, span.start() - 12) : span.start()], prose[span.end() : span.end() + 12]
        ):
            names.append(name)
            return f" NAME{len(names) - 1} "
        return " CODE "

    prose = clip("\n".join(paragraphs(text)), MOST_CHARACTERS)
    pieces, end = [], 0
    prose = _COMPOUND.sub(r"\1-and-\2", prose)
    for span in _SPAN.finditer(prose):
        pieces += [prose[end : span.start()].lower(), mask(span)]
        end = span.end()
    prose = "".join(pieces) + prose[end:].lower()
    for short, full in _SPELLED_OUT:
        prose = re.sub(short, full, prose)

    found = []
    sentences = (sentence for line in prose.split("\n") for sentence in _SENTENCE_END.split(line))
    for number, sentence in enumerate(sentences):
        parts = ["", *_LINK.split(sentence)]
        link = ""
        for joint, part in zip(parts[::2], parts[1::2], strict=True):
            link = link if link.isalpha() else joint.strip()
            if words := " ".join(_WORD.findall(part)):
                named = tuple(names[int(index)] for index in _MASK.findall(words))
                found.append(Clause(_MASK.sub("NAME", words), link, number, named))
                link = ""
    return found
