"""One task as rows to read: its brief, and then its diff file by file, with each doubt under its line."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from orcui.client.patch import FilePatch
from orcui.model.receipt import Doubt
from orcui.ui.review import diff_lines
from orcui.ui.spans import Line, highlight

_GAP, _HEADING = -2, -1  # a file's rows before the first of its patch
_QUOTED = re.compile(r"`(.+)`")
_TEST_NAME = re.compile(r"\b([Tt]est[A-Z_]\w*)\b(?![.:/])")


class TaskDocument:
    """Row 0 is the brief. Any other is worked out from its number, so nothing is made for a line until it is drawn."""

    def __init__(self, files: Sequence[FilePatch], doubts: Sequence[Doubt]) -> None:
        self.files = files
        self.brief: Callable[[int], list[Line]] = lambda width: [()]
        self.search_text = ""
        self.current: int | None = None  # the row that was last jumped to
        self.file_rows: list[int] = []  # of their headings
        self._count = 1
        for file in files:
            self.file_rows.append(self._count - _GAP + _HEADING)
            self._count += len(file.rows) - _GAP
        self._doubts: dict[int, list[Doubt]] = {}
        self.doubts_in: Counter[int] = Counter()
        numbers = {path: at for at, file in enumerate(files) for path in (file.former_path, file.path) if path}
        for doubt in doubts:
            if (number := numbers.get(doubt.path)) is None:
                self._doubts.setdefault(0, [])  # only the brief has it
            else:
                row = self.file_rows[number] - _HEADING + _row_of(doubt, files[number])
                self._doubts.setdefault(row, []).append(doubt)
                self.doubts_in[number] += 1
        self.doubt_rows = sorted(self._doubts)

    def __len__(self) -> int:
        return self._count

    def file_at(self, row: int) -> int | None:
        number = bisect_right(self.file_rows, row - _GAP + _HEADING) - 1
        return number if number >= 0 else None

    def lines(self, index: int, width: int) -> list[Line]:
        if (number := self.file_at(index)) is None:
            return self.brief(width)
        file, at = self.files[number], index - self.file_rows[number] + _HEADING
        if at == _GAP:
            return [()]
        doubts = self._doubts.get(index, ())
        if at == _HEADING:
            lines = diff_lines.file_heading(file, width)
        else:
            lines = diff_lines.row_lines(file, at, width, doubted=bool(doubts))
        if self.search_text:
            lines = [highlight(line, self.search_text) for line in lines]
        for doubt in doubts:
            lines += diff_lines.doubt_lines(doubt, diff_lines.gutter(file), width, current=index == self.current)
        return lines

    def matching_rows(self) -> list[int]:
        sought = self.search_text.casefold()
        return [
            start + at
            for start, file in zip(self.file_rows, self.files, strict=True)
            for at, text in enumerate((file.path, *(row.text for row in file.rows)))
            if sought in text.casefold()
        ]


def _row_of(doubt: Doubt, file: FilePatch) -> int:
    """Its line; else the first with the code that it quotes or the test that it names; else the file's heading."""
    rows = [(at, row) for at, row in enumerate(file.rows) if row.kind in ("+", "-", " ")]
    if doubt.line:
        return next((at for at, row in rows if row.new == doubt.line and row.kind != "-"), _HEADING)
    quoted = (at for code in _QUOTED.findall(doubt.text) for at, row in rows if row.kind != " " and code in row.text)
    names = (re.compile(rf"\b{name}\b") for name in _TEST_NAME.findall(doubt.text))
    return next(chain(quoted, (at for name in names for at, row in rows if name.search(row.text))), _HEADING)
