"""Whether the sandbox for checks can be had."""

from collections.abc import Iterator
from threading import Event

from orcui.cli.doctor.finding import Diagnosis
from orcui.git.containment import Containment
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.settings import CheckSettings


def sandbox(paths: Paths, settings: CheckSettings) -> Iterator[Diagnosis]:
    try:
        if prefix := Containment(paths, settings, Event()).prefix(paths.root, {}):
            yield Diagnosis("ok", "sandbox", f"Checks, git hooks and setup run under {prefix[0]}.")
        elif settings.writable:
            text = "`writable` does nothing, as checks run in no sandbox."
            yield Diagnosis("warning", "sandbox", text, "Set sandbox = true under [checks] in orcui.toml.")
    except OrcuiError as error:
        yield Diagnosis.from_sentences("fault", "sandbox", str(error))
