"""Keeping, of the edits that a transcript shows, those that a worker made in a checkout that is not its own."""

from collections.abc import Iterator
from pathlib import Path

from orcui.git import worktrees
from orcui.git.containment import checkout_of
from orcui.host.paths import Paths
from orcui.model.agent import Agent
from orcui.model.observation import Edited, Entry


def narrowed(entries: tuple[Entry, ...], paths: Paths, agent: Agent) -> Iterator[Entry]:
    for entry in entries:
        if not isinstance(entry, Edited):
            yield entry
        elif agent.spec.worktree and agent.folder and (own := worktrees.own_top(paths, agent.folder)):
            files = (Path(agent.folder, file).resolve() for file in entry.files)
            if outside := tuple(str(file) for file in files if _is_anothers(file, own, paths)):
                yield Edited(entry.time, outside)


def _is_anothers(file: Path, own: Path, paths: Paths) -> bool:
    if top := worktrees.own_top(paths, str(file)):
        return top != own
    return file.is_relative_to(checkout_of(paths.root.resolve())) and not file.is_relative_to(paths.state.resolve())
