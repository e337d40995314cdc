"""The engine, if one has run here."""

from collections.abc import Iterator
from contextlib import closing

from orcui.cli.doctor.finding import Diagnosis
from orcui.client.health import engine_trouble
from orcui.client.reader import StoreReader
from orcui.host.engine_lock import SUSPENDED
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.settings import Settings


def engine(paths: Paths, settings: Settings) -> Iterator[Diagnosis]:
    try:
        with closing(StoreReader(paths)) as reader:
            now = reader.open_work()
    except OrcuiError:  # the finding on the state folder tells of that
        return
    state = now.state
    if now.suspended:
        yield Diagnosis.from_sentences("fault", "engine", SUSPENDED)
    elif state.pulse.supervising and not now.running:
        yield Diagnosis("warning", "engine", "The last engine died.", "Start another with `orcui run --detach`.")
    elif now.running and (trouble := engine_trouble(now)):
        yield Diagnosis("warning", "engine", f"{trouble.capitalize()}.", f"See {paths.engine_log}.")
    if now.running or any(agent.process for agent in state.agents.values()):
        yield from (Diagnosis.from_sentences("warning", "config", note) for note in state.socket_note(settings))
