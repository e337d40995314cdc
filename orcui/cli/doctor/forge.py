"""Whether the forge answers, and lets orcui do what the settings ask."""

from collections.abc import Iterator
from contextlib import closing, suppress

from orcui.cli.doctor.finding import Diagnosis
from orcui.cli.doctor.phone import unencrypted
from orcui.client.reader import StoreReader
from orcui.forge import connect
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.forge import ForgeError
from orcui.model.settings import ForgeSettings
from orcui.model.text import counted

_REMEDIES = {"limit": "Wait for it to end.", "network": "Check the network, the git remote and forge.url."}


def forge(paths: Paths, settings: ForgeSettings) -> Iterator[Diagnosis]:
    """A project that uses no forge is not made to contact one."""
    if settings == ForgeSettings() and not _is_troubled(paths):
        return
    try:
        found = connect(paths.root, settings)
        yield from unencrypted("forge", found.place.server, "the code")
        may_push = found.may_push()
        text = f"{found.place.url} answers."
        if settings.label:
            count = len(found.labelled_issues(settings.label))
            text += f" It has {counted(count, 'open issue')} with the label {settings.label}."
        yield Diagnosis("ok", "forge", text)
        if not may_push:
            text, remedy = "The login may not push, so it can open no pull request.", "Give it write access."
            yield Diagnosis("warning" if settings.pull_requests == "manual" else "fault", "forge", text, remedy)
    except ForgeError as error:
        yield Diagnosis.from_sentences("fault", "forge", f"{error} {_REMEDIES.get(error.cause, '')}".strip())


def _is_troubled(paths: Paths) -> bool:
    with suppress(OrcuiError), closing(StoreReader(paths)) as reader:  # a damaged store has its own finding
        return bool({"forge", "issues"} & reader.open_work().state.meta.faults.keys())
    return False
