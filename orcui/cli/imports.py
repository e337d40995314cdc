"""`orcui task import`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orcui.cli.options import ProjectOption, TeamOption
from orcui.cli.printing import print_lines
from orcui.cli.submit import commander_for, human_only, show
from orcui.client.reader import StoreReader
from orcui.host.paths import Paths, locate
from orcui.model.errors import UsageError

if TYPE_CHECKING:
    from orcui.sources.lists import TaskList


def import_(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Markdown, tasks.json, issues.jsonl, or - for stdin.")
    ] = "",
    issues: Annotated[str | None, typer.Option(metavar="LABEL", help="Take the open issues with this label.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be added, in order.")] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Tick tasks in a Markdown file as they are done.")] = False,
    in_order: Annotated[bool, typer.Option("--in-order", help="Make each task wait for the one before.")] = False,
    tag: Annotated[str | None, typer.Option("--tag", metavar="NAME", help="Which of Task Master's lists.")] = None,
    team: TeamOption = None,
    project: ProjectOption = None,
) -> None:
    """Add the open items of a task list that are not on the board yet."""
    from orcui.sources.lists import STDIN, read_list, read_stream

    paths = locate(project)
    if issues is not None and not (file or sync or tag):
        from orcui.cli.issues import import_issues

        import_issues(paths, issues, team, dry_run=dry_run, in_order=in_order)
        return
    if issues is not None or not file:
        raise UsageError("Give a FILE, or --issues LABEL. --sync and --tag go only with a file.")
    if not dry_run:
        human_only(paths)
    if file == STDIN:
        found = read_stream(sys.stdin.buffer, in_order=in_order, tag=tag)
    else:
        path = Path(file) if Path(file).exists() or not (paths.root / file).exists() else paths.root / file
        found = read_list(path.resolve(), paths.root, in_order=in_order, tag=tag)
    command = found.as_command(sync, team)
    if dry_run:
        print_lines(_preview(paths, found))
    else:
        show(commander_for(paths).submit(command))


def _preview(paths: Paths, found: "TaskList") -> list[str]:
    with closing(StoreReader(paths)) as reader:
        tasks = reader.tasks(found.path).values()
    known = {task.source.key: task for task in tasks if task.source and task.source.path == found.path}
    items = {item.key: item for item in found.items}
    names = dict(found.order)
    for key, item in items.items():
        if task := item.task_in(known):
            names[key] = "" if task.frees_dependants else task.id
    lines = []
    for item in (items[key] for key in found.order if not items[key].task_in(known)):
        after = ", ".join(filter(None, map(names.get, item.after)))
        remarks = [f"{item.priority} priority"] * (item.priority != "medium") + [f"after {after}"] * bool(after)
        lines.append(f"{item.title}  ({'; '.join(remarks)})" if remarks else item.title)
    return [*lines, *found.notes, f"Would add {len(lines)}."]
