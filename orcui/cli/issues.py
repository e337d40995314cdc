"""`orcui task import --issues`."""

from orcui.cli.printing import print_lines
from orcui.cli.submit import commander_for, human_only, show
from orcui.client.issues import labelled_issues
from orcui.config.loader import load_config
from orcui.host.paths import Paths
from orcui.model.command import ImportIssues
from orcui.model.issues import NewIssue


def import_issues(paths: Paths, label: str, team: str | None, *, dry_run: bool, in_order: bool) -> None:
    human_only(paths)
    listing = labelled_issues(paths, load_config(paths).settings.forge, label)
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
