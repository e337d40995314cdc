"""The list items and headings of a Markdown file.

Nesting goes by indentation alone. People indent by eye, and CommonMark would read many such lists as flat, or as code.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from orcui.model.digest import checksum
from orcui.model.errors import UsageError
from orcui.model.text import gist

_MARKER = r"(?:[-*+•–]|\d{1,9}[.)])"
_MARK = r"[^\S\n]{0,3}(?:[xX✓✔/~>!?-] ?)?"
_USUAL_BOX = re.compile(rf"\s*(?:{_MARKER}\s*){{0,2}}\[(?P<mark>{_MARK})\](?![(\[:])(?P<title>.*)")
_OTHER_BOX = re.compile(rf"\s*{_MARKER}\s+\[(?P<mark>[^\s\d\[\]]\ufe0f?(?=\]\s)| (?=\][(\[:]))\](?P<title>.*)")
_BULLET = re.compile(rf"\s*{_MARKER}\s(?P<title>.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s(.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_RULE = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")
_FENCE = re.compile(rf"\s*(?:{_MARKER}\s+)?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:.*?\n---[^\S\n]*(?:\n|\Z)", re.DOTALL)
_CALLOUT = re.compile(r"^( ?> ?\[![\w-]+\][^\r\n]*)((?:\r?\n ?>[^\r\n]*)+)", re.MULTILINE)
_QUOTE = re.compile(r"(?<=\n) ?(?:> ?)+")
_CODE_OR_OPENER = re.compile(r"`[^`]*`|<!--|%%")
_HTML_COMMENT = r"<!--(?:(?!<!--).)*?-->"  # an opener that is never closed is only text
# Obsidian's runs on to another line only with one of its signs at the start of a line. A printf format has them too.
_PERCENT_COMMENT = r"%%[^\r\n]*?%%|(?<![^\r\n])%%.*?%%|%%(?:(?!%%).)*?[\r\n][ \t]*%%(?=[ \t]*(?:[\r\n]|\Z))"
_DONE = frozenset("xX✓✔-✅☑☒✗✘×")
_DEEPEST = 20
_NO_WIDTH = "\x1f"  # white space to a pattern, and no indentation
LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")

_Line = tuple[int, int, str, bool]  # its number, its offset, its text without comments, and whether it is fenced


@dataclass(frozen=True)
class Syntax:
    boxes: tuple[re.Pattern[str], ...]
    comment: re.Pattern[str]
    clean: Callable[[str], str]  # keeps the text's length, and so each checkbox's offset


def _blanked(pattern: re.Pattern[str], filler: str, text: str) -> str:
    return pattern.sub(lambda found: filler * len(found[0]), text)


def _unquoted(callout: re.Match[str]) -> str:
    """One that holds checkboxes becomes a list of its own, under a rule."""
    body = _blanked(_QUOTE, " ", callout[2])
    return "*" * len(callout[1]) + body if any(map(_USUAL_BOX.match, body.split("\n"))) else callout[0]


def _cleaned(text: str) -> str:
    """A list that was copied from a terminal has colour codes."""
    return _CALLOUT.sub(_unquoted, _blanked(_COLOUR, _NO_WIDTH, re.sub(r"\r(?!\n)", "\n", text)))


CURRENT = Syntax((_USUAL_BOX, _OTHER_BOX), re.compile(f"{_HTML_COMMENT}|{_PERCENT_COMMENT}", re.DOTALL), _cleaned)
# Stored tasks have the keys that this gives.
RELEASE_1 = Syntax((_USUAL_BOX,), re.compile(_HTML_COMMENT, re.DOTALL), partial(_blanked, _COLOUR, " "))


@dataclass(eq=False)
class Entry:
    """A list item or a heading, with or without a checkbox."""

    title: str
    line: int
    headings: tuple[str, ...]  # that it stands under
    mark: str | None = None  # what its checkbox holds
    offset: int = 0  # of the mark, in characters
    indent: int = 0
    above: tuple["Entry", ...] = ()
    block: int = 0  # the same for items with no blank line between them
    body: list[str] = field(default_factory=list)
    key: str = ""

    @property
    def outline(self) -> tuple[str, ...]:
        return (*self.headings, *(gist(entry.title) for entry in self.above))

    @property
    def sign(self) -> str:
        return (self.mark or "").strip()[:1]

    @property
    def done(self) -> bool:
        return self.sign in _DONE

    @property
    def text(self) -> str:
        return textwrap.dedent("\n".join(self.body)).strip("\n")


@dataclass(frozen=True)
class Document:
    items: list[Entry]
    sections: list[Entry]  # the body of each holds those below it too
    boxed: bool  # it has a usual checkbox, so that a plain item within a task is only a part of its text


def parse(name: str, text: str, syntax: Syntax = CURRENT) -> Document:
    lines = list(_lines(name, text, syntax))
    boxed = any(not fenced and _USUAL_BOX.match(line) for _, _, line, fenced in lines)
    items, sections = ([entry for entry in found if entry.title] for found in _entries(lines, syntax, boxed=boxed))
    seen: Counter[str] = Counter()
    for entry in (*sorted(items, key=lambda entry: entry.mark is None), *sections):
        digest = checksum("\n".join((*entry.outline, entry.title)))
        seen[digest] += 1
        entry.key = f"{digest}-{seen[digest]}"
    return Document(items, sections, boxed)


def _entries(lines: list[_Line], syntax: Syntax, *, boxed: bool) -> tuple[list[Entry], list[Entry]]:
    items: list[Entry] = []
    sections: list[Entry] = []
    under: dict[int, tuple[str, Entry]] = {}
    headings: tuple[str, ...] = ()
    stack: list[Entry] = []
    previous, block = "", 0
    for number, offset, line, fenced in lines:
        wide = line.replace(_NO_WIDTH, "").expandtabs(4)
        indent = len(wide) - len(wide.lstrip())
        rule = not fenced and _RULE.fullmatch(line)
        item = None if fenced or rule else _first_match((*syntax.boxes, _BULLET), line)
        heading = (
            None if fenced or (stack and indent) else _heading(line.replace(_NO_WIDTH, ""), "" if stack else previous)
        )
        if heading:
            under = {level: each for level, each in under.items() if level < heading[0]}
        for _, section in under.values():
            section.body.append(wide.rstrip())
        if heading:
            box = _USUAL_BOX.match(line, len(line) - len(line.lstrip(" #")))
            sections.append(_entry(box, heading[1], number, offset, tuple(name for name, _ in under.values())))
            under[heading[0]] = heading[1], sections[-1]
            headings, stack = tuple(name for name, _ in under.values()), []
        elif line.strip() and (item or not previous.strip() or rule):
            # Other text right under an item goes on with it, however it is indented.
            stack = [entry for entry in stack if entry.indent < indent][:_DEEPEST]
        block += bool(rule or not line.strip())
        owner = next((entry for entry in reversed(stack) if entry.mark is not None or not boxed), None)
        if not item or (boxed and "mark" not in item.groupdict()):
            for holder in [owner] if owner else stack:
                holder.body.append(wide.rstrip())
            item = None if owner else item
        if item:
            entry = _entry(item, "", number, offset, headings)
            entry.indent, entry.above, entry.block = indent, tuple(stack), block
            items.append(entry)
            stack.append(entry)
        previous = "" if heading else line
    return items, sections


def _first_match(patterns: tuple[re.Pattern[str], ...], line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in patterns)), None)


def _entry(found: re.Match[str] | None, title: str, number: int, offset: int, headings: tuple[str, ...]) -> Entry:
    entry = Entry(" ".join(found["title"].split()) if found else title, number, headings)
    if found and "mark" in found.groupdict():
        entry.mark, entry.offset = found["mark"], offset + found.start("mark")
    return entry


def _heading(line: str, previous: str) -> tuple[int, str] | None:
    if found := _HEADING.match(line):
        return len(found[1]), gist(found[2].strip().rstrip("#"))
    if previous.strip() and _UNDERLINE.fullmatch(line):
        return 1 if line[0] == "=" else 2, gist(previous)
    return None


def _lines(name: str, text: str, syntax: Syntax) -> Iterator[_Line]:
    text = syntax.clean(text)
    front = _FRONT_MATTER.match(text)
    fence, opened, comment_end = "", 0, 0
    for number, found in enumerate(LINE.finditer(text), 1):
        start, line = found.start(), found[1]
        if front and start < front.end():
            continue
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
            yield number, start, line, True
        elif start >= comment_end and (opening := _FENCE.match(line)):
            fence, opened = opening[1], number
            yield number, start, line, True
        else:
            at = min(max(start, comment_end), found.end(1))
            parts = [" " * (at - start)]
            for mark in _CODE_OR_OPENER.finditer(text, at, found.end(1)):
                if mark.start() >= at and (comment := syntax.comment.match(text, mark.start())):
                    comment_end = comment.end()
                    end = min(comment_end, found.end(1))
                    parts += [text[at : mark.start()], " " * (end - mark.start())]
                    at = end
            yield number, start, "".join(parts) + text[at : found.end(1)], False
    if fence:
        raise UsageError(f"{name}: the code fence on line {opened} hides the rest of the file. Close it with {fence}.")
