"""Writes the table of a task's moves into docs/architecture.md."""

import re
from pathlib import Path

from orcui.core.task_flow import ROWS

HEAD = "| Move | When | From | To |\n|---|---|---|---|\n"


def moves_table():
    rows = (
        (move.name, move.value, ", ".join(old.__name__ for old in olds), new.__name__ if new else "the same")
        for move, olds, new in ROWS
    )
    return HEAD + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


if __name__ == "__main__":
    page = Path(__file__).parents[1] / "docs/architecture.md"
    page.write_text(re.sub(re.escape(HEAD) + r"(\|.*\n)*\n", moves_table(), page.read_text()))
