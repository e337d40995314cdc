"""Markdown task lists.

Nesting goes by indentation alone. People indent by eye, and CommonMark would read many such lists as flat, or as code.
"""

import hashlib
import re
import textwrap
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from orcui.host.files import read_text
from orcui.model.bounds import TASK_LIST_BYTES
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.task import ListItem
from orcui.model.text import gist

_MARKER = r"(?:[-*+•–]|\d{1,9}[.)])"
_BOX = re.compile(rf"\s*(?:{_MARKER}\s*){{0,2}}\[(?P<mark>[^\S\n]{{0,3}}(?:[xX✓✔/~>!?-] ?)?)\](?![(\[:])(?P<title>.*)")
_BULLET = re.compile(rf"\s*{_MARKER}\s(?P<title>.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s(.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_RULE = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")
_FENCE = re.compile(rf"\s*(?:{_MARKER}\s+)?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:.*?\n---[^\S\n]*(?:\n|\Z)", re.DOTALL)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_CODE_OR_OPENER = re.compile(r"`[^`]*`|<!--")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)  # an opener that is never closed is only text
_DONE = frozenset("xX✓✔-")
_DEEPEST = 20
_LOCK = threading.Lock()

_Line = tuple[int, str, bool]  # its offset, its text without comments, and whether it belongs to a code fence


@dataclass(eq=False)
class _Entry:
    """A list item, with or without a checkbox."""

    title: str
    indent: int
    headings: tuple[str, ...]
    above: tuple["_Entry", ...]
    mark: str | None  # what its checkbox holds
    offset: int  # of the mark, in characters
    detail: list[str] = field(default_factory=list)

    @property
    def outline(self) -> tuple[str, ...]:
        return (*self.headings, *(gist(entry.title) for entry in self.above))

    @property
    def done(self) -> bool:
        return (self.mark or "").strip() in _DONE


def read_checklist(path: Path) -> list[ListItem]:
    tasks = _tasks(path, read_text(path, TASK_LIST_BYTES))
    if not tasks:
        raise UsageError(f"{path} lists no tasks. Write one on each line, as `- [ ] Add a login page`.")
    nested: dict[_Entry, list[str]] = {entry: [] for entry in tasks.values()}
    for key, entry in tasks.items():
        if parent := next((each for each in reversed(entry.above) if each in nested), None):
            nested[parent].append(key)
    return [ListItem(key, each.title, _detail(each), each.done, tuple(nested[each])) for key, each in tasks.items()]


