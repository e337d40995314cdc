"""The record of a team's landed tasks, from which its branch can be built again.

The record is the truth and is written first, in one step. The branch follows it, at once or after a crash.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from orcui.git import refs, repo, trailer
from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.work import Removal

EARLIER_WORK = "earlier-work"  # stands for a task's id in the entry for what release 1 left unmerged


class LandedTask(Struct, frozen=True):
    """A landed task."""

    task: str
    base: str
    commit: str  # the whole change as a child of `base`, with the message and the author that it will always have
    candidate: str = ""
    receipt: Receipt | None = None  # as it was reported
    onto: str = ""  # the team's branch just below it
    placed: str = ""  # the team's branch with it; the same as `onto` if it adds nothing there
    delivered: float | None = None  # when
    merged: str = ""  # the commit by which a forge has merged it


class Clash(Struct, frozen=True):
    """A task that does not apply."""

    task: str
    files: tuple[str, ...]


class Ledger(Struct, frozen=True):
    base: str  # the user's commit that the team's branch stands on
    tip: str
    entries: tuple[LandedTask, ...] = ()  # oldest first
    follows: str | None = None  # the user's branch
    started: float = 0  # the last start of supervision that `follows` has taken into account
    seen: str = ""  # the user's commit at the last rebuild, which may have failed
    logged: int | None = None  # the length of the reflog of `follows` at the last look
    clash: Clash | None = None  # why it failed
    unchecked: bool = False  # a rebuild has changed the files since a check last ran on the tip
    former: str = ""  # where orcui last saw the branch, so that a move that was cut off is not taken for another's
    strays: tuple[str, ...] = ()  # saved branches with commits that orcui did not make, until `merge` has named them
    removals: dict[str, Removal] = {}  # the latest, by their keys

    @property
    def waiting(self) -> list[LandedTask]:
        """The tasks that have not been delivered."""
        return [entry for entry in self.entries if entry.delivered is None]


class _Followed(Struct):
    """What release 1 kept: the user's branch, and its commit when the team's last took it in."""

    branch: str | None = None
    commit: str | None = None


def _file(paths: Paths, branch: str) -> Path:
    return paths.state / "landed" / f"{branch}.json"


def load(paths: Paths, branch: str) -> Ledger | None:
    file = _file(paths, branch)
    found = read_json(file, Ledger)
    if found is None and file.exists():
        raise OrcuiError(
            f"Cannot read {file}, the record of the tasks on {branch}. "
            f"Take its work with `git merge {branch}`, then delete that file."
        )
    return found


def save(paths: Paths, branch: str, ledger: Ledger) -> None:
    """With refs, so that git never prunes what a rebuild needs."""
    pins = f"refs/orcui/landed/{branch.removeprefix('orcui/')}"
    wanted = {f"{pins}/{entry.commit}": entry.commit for entry in ledger.entries} | {f"{pins}/tip": ledger.tip}
    present = refs.under(paths.root, pins)
    moves = {ref: wanted.get(ref) for ref in wanted | present if wanted.get(ref) != present.get(ref)}
    refs.move(paths.root, moves)
    write_private(_file(paths, branch), msgspec.json.encode(ledger))
    (paths.state / "branches" / branch).unlink(missing_ok=True)


def from_release_1(paths: Paths, top: Path, branch: str) -> Ledger | None:
    """Release 1 merged where it should have recorded, so all that it left unmerged becomes one entry."""
    followed, tip = read_json(paths.state / "branches" / branch, _Followed), repo.tip_of(top, branch)
    if followed is None or tip is None:
        return None
    users = (followed.branch and repo.tip_of(top, followed.branch)) or "HEAD"
    base = repo.ask(top, "merge-base", tip, users)
    # The user may since have dropped commits that the team had taken in. Those are not the team's work.
    taken = followed.commit and repo.resolve(top, f"{followed.commit}^{{commit}}")
    if taken and repo.contains(top, tip, taken) and not (base and repo.contains(top, base, taken)):
        base = taken
    if base is None:
        return None
    if base == tip:
        return Ledger(base, tip, follows=followed.branch, former=tip)
    options = ("--reverse", "--no-merges", "--no-commit-header", "--format=- %s")
    titles = repo.git(top, "rev-list", *options, f"{base}..{tip}").splitlines()
    listed = "\n".join(title for title in titles if "unfinished" not in title)
    message = f"Add the team's earlier work\n\n{listed}".strip() + f"\n\n{trailer.naming(EARLIER_WORK)}"
    entry = LandedTask(EARLIER_WORK, base, repo.commit_tree(top, repo.tree_of(top, tip), [base], message), placed=tip)
    return Ledger(base, tip, (entry,), followed.branch, former=tip)
