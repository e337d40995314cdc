"""Cuts a reply down to the agent's own words, as clauses. Code blocks, quotations and tool output are somebody else's.

In a clause, a test's name becomes TEST, a marker that turns a check off MUTE, and other code or quoted text CODE.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from orcui.model.text import clip, plain

_MOST_CHARACTERS = 20_000  # of prose; a longer reply is read by its two ends
_FENCE = re.compile(r"[\s●⏺•]{0,12}(`{3,}+|~{3,}+)[^`]*+$")
_BORROWED = re.compile(r"\s*(?:[>›❯⎿▎]|\$ )")
_OUTPUT = re.compile(r"\s*+(?:(?:PASS|FAIL|FAILED|PASSED|ERROR|SKIPPED|WARN|E  )\s|--- [A-Z]{4}|[✓✕✗×|]|//|=+ )")
_MUTE = re.compile(
    r"mark\.skip|\bxfail|@(?:unittest\.)?(?:skip|Disabled|Ignore)|#\[ignore|\.[Ss]kip\b|\bxit\b|--deselect|assert True"
    r"|ts-(?:ignore|nocheck)|type: ?ignore|eslint-disable|continue-on-error|\|\| true|NotImplemented"
    r"|except.{0,20}: pass"
)
_TEST = re.compile(
    r"(?:[\w./-]+\.py::(?:\w+::)?|Test\w+\.)?(test_\w+)|((?:\w+::)*tests?::\w+|[Tt]est[A-Z]\w+(?:/\w+)?"
    r"|[A-Z]\w*(?:Tests?|Spec|IT)[.#]\w+|[A-Z]\w*[a-z](?:Test|IT)|[\w./-]+\.(?:test|spec|cy|e2e)\.[a-z]{2,3})"
)
_SPAN = re.compile(r"`[^`\n]{1,300}`|\"[^\"\n]{1,300}\"|@?\w(?:[\w./#-]|::)*+(?:\[[^\]\n]{0,80}\])?")
_SPELLED_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "let's": "let us"}
_SPELLED_OUT |= {"'ll": " will", "'m": " am", "'ve": " have", "'re": " are", "'d": " would", "'s": " is"}
_LINK = re.compile(
    r"([;:()—–→]|,(?!\d)| - |(?<![\w-])(?:but|so(?! far)|and|because|since|(?:al)?though|which)(?![\w-]))"
)
_WORD = re.compile(r"[\w%/]+(?:[-.][\w%/]+)*")


class Clause(Struct, frozen=True):
    words: str  # lower case, one space apart, with no punctuation
    link: str  # what joins it to the clause before: "but", ",", or nothing at the start of a sentence
    sentence: int
    is_question: bool
    tests: tuple[str, ...]  # what each TEST stands for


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
    tests: list[str] = []

    def mask(span: re.Match[str]) -> str:
        stop = "." if span[0].endswith(".") else " "
        if name := _TEST.fullmatch(re.split(r"[\[(]", span[0].strip('`".'))[0][:300]):
            tests.append((name[1] or name[2]).replace("#", "."))
            return f" TEST{len(tests) - 1}{stop}"
        if span[0][0] != '"' and _MUTE.search(span[0]):
            return f" MUTE{stop}"
        return " CODE " if span[0][0] in '`"' else span[0].lower()

    prose = _SPAN.sub(mask, clip("\n".join(paragraphs(text)), _MOST_CHARACTERS))
    prose = re.sub(rf"(?:{'|'.join(_SPELLED_OUT)})\b", lambda short: _SPELLED_OUT[short[0]], prose)
    found = []
    for number, sentence in enumerate(re.split(r"\n|(?<=[.!?…])(?<!e\.g\.)(?<!i\.e\.) ", prose)):
        parts = ["", *_LINK.split(sentence)]
        for link, part in zip(parts[::2], parts[1::2], strict=True):
            if words := " ".join(_WORD.findall(part)):
                named = tuple(tests[int(index)] for index in re.findall(r"TEST(\d+)", words))
                found.append(Clause(re.sub(r"TEST\d+", "TEST", words), link, number, sentence.endswith("?"), named))
    return found
