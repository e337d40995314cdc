"""`orcui task import`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.options import ProjectOption, TeamOption
from orcui.cli.printing import print_lines
from orcui.cli.submit import commander_for, human_only, show
from orcui.client.reader import StoreReader
from orcui.host.paths import locate


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Markdown checklist.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be added.")] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Tick tasks in the file as they are done.")] = False,
    team: TeamOption = None,
    project: ProjectOption = None,
) -> None:
    """Add the open items of a checklist that are not on the board yet."""
    paths = locate(project)
    path = file.resolve() if file.exists() or not (paths.root / file).exists() else (paths.root / file).resolve()
    if not dry_run:
        human_only(paths)
        show(commander_for(paths).import_tasks(str(path), sync, team))
        return
    from orcui.sources.checklist import read_checklist

    with closing(StoreReader(paths)) as reader:
        sources = [each.source for each in reader.tasks(str(path)).values() if each.source]
    known = {source.key for source in sources if source.path == str(path)}
    fresh = [item.title for item in read_checklist(path) if not item.done and item.key not in known]
    print_lines([*fresh, f"Would add {len(fresh)}."])
