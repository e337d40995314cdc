"""Git's patch as rows to show: which file each is in, and which of its lines it is.

One light pass finds that. Whatever is costly is left to whoever draws a row.
"""

import codecs
import os
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)")
# What a terminal would obey, and what hides or reorders text. A reader of a diff should see that it is there.
_HIDDEN = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
_MODES = {"100755": "executable", "120000": "symbolic link", "160000": "submodule"}
_ONLY_FOR_GIT = ("index ", "--- ", "+++ ", "similarity index ", "dissimilarity index ", "old mode ")

RowKind = Literal["+", "-", " ", "hunk", "remark"]  # a hunk's row stands for the unchanged lines above it


class PatchRow(NamedTuple):
    kind: RowKind
    text: str
    old: int = 0  # its line's number before the change, and after it. A line that one side lacks has the next's
    new: int = 0


@dataclass
class FilePatch:
    path: str
    facts: list[str] = field(default_factory=list)  # such as "new", "binary" and "renamed from a.py"
    rows: list[PatchRow] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    former_path: str = ""
    crlf: bool = False  # every line in sight ends so, on both sides

    @property
    def status(self) -> str:
        """Git's letter."""
        return "R" if self.former_path else "A" if "new" in self.facts else "D" if "deleted" in self.facts else "M"


def parse(patch: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    file = FilePatch("")
    old, new, in_hunks = 0, 0, False
    # Not `splitlines`: a form feed or a lone carriage return ends no line for git.
    for line in patch.removesuffix("\n").split("\n"):
        sign = line[:1]
        if in_hunks and sign in ("+", "-", " ", ""):
            file.rows.append(PatchRow(sign or " ", line[1:], old, new))  # type: ignore[arg-type]
            old, new = old + (sign != "+"), new + (sign != "-")
            file.added += sign == "+"
            file.removed += sign == "-"
        elif line.startswith("diff --git "):
            files.append(file := FilePatch(_path_in_header(line.removeprefix("diff --git "))))
            in_hunks = False
        elif hunk := _HUNK.match(line):
            old, new, in_hunks = int(hunk[1]), int(hunk[2]), True
            file.rows += [PatchRow("hunk", hunk[3], old, new)] if max(old, new) > 1 else []
        elif in_hunks or not _take_header(file, line):
            file.rows.append(PatchRow("remark", line.removeprefix("\\ "), old, new))
    for file in files if "\r" in patch else ():
        file.crlf = _is_crlf(file.rows)
        file.facts += ["CRLF"] * file.crlf
    return files


def _is_crlf(rows: list[PatchRow]) -> bool:
    ended = (row for row, after in pairwise([*rows, PatchRow(" ", "")]) if after.kind != "remark")
    return {row.text.endswith("\r") for row in ended if row.kind in ("+", "-", " ")} == {True}


def _take_header(file: FilePatch, line: str) -> bool:
    match line.split(" "):
        case ["rename", "from", *name]:
            file.former_path = _unquoted(" ".join(name))
            file.facts.append(f"renamed from {file.former_path}")
        case ["rename", "to", *name]:
            file.path = _unquoted(" ".join(name))
        case ["new" | "deleted" as what, "file", "mode", mode]:
            file.facts += [what, *([_MODES[mode]] if mode in _MODES else [])]
        case ["new", "mode", mode]:
            file.facts.append(f"now {_MODES.get(mode, 'not executable')}")
        case ["Binary", "files", *_]:
            file.facts.append("binary")
        case _:
            return line.startswith(_ONLY_FOR_GIT)
    return True


def _path_in_header(both: str) -> str:
    """Of `a/PATH b/PATH`. The two differ only for a rename, whose own line then corrects this."""
    return _unquoted(both[len(both) // 2 + 1 :]).removeprefix("b/")


def _unquoted(name: str) -> str:
    if not (name.startswith('"') and name.endswith('"')):
        return name
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape", "replace").encode("latin-1", "replace"))


def visible(text: str) -> str:
    """One line, with each control character but the tab written out, as `^[` or `<U+202E>`."""
    return _HIDDEN.sub(lambda found: _written(ord(found[0])), text)


def _written(code: int) -> str:
    return f"^{chr(code ^ 64)}" if code < 128 else f"<U+{code:04X}>"


def for_terminal(patch: str) -> str:
    """In git's usual colours, and with no other code that a terminal would obey."""
    lines, in_hunk = [], False
    for line in patch.removesuffix("\n").split("\n"):
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff --git "))
        colour = {"+": "32", "-": "31", "@": "36"}.get(line[:1]) if in_hunk else "1"
        text = visible(line.removesuffix("\r"))
        lines.append(f"\x1b[{colour}m{text}\x1b[m\n" if colour else f"{text}\n")
    return "".join(lines)