def tick(path: Path, key: str, done: bool = True) -> bool:
    """Tick an item, or clear its box. False if it has left the file, or has no checkbox."""
    with _LOCK:
        text = read_text(path, TASK_LIST_BYTES)
        entry = _tasks(path, text).get(key)
        if entry is None or entry.mark is None:
            return False
        if entry.done == done:
            return True
        at = entry.offset + (len(entry.mark.rstrip()) - 1 if entry.mark.strip() else len(entry.mark) // 2)
        rest = text[at:].encode()
        ticked = (b"x" if done else b" ") + text[at + bool(entry.mark) :].encode()
        try:
            # In place, which keeps the file's mode, owner and links. Counted from the end, which a BOM does not shift.
            with path.open("r+b") as file:
                data = file.read()
                if not data.endswith(rest):
                    raise OrcuiError(
                        f"{path} was edited while orcui ticked it. Tick {gist(entry.title, 60)!r} by hand."
                    )
                file.seek(len(data) - len(rest))
                file.write(ticked[:1] if len(ticked) == len(rest) else ticked)
                if len(ticked) < len(rest):
                    file.truncate()
        except OSError as error:
            raise OrcuiError(f"Cannot tick an item in {path}: {error.strerror}. Make the file writable.") from None
        return True


def _tasks(path: Path, text: str) -> dict[str, _Entry]:
    """By key, in the file's order."""
    lines = list(_lines(path, text))
    entries = _entries(lines, boxes_only=True)
    if all(entry.mark is None for entry in entries):
        entries = _entries(lines, boxes_only=False)
    else:
        entries = [entry for entry in entries if entry.mark is not None]
    seen: Counter[str] = Counter()
    tasks = {}
    for entry in entries:
        if entry.title:
            digest = hashlib.sha256("\n".join((*entry.outline, entry.title)).encode()).hexdigest()[:16]
            seen[digest] += 1
            tasks[f"{digest}-{seen[digest]}"] = entry
    return tasks


def _entries(lines: list[_Line], *, boxes_only: bool) -> list[_Entry]:
    """With `boxes_only`, a plain item within a task is part of that task's detail."""
    entries: list[_Entry] = []
    headings: dict[int, str] = {}
    stack: list[_Entry] = []
    previous = ""
    for offset, line, fenced in lines:
        wide = line.expandtabs(4)
        indent = len(wide) - len(wide.lstrip())
        rule = not fenced and _RULE.fullmatch(line)
        item = None if fenced or rule else _BOX.match(line) or _BULLET.match(line)
        heading = None if fenced or (stack and indent) else _heading(line, "" if stack else previous)
        if heading:
            headings = {level: name for level, name in headings.items() if level < heading[0]} | dict([heading])
            stack = []
        elif line.strip() and (item or not previous.strip() or rule):
            # Other text right under an item goes on with it, however it is indented.
            stack = [entry for entry in stack if entry.indent < indent][:_DEEPEST]
        owner = next((entry for entry in reversed(stack) if entry.mark is not None or not boxes_only), None)
        mark = item.groupdict().get("mark") if item else None
        if owner and (not item or (boxes_only and mark is None)):
            owner.detail.append(wide.rstrip())
        elif item:
            where = 0 if mark is None else offset + item.start("mark")
            title = " ".join(item["title"].split())
            entries.append(_Entry(title, indent, tuple(headings.values()), tuple(stack), mark, where))
            stack.append(entries[-1])
        previous = "" if heading else line
    return entries


def _heading(line: str, previous: str) -> tuple[int, str] | None:
    if found := _HEADING.match(line):
        return len(found[1]), gist(found[2].strip().rstrip("#"))
    if previous.strip() and _UNDERLINE.fullmatch(line):
        return 1 if line[0] == "=" else 2, gist(previous)
    return None


def _lines(path: Path, text: str) -> Iterator[_Line]:
    text = _COLOUR.sub(lambda code: " " * len(code[0]), text)  # as in a list copied from a terminal
    front = _FRONT_MATTER.match(text)
    fence, opened, comment_end = "", 0, 0
    for found in _LINE.finditer(text, front.end() if front else 0):
        start, line = found.start(), found[1]
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
            yield start, line, True
        elif start >= comment_end and (opening := _FENCE.match(line)):
            fence, opened = opening[1], start
            yield start, line, True
        else:
            # Comments become spaces, so that a checkbox keeps its offset.
            at = min(max(start, comment_end), found.end(1))
            parts = [" " * (at - start)]
            for mark in _CODE_OR_OPENER.finditer(text, at, found.end(1)):
                if mark.start() >= at and (comment := _COMMENT.match(text, mark.start())):
                    comment_end = comment.end()
                    end = min(comment_end, found.end(1))
                    parts += [text[at : mark.start()], " " * (end - mark.start())]
                    at = end
            yield start, "".join(parts) + text[at : found.end(1)], False
    if fence:
        number = text.count("\n", 0, opened) + 1
        raise UsageError(f"{path}: the code fence on line {number} hides the rest of the file. Close it with {fence}.")


def _detail(entry: _Entry) -> str:
    context = f"Part of: {' > '.join(entry.outline)}" if entry.outline else ""
    return "\n\n".join(filter(None, (textwrap.dedent("\n".join(entry.detail)).strip("\n"), context)))
