"""A project as it stands, through a read-only connection."""

import time
from collections.abc import Callable
from pathlib import Path

from orcui.host.engine_lock import ring
from orcui.host.paths import Paths
from orcui.model.bounds import CAPTURE_LINES
from orcui.model.effect import Target, Verify
from orcui.model.errors import OrcuiError
from orcui.model.event import Tally
from orcui.model.secrets import MASK, Secrets
from orcui.model.state import Snapshot, State
from orcui.store.store import Store

_SHOWN_CHECK_BYTES = 500_000


class StoreReader:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._store = Store(paths.database, write=False)
        self._state: State | None = None
        self._secrets = Secrets()
        self.events = self._store.events

    def close(self) -> None:
        self._store.close()

    def snapshot(self) -> Snapshot:
        self._state = state = self._store.load(self._masker)
        state.meta.root = state.meta.root or str(self.paths.root)
        _hide_env(state)
        running = state.pulse.supervising and ring(self.paths, quietly=True)
        return Snapshot(state, time.time(), running, self._store.last_seq())

    def _masker(self, state: State) -> Callable[[str], str] | None:
        self._secrets = Secrets.of(state)
        return self._secrets.mask_json if self._secrets.values else None

    def _known(self) -> State:
        return self._state or self.snapshot().state

    def tallies(self, since: float) -> list[Tally]:
        return self._store.tallies(since)

    def output(self, pane: str, history: int = 0) -> str:
        """Only of a pane that orcui supervises or has listed, so that a watcher sees no other."""
        from orcui.host.tmux import Tmux

        state = self._known()
        tags = [state.tag(agent) for agent in state.agents.values() if agent.pane == pane]
        if not state.meta.socket or not (tags or any(found.pane == pane for found in state.meta.found)):
            raise OrcuiError(f"Pane {pane} holds no agent of this project.")
        tmux = Tmux(state.meta.socket, quick_start=True)
        screen = tmux.capture([pane], min(history, CAPTURE_LINES), next(iter(tags), "")).get(pane)
        if screen is None:
            raise OrcuiError(f"Pane {pane} has gone.")
        return self._secrets.mask_screen(screen.screen)

    def diff(self, task: str) -> str:
        from orcui.git import repo

        found = self.snapshot().state.task(task)
        live = found.status in ("in_progress", "checking")
        if not (found.base and found.folder and (live or found.tip)):
            return ""
        folder = Path(found.folder) if Path(found.folder).is_dir() else self.paths.root
        return self._secrets.mask(repo.diff(folder, found.base, None if live else found.tip))

    def check_output(self, task: str) -> str:
        run = self.snapshot().state.task(task).run
        if run and run.log and Path(run.log).exists():
            return self._secrets.mask(Path(run.log).read_bytes()[-_SHOWN_CHECK_BYTES:].decode(errors="replace"))
        return run.excerpt if run else ""


def _hide_env(state: State) -> None:
    """Short values too, which are not masked in text."""
    effects = [job.effect for job in state.jobs.values()]
    targets: list[Target] = [effect.target for effect in effects if hasattr(effect, "target")]
    specs = [
        *state.settings.agents.values(),
        *(each.spec for each in state.agents.values()),
        *(t.spec for t in targets),
    ]
    for env in [*(spec.env for spec in specs), *(effect.env for effect in effects if isinstance(effect, Verify))]:
        env.update(dict.fromkeys(env, MASK))
    state.settings.notify.command = state.settings.notify.command and MASK
