"""Just enough reading of source files to find their tests, and to tell code from comments and strings."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

_DOUBLE, _SINGLE = r'"(?:\\.|[^"\\\n])*"', r"'(?:\\.|[^'\\\n])*'"
_TRIPLE = r'"""(?:\\.|[^\\])*?"""' + r"|'''(?:\\.|[^\\])*?'''"
_SLASHES = r"(?P<comment>//[^\n]*|/\*.*?\*/)"
_HASH = re.compile(rf"(?P<comment>(?<![$\w{{])#[^\n]*)|{_TRIPLE}|{_DOUBLE}|{_SINGLE}", re.S)
_SCRIPT = re.compile(rf"{_SLASHES}|`(?:\\.|[^`\\])*`|{_DOUBLE}|{_SINGLE}", re.S)
_COMPILED = re.compile(rf"""{_SLASHES}|{_TRIPLE}|r#".*?"#|`[^`]*`|{_DOUBLE}|'(?:\\.|[^'\\])'""", re.S)
_TITLE = r"""\s*(?P<quote>['"`])(?P<name>.*?)(?P=quote)"""


@dataclass(frozen=True)
class Language:
    lexer: re.Pattern[str]
    test_file: str = "(?!)"  # the paths in which a runner looks for tests
    test: str = "(?!)"  # a test's heading, from the start of a line
    skip: str = "(?!)"


_PYTHON = Language(
    _HASH,
    r"(^|/)(test[^/]*|[^/]*_tests?)\.py$",
    r"(?:async +)?def (?P<name>test\w*)",
    r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\bSkipTest\b"
    r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\b__test__ *= *False",
)
_JAVASCRIPT = Language(
    _SCRIPT,
    r"[._-](test|spec|cy)\.\w+$|(^|/)(__tests__|tests?|spec|e2e)/|(^|/)test[^/]*$",
    rf"(?:await +)?[xf]?(?:it|test|specify)(?:\.(?!describe|step)\w+)*(?:\((?s:[^;]{{0,2000}}?)\))??\({_TITLE}",
    r"\b(?:it|test|describe|context|suite)(?:\.\w+)*?\.(?:skip|only|todo|failing|fails|fixme|skipIf|runIf)\b"
    r"|(?<![\w.])(?:xit|xtest|xdescribe|fit|fdescribe)\( *['\"`]|\b(?:this|t|ctx)\.skip\("
    r"|['\"`], *\{ *(?:skip|only|todo): *(?:true|['\"])",
)
_GO = Language(
    _COMPILED,
    r"_test\.go$",
    r"func (?:\(.*?\) )?(?P<name>(?:Test|Fuzz)(?!Main\b)\w*)",
    r"\b(?:[tbf]|T\(\))\.Skip(?:f|Now)?\(",
)
_RUST = Language(_COMPILED, "", r"#\[(?:\w+::)*(?:rs)?test\b(?s:.{0,500}?)\bfn (?P<name>\w+)", r"#\[ignore\b")
_JAVA = Language(
    _COMPILED,
    "",
    r"@(?:Parameterized|Repeated)?Test\b(?s:.{0,1000}?)\b(?:void|fun) +(?P<name>\w+|`.*?`)",
    r"@(?:Disabled\w*|Ignore)\b|\bassume(?:True|False|That)\(|@Test\(.*enabled *= *false",
)
_RUBY = Language(
    _HASH,
    r"_(spec|test)\.rb$|(^|/)test_[^/]*$",
    r"(?:def (?=test_)|[xf]?(?:it|specify|scenario|test)[ (]+(?=['\"]))(?P<name>\w+|'.*?'|\".*?\")",
    r"^\s*(?:skip|pending|xit|xspecify|xdescribe|xcontext|fit|fdescribe|fcontext)\b(?! *[=.])"
    r"|['\"], *(?::(?:skip|focus)\b|(?:skip|focus): *(?:true|['\"]))",
)
_LANGUAGES = {
    suffix: language
    for suffixes, language in (
        ("py", _PYTHON),
        ("js jsx mjs cjs ts tsx mts cts", _JAVASCRIPT),
        ("go", _GO),
        ("rs", _RUST),
        ("java kt", _JAVA),
        ("rb", _RUBY),
        ("c h cc cpp hpp cs swift scala dart", Language(_COMPILED)),
        ("php vue svelte", Language(_SCRIPT)),
        ("sh bash zsh pl ex exs pyi", Language(_HASH)),
    )
    for suffix in suffixes.split()
}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(PurePosixPath(path).suffix[1:])


@dataclass(frozen=True, eq=False)
class Test:
    source: "Source"
    name: str
    lines: range  # with the decorators above it
    body: range


class Source:
    """One version of a file. `code` and `bare` have the lines and columns of `text`."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text.removeprefix("\ufeff").replace("\r\n", "\n")
        self.language = language_of(path) or Language(_HASH)

    @cached_property
    def comments(self) -> list[str]:
        found = self.language.lexer.finditer(self.text)
        return [line for each in found if each["comment"] for line in each[0].split("\n")]

    @cached_property
    def code(self) -> list[str]:
        """Without comments."""
        return self.language.lexer.sub(lambda m: _blank(m[0]) if m["comment"] else m[0], self.text).split("\n")

    @cached_property
    def bare(self) -> list[str]:
        """Without comments, and with nothing in its strings."""

        def empty(found: re.Match[str]) -> str:
            text = found[0]
            return (
                _blank(text) if found["comment"] else text[0] + _blank(text[1:-1]) + ('"' if "\n" not in text else " ")
            )

        return self.language.lexer.sub(empty, self.text).split("\n")

    @property
    def may_hold_tests(self) -> bool:
        return re.search(self.language.test_file, self.path) is not None

    @cached_property
    def tests(self) -> list[Test]:
        found: list[Test] = []
        code = "\n".join(self.code)
        for heading in re.finditer(rf"^[ \t]*{self.language.test}", code, re.M) if self.may_hold_tests else ():
            first = code.count("\n", 0, heading.start())
            if not self.bare[first].strip():
                continue
            named = first + heading[0].count("\n")
            start, depth = first, _indent(self.bare[first])
            floor = found[-1].lines.stop if found else 0
            for above in range(first - 1, floor - 1, -1):
                line = self.bare[above]
                if line.strip() and _indent(line) <= depth and not line.lstrip().startswith((")", "]")):
                    if not line.lstrip().startswith(("@", "#[")):
                        break
                    start = above
            end = named + 1
            while end < len(self.bare) and _belongs(self.bare[end], depth):
                end += 1
            found.append(Test(self, heading["name"].strip("'\"`"), range(start, end), range(named, end)))
        return found


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _belongs(line: str, depth: int) -> bool:
    return not line.strip() or _indent(line) > depth or (_indent(line) == depth and line.lstrip()[0] in "){")
