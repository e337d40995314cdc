"""The clean checkouts: folders where no person or agent works, kept between runs and lent to one user at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from orcui.git import repo, worktrees
from orcui.git.copies import Copy, delete
from orcui.host.file_lock import first_free
from orcui.host.ownership import short_name
from orcui.host.paths import Paths
from orcui.model.settings import Settings
from orcui.verify.furnishing import furnish

_MOST_PLAIN = 4


def home(paths: Paths) -> Path:
    return paths.spaceless / "checkouts"


@dataclass(frozen=True)
class Checkout:
    paths: Paths
    settings: Settings
    copy: Copy
    cancel: Event

    def hold(self, commit: str, tree: str | None = None, *, anew: bool = False) -> bool:
        """Make it what a fresh clone would be after `setup`. Returns whether `setup` ran for that."""
        self.copy.fill(commit, tree)
        record = self.copy.top.with_name("furnished.json")
        furnished = furnish(self.paths, self.copy, record, self.settings, self.cancel, anew=anew)
        if ran := furnished and bool(self.settings.setup):
            self.copy.fill(commit, tree)
        return ran


@contextmanager
def _take(paths: Paths, source: Path, places: list[str], cancel: Event, objects: repo.Env) -> Iterator[Copy]:
    with first_free([home(paths) / place / "lock" for place in places], cancel) as lock:
        yield Copy(source, lock.parent / "files" / short_name(source), lock.with_name("index"), objects)


@contextmanager
def take(paths: Paths, settings: Settings, cancel: Event) -> Iterator[Checkout]:
    """One of the `checks.parallel` checkouts, as its last user left it."""
    places = [str(number + 1) for number in range(settings.checks.parallel)]
    with _take(paths, worktrees.repository(paths), places, cancel, None) as copy:
        yield Checkout(paths, settings, copy, cancel)


@contextmanager
def borrow(paths: Paths, settings: Settings, commit: str, cancel: Event) -> Iterator[Path]:
    """The top of a checkout of `commit`, after `setup`. Other checks may wait for it, so run none while it is held."""
    with take(paths, settings, cancel) as checkout:
        checkout.hold(commit)
        yield checkout.copy.top


@contextmanager
def borrow_plain(paths: Paths, source: Path, commit: str, cancel: Event, objects: repo.Env = None) -> Iterator[Path]:
    """The tracked files of a commit or tree alone, as for a reader. It keeps no check waiting."""
    with _take(paths, source, [f"plain-{number + 1}" for number in range(_MOST_PLAIN)], cancel, objects) as copy:
        copy.fill(commit)
        for name in copy.others():
            delete(copy.top / name)
        yield copy.top
