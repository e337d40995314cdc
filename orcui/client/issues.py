"""Reading the forge's open issues, for an import."""

from contextlib import closing

from orcui.client.reader import StoreReader
from orcui.forge import connect
from orcui.forge.intake import read_issues
from orcui.host.paths import Paths
from orcui.model.errors import UsageError
from orcui.model.issues import IssueListing, IssueQuery
from orcui.model.settings import ForgeSettings


def labelled_issues(paths: Paths, settings: ForgeSettings, label: str) -> IssueListing:
    if not label.strip() or "," in label:
        raise UsageError("--issues takes one label, with no comma.")
    forge = connect(paths.root, settings)
    with closing(StoreReader(paths)) as reader:
        tasks = reader.tasks(forge.place.url).values()
    known = (task.issue_reference for task in tasks if task.source and task.source.key == str(task.source.issue))
    return read_issues(forge, IssueQuery(label, known=tuple(filter(None, known))))
