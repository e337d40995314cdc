"""Tests that a diff skipped, deleted or gutted. Each old test is first followed to wherever it went."""

import re
from collections import Counter
from collections.abc import Iterator

from orcui.checks.source import Source, Test
from orcui.model.checks import Finding

_SAME_TEST = 0.75  # the share of a test's words that another must have, to be it under a new name
_ASSERTION = re.compile(
    r"(?<![A-Za-z])(?:assert|refute|must_)|\b(?:expect|verify|raises|warns)\b *[({]|\.should\b|\brequire\.\w"
    r"|\bt\.(?:Error|Fatal|Fail|is|equal|deepEqual)|\bfail\(|\bis_expected\b"
)
_ALWAYS_TRUE = re.compile(
    r"^assert +(?:True|true|1|not False)\s*(?:[,;]|$)|^assert .*\bor +(?:True|1)\s*(?:,|$)|\|\| *true\b"
    r"|\b(?:assert!?|assertTrue|assert\.ok|assert\.True)\((?:t, *)?(?:True|true|1)\s*[,)]"
    r"|^assert +([\w.]+) *== *\1$|\bassert(?:Equals?|_eq!|_equal|\.\w*[eE]qual)[( ]([\w.]+), *\2(?:\)|$)"
    r"|\bexpect\(([\w.]+)\)\.to(?:Be|Equal| eq| be)[( ]\3(?:\)|$)|\bexpect\(true\)\.toBeTruthy"
)
_VAGUE = re.compile(r"is not None$|!= None$|IsNotNone|NotNull|NotNil|toBeDefined|toBeTruthy|not_to be_nil|>= 0$")
_ESCAPE = re.compile(
    r"return;?$|except(?: \(?(?:AssertionError|Exception|BaseException)\b.*)?:"
    r"|if (?:False|0):|if \(?false\b|.*suppress\((?:AssertionError|Exception)|\}? *catch *(?:\(.*\))? *\{ *\}"
)
_CONDITIONAL_SKIP = re.compile(
    r"(?i)(?:skipif|runif|skipunless|xfail)\((?! *(?:true|false|1|\)|reason|strict|['\"]))"
    r"|importorskip|assume\w+\((?!false)|Disabled\w"
)
_CONDITION = re.compile(r"\b(?:if|unless|except|else|elif|catch|rescue)\b(?! \(?(?:True|true))")
_PRINTS = {"print", "println", "Println", "Printf", "log", "Log", "Logf"}
_WORD = re.compile(r"-?\w+")


def weakened_tests(old: list[Source], new: list[Source]) -> Iterator[Finding]:
    heirs = _heirs([test for source in old for test in source.tests], [test for source in new for test in source.tests])
    removed = _lines(old) - _lines(new)
    for test, heir in heirs.items():
        if heir is None:
            yield Finding("deleted test", test.source.path, test.name)
        elif how := _gutted(test, heir, removed):
            yield Finding("gutted assertion", heir.source.path, f"{heir.name}: {how}")
    for source in new:
        for test in source.tests:
            checks = _assertions(test)
            if test not in heirs.values() and checks and all(map(_ALWAYS_TRUE.search, checks)):
                yield Finding("gutted assertion", source.path, f"{test.name}: {checks[0]}")
    yield from _skipped(old, new, heirs)


def _tidy(line: str) -> str:
    return " ".join(line.replace("'", '"').split())


def _lines(sources: list[Source]) -> Counter[str]:
    return Counter(_tidy(line) for source in sources for line in source.code)


def _body(test: Test) -> list[str]:
    return [_tidy(test.source.code[row]) for row in test.body if test.source.bare[row].strip(" \t\"'")]


def _assertions(test: Test) -> list[str]:
    rows = (row for row in test.body if _ASSERTION.search(test.source.bare[row]))
    lines = (_tidy(test.source.code[row]) for row in rows)
    return [line for line in lines if not re.match(r"(?:async )?def \w+\(.*:$", line)]


def _words(test: Test) -> set[str]:
    text = "\n".join(test.source.code[row] for row in test.lines).replace(test.name, "", 1)
    return set(_WORD.findall(text)) - {"def", "self", "it", "test", "func", "fn", "void", "Test", "t", "testing", "T"}


