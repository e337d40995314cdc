"""`orcui task import --issues`."""

from contextlib import closing

from orcui.cli.printing import print_lines
from orcui.cli.submit import commander_for, human_only, show
from orcui.client.reader import StoreReader
from orcui.config.loader import load_config
from orcui.forge import connect
from orcui.forge.intake import read_issues
from orcui.host.paths import Paths
from orcui.model.command import ImportIssues
from orcui.model.errors import UsageError
from orcui.model.issues import IssueQuery, NewIssue


def import_issues(paths: Paths, label: str, team: str | None, *, dry_run: bool, in_order: bool) -> None:
    if not label.strip() or "," in label:
        raise UsageError("--issues takes one label, with no comma.")
    human_only(paths)
    forge = connect(paths.root, load_config(paths).settings.forge)
    with closing(StoreReader(paths)) as reader:
        tasks = reader.tasks(forge.place.url).values()
    known = (task.issue_reference for task in tasks if task.source and task.source.key == str(task.source.issue))
    listing = read_issues(forge, IssueQuery(label, known=tuple(filter(None, known))))
    if not dry_run:
        show(commander_for(paths).submit(ImportIssues(listing, in_order, team)))
        return
    before = [None, *listing.new]
    lines = [_line(each, previous if in_order else None) for each, previous in zip(listing.new, before, strict=False)]
    print_lines([*lines, f"Would add {len(lines)}."])


def _line(issue: NewIssue, previous: NewIssue | None) -> str:
    numbers = dict.fromkeys([*issue.needs.numbers, *([previous.number] if previous else [])])
    after = ", ".join([*(f"#{number}" for number in numbers), *issue.needs.elsewhere])
    asks = f". You would be asked, as {issue.doubt}." * bool(issue.doubt)
    return f"#{issue.number}: {issue.title}" + f" (after {after})" * bool(after) + asks
