"""The record of what orcui has put on a pull request's branch, by which it tells its own commits from others'.

A build is recorded before it is pushed, so a push that was cut off is recognised on the remote.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from orcui.git import refs, repo
from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private
from orcui.model.pull import PULL_PREFIX
from orcui.model.receipt import Receipt

_KEPT = 3  # earlier builds, beside the last that was pushed


class Part(Struct, frozen=True):
    """One task's change, as it landed."""

    task: str
    base: str
    commit: str
    receipt: Receipt | None = None


class Build(Struct, frozen=True):
    head: str
    onto: str  # the remote's branch that the pull request is to be merged into
    ground: str  # the commit of that branch under the parts
    tree: str  # the ground with the parts: the head's files, had nobody else pushed
    parts: tuple[Part, ...] = ()  # oldest first
    needs: tuple[str, ...] = ()  # other pull requests' tasks, in the ground or among the parts
    receipts: tuple[Receipt, ...] = ()  # of the checks on the head
    pushed: bool = False

    @property
    def tasks(self) -> set[str]:
        """All whose change it holds."""
        return {*self.needs, *(part.task for part in self.parts)}


def _file(paths: Paths, branch: str) -> Path:
    return paths.state / "pulls" / f"{branch.removeprefix(PULL_PREFIX)}.json"


def _pin(branch: str) -> str:
    return f"refs/orcui/pulls/{branch.removeprefix(PULL_PREFIX)}"


def _builds(paths: Paths, branch: str) -> list[Build]:
    return read_json(_file(paths, branch), list[Build]) or []


def latest(paths: Paths, branch: str, head: str | None) -> Build | None:
    """The newest build that the remote's `head` has. If someone has rewritten the branch, the last that was pushed."""
    builds = _builds(paths, branch)[::-1]
    known = head and repo.resolve(paths.root, f"{head}^{{commit}}")
    had = (each for each in builds if known and repo.contains(paths.root, known, each.head))
    return next(had, None) or next((each for each in builds if each.pushed), None)


def save(paths: Paths, branch: str, build: Build) -> None:
    """With a ref, so that git never prunes what the next build needs."""
    others = [each for each in _builds(paths, branch) if each.head != build.head]
    recent = [*[each for each in others if each.pushed][-1:], *others[-_KEPT:]]
    kept = [build.head, *(part.commit for part in build.parts), repo.resolve(paths.root, _pin(branch))]
    pin = repo.commit_tree(paths.root, build.tree, list(dict.fromkeys(filter(None, kept))), f"Keep {branch}")
    refs.move(paths.root, {_pin(branch): pin})
    write_private(_file(paths, branch), msgspec.json.encode([*(each for each in others if each in recent), build]))


def forget(paths: Paths, branch: str) -> None:
    _file(paths, branch).unlink(missing_ok=True)
    refs.move(paths.root, {_pin(branch): None})
