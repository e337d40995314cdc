"""Shapes that several commands print."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from orcui.model.durations import moment
from orcui.model.text import plain


def iso(seconds: float | None) -> str | None:
    return None if seconds is None else moment(seconds).isoformat(timespec="milliseconds")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_lines(lines: Iterator[str] | Sequence[str]) -> None:
    print(plain("\n".join(lines)).strip("\n"))


def table(title: str, rows: Sequence[Sequence[Any]], numbers: bool = False) -> Iterator[str]:
    if rows and title:
        yield f"\n{title}"
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'>' if numbers and at else '<'}{widths[at]}}" for at, cell in enumerate(row))
        yield f"{'  ' * bool(title)}{'  '.join(cells)}".rstrip()


def in_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