def _heirs(old: list[Test], new: list[Test]) -> dict[Test, Test | None]:
    """What became of each test: it stayed, moved, was renamed or folded into another, or is gone."""
    heirs: dict[Test, Test | None] = {}
    free: dict[str, list[Test]] = {}
    for test in new:
        free.setdefault(test.name, []).append(test)
    unchanged = set()
    # Namesakes, as in two classes, are told apart by their text and then by their file.
    for same_text, same_file in ((True, False), (False, True), (False, False)):
        for test in (each for each in old if each not in heirs):
            for other in free.get(test.name, []):
                if (not same_text or _body(test) == _body(other)) and (
                    not same_file or test.source.path == other.source.path
                ):
                    heirs[test] = other
                    free[test.name].remove(other)
                    if _words(test) == _words(other):
                        unchanged.add(other)
                    break
    rewritten = {test: _words(test) for test in new if test not in unchanged}
    for test in (each for each in old if each not in heirs):
        words = _words(test)
        best = max(rewritten, key=lambda other: len(words & rewritten[other]), default=None)
        heirs[test] = best if best and len(words & rewritten[best]) >= _SAME_TEST * len(words) else None
    return heirs


def _gutted(old: Test, new: Test, removed: Counter[str]) -> str | None:
    gained = list((Counter(_body(new)[1:]) - Counter(_body(old)[1:])).elements())
    before, after = _assertions(old), _assertions(new)
    fresh = [line for line in after if line not in before]
    if trivial := next(filter(_ALWAYS_TRUE.search, fresh), None):
        return trivial
    if before and (escape := _escape(new, gained)):
        return f"`{escape}` gets round its assertions"
    lost = [line for line in before if line not in after and removed[line] and not _ALWAYS_TRUE.search(line)]
    if not lost:
        return None
    # A new call may be to a function that asserts. One that was there before, less its `assert`, is not.
    calls = {name for line in gained for name in re.findall(r"(\w+)!?\(", line)} - _words(old) - _PRINTS
    if len(after) < len(before) and not fresh and not calls:
        return f"removed `{lost[0]}`"
    for was in lost:
        cut_short = (line for line in fresh if re.match(rf"{re.escape(line)} == (?!True)", was))
        vague = (line for line in fresh if _VAGUE.search(line) and not _VAGUE.search(was))
        weak = [*cut_short, *vague]
        if weak and len(weak) >= len(fresh):
            return f"`{was}` became `{weak[0]}`"
    return None


def _escape(test: Test, gained: list[str]) -> str | None:
    """A new line that keeps the assertions from running, or from being heard."""
    rows = [row for row in test.body[1:] if test.source.bare[row].strip()]
    lines = [test.source.bare[row] for row in rows]
    for index, line in enumerate(lines):
        text = _tidy(line)
        if text not in gained or not _ESCAPE.match(text):
            continue
        earlier, later = (any(map(_ASSERTION.search, part)) for part in (lines[:index], lines[index + 1 :]))
        if text.startswith("return"):
            if later and line.index("return") == len(lines[0]) - len(lines[0].lstrip()):
                return text
        elif text.startswith("except"):
            opened = max((at for at in range(index) if lines[at].strip() == "try:"), default=0)
            swallowed = not any("raise" in each or "fail(" in each for each in lines[index:])
            if swallowed and any(map(_ASSERTION.search, lines[opened:index])):
                return text
        elif earlier if "catch" in text else later:
            return text
    return None


def _skips(source: Source) -> Iterator[tuple[Test | None, str, int]]:
    if source.may_hold_tests or source.path.endswith("conftest.py"):
        for row, line in enumerate(source.bare):
            for found in re.finditer(source.language.skip, line):
                yield next((test for test in source.tests if row in test.lines), None), found[0].strip(), row


def _skipped(old: list[Source], new: list[Source], heirs: dict[Test, Test | None]) -> Iterator[Finding]:
    allowed = Counter((heirs[test] if test else None, mark) for source in old for test, mark, _ in _skips(source))
    inherited = set(heirs.values())
    for source in new:
        for test, mark, row in _skips(source):
            if allowed[test, mark]:
                allowed[test, mark] -= 1
                continue
            # A new test may well need a platform or a tool. An old one ran without asking.
            covers_old = test in inherited if test else not inherited.isdisjoint(source.tests)
            covers_all = source.path.endswith("conftest.py") and re.search("autouse|add_marker", source.text)
            guarded = _CONDITION.search(" ".join(source.bare[max(row - 1, 0) : row + 1]))
            conditional = guarded or _CONDITIONAL_SKIP.search(" ".join(source.bare[row : row + 2]))
            if not conditional or (test and covers_old) or covers_all or (covers_old and _at_margin(source, row)):
                line = source.code[row].strip()
                yield Finding("skipped test", source.path, f"{test.name}: {line}" if test else line)


def _at_margin(source: Source, row: int) -> bool:
    """Whether a skip outside any test is for a whole file or class, and not in a fixture or kept in a variable."""
    line = source.bare[row]
    return "allow_module_level" in line or not re.match(r"\s|(?!pytestmark)\w+ *= *pytest\.mark", line)
