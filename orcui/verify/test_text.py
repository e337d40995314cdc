"""Just enough reading of a test file to compare its tests with their earlier selves."""

import re
from dataclasses import dataclass, field

from orcui.verify.edits import FileVersion

_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|sh|php|cs|swift|exs)$")
# Triple-quoted strings are all matched, so that the end of one is not taken for the start of a docstring.
_REMARK = re.compile(
    r"(?P<remark>^[ \t]*(?:(?:#(?!!?\[)|//(?!go:build| \+build))[^\n]*|/\*.*?\*/|\"\"\".*?\"\"\"[ \t]*$)"
    r"|  (?:#|//) [^\n]*)|\"\"\".*?\"\"\"",
    re.M | re.S,
)
_HEADING = re.compile(
    r"(?:async +)?def test(?P<python>\w*)|func Test(?!Main\b)(?P<go>\w*)|(?:async +)?fn (?P<rust>\w+)"
    r"|(?:public +)?(?:void|fun) (?P<java>\w+)"
    r"|(?:await +)?[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?P<quote>['\"`])(?P<title>.*?)(?P=quote)"
)
_WRAPPED_TITLE = re.compile(r"(\b(?:it|test)\()\n[ \t]*(['\"`].*)")
_GROUP_NAME = re.compile(r"^(class Test|(?:describe|context|suite)[( ])(?:\w+|(['\"`]).*?\2)")


@dataclass(frozen=True)
class CodeLine:
    number: int
    text: str
    key: str  # the same however it is spaced or quoted, and whatever its test is called


@dataclass(frozen=True, eq=False)
class WrittenTest:
    path: str
    name: str
    lines: list[CodeLine] = field(default_factory=list)  # with the decorators above it

    @property
    def key(self) -> str:
        return joined(self.lines)


def joined(lines: list[CodeLine]) -> str:
    """The same however it is wrapped."""
    return re.sub(r"[(),;]", "", "".join(line.key for line in lines))


def read_tests(file: FileVersion) -> tuple[list[WrittenTest], list[CodeLine]]:
    """Its tests, and its other lines. Comments are in neither."""
    is_code = bool(_CODE.search(file.path))
    text = file.text
    if is_code:
        text = _REMARK.sub(lambda found: "\n" * found[0].count("\n") if found["remark"] else found[0], text)
        text = _WRAPPED_TITLE.sub(r"\1\2\n", text)
    tests: list[WrittenTest] = []
    others: list[CodeLine] = []
    inside: int | None = None  # the indent of the test that is being read
    decorators, decorated = 0, 0  # how many of the last other lines may belong to a test, and their indent
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := raw.strip()):
            continue
        indent, closes = len(raw) - len(raw.lstrip()), line[0] in ")]}{" or line == "end"
        if inside is not None and (indent > inside or (indent == inside and closes)):
            tests[-1].lines.append(_line(number, line, line))
        elif is_code and (heading := _HEADING.match(line)):
            group = str(heading.lastgroup)
            start, end = heading.span(group)
            above = [others.pop() for _ in range(decorators)][::-1]
            name = heading[group] if group == "title" else heading[0].split()[-1]
            tests.append(WrittenTest(file.path, name, [*above, _line(number, line, line[:start] + line[end:])]))
            inside, decorators = indent, 0
        else:
            if line.startswith(("@", "#[")):
                decorators, decorated = decorators + 1, indent
            else:
                decorators = decorators + 1 if decorators and (indent > decorated or closes) else 0
            others.append(_line(number, line, _GROUP_NAME.sub(r"\1", line)))
            inside = None
    return tests, others


def _line(number: int, text: str, nameless: str) -> CodeLine:
    return CodeLine(number, text, "".join(nameless.replace("'", '"').split()).rstrip(",;"))
