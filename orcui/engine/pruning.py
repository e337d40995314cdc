"""Removing old records and files. docs/safety.md states the policy."""

from contextlib import suppress

from orcui.host.paths import Paths
from orcui.model.state import State
from orcui.store.store import Store

KEEP_S = 30 * 86400
KEEP_INBOX_S = 86400
EVERY_S = 600


def prune(paths: Paths, store: Store, state: State, now: float) -> None:
    store.prune(now - KEEP_S, now - KEEP_INBOX_S)
    named = [agent.lifecycle.artifact for agent in state.agents.values()]
    named += [task.run.log for task in state.tasks.values() if task.open and task.run]
    in_use = tuple(path.removesuffix(".json") for path in named if path)
    for path in (
        *paths.artifacts.glob("*/*"),
        *paths.checks.glob("logs/*"),
        *paths.checks.glob("live/*"),
        *paths.checks.glob("results/*"),
        *paths.checks.glob("trials/*"),
    ):
        with suppress(OSError):
            if path.stat().st_mtime < now - KEEP_S and not str(path).startswith(in_use):
                path.unlink()
