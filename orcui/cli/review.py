"""`orcui review` and `orcui task diff`: reading finished work."""

import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec import to_builtins

from orcui.cli.options import JsonOption, ProjectOption, TaskId
from orcui.cli.printing import in_terminal, print_json, print_lines, table
from orcui.cli.submit import human_only
from orcui.client.reader import StoreReader
from orcui.host.paths import locate
from orcui.model.text import counted, gist

if TYPE_CHECKING:
    from orcui.model.finished import FinishedTask, ReviewList


def review(project: ProjectOption = None, json: JsonOption = False) -> None:
    """Read the finished tasks, and keep, reject or merge them. With no terminal, list them."""
    paths = locate(project)
    with closing(StoreReader(paths)) as reader:
        if json:
            found = reader.finished()
            print_json({"tasks": [_as_json(each) for each in found.tasks], "left_out": found.left_out})
        elif not in_terminal():
            print_lines(_listed(reader.finished()))
        else:
            from orcui.cli.room_engine import RoomCommander
            from orcui.ui.app import run_room

            human_only(paths)
            # With no engine of its own, so it starts no agent. Each decision is served as a command's would be.
            run_room({paths.root.name: reader}, RoomCommander(paths), view="review")


def _as_json(item: "FinishedTask") -> dict[str, object]:
    task = item.task
    return task.as_json() | {
        "kept": item.kept,
        "place": item.place,
        "why": [each.text for each in item.cautions],
        "size": to_builtins(item.size),
        "cost": to_builtins(item.cost),
        "detail": task.detail,
        "report": item.report,
        "notes": item.notes,
        "receipt": item.receipt.as_json(),
    }


def _listed(found: "ReviewList") -> Iterator[str]:
    def row(item: "FinishedTask") -> tuple[str, ...]:
        size = f"+{item.size.added} -{item.size.removed}" if item.size else ""
        return item.task.id, "kept" * item.kept, item.why, item.place, size, item.cost.words, gist(item.task.title, 80)

    if not found.tasks:
        yield "Nothing waits for review."
        return
    yield from table("", [("TASK", "", "WHY", "WHERE", "LINES", "COST", "TITLE"), *map(row, found.tasks)])
    if found.left_out:
        yield f"And {found.left_out} more, which are listed as these are kept."


def diff(
    id: TaskId,
    stat: Annotated[bool, typer.Option("--stat", help="List only its files, with their counts of lines.")] = False,
    project: ProjectOption = None,
) -> None:
    """Show a task's own change, finished or not. In a terminal it goes through git's pager."""
    from orcui.client import patch, viewers

    paths = locate(project)
    with closing(StoreReader(paths)) as reader:
        text = reader.diff(id)
    if not text:
        print(f"{id} has no change to show.", file=sys.stderr)
    elif stat:
        files = patch.parse(text)
        rows = [(each.status, each.path, f"+{each.added}", f"-{each.removed}", ", ".join(each.facts)) for each in files]
        added, removed = sum(each.added for each in files), sum(each.removed for each in files)
        listed = table("", [[patch.visible(cell) for cell in row] for row in rows])
        print_lines([*listed, f"{counted(len(files), 'file')}, +{added} -{removed}"])
    elif sys.stdout.isatty():
        with viewers.ignoring_interrupts():
            viewers.page(paths.root, text)
    else:
        sys.stdout.write(text)
