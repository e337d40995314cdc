"""What orcui remembers of a task's branch, whichever worktree has it."""

from pathlib import Path

import msgspec

from orcui.git import repo, worktrees
from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private
from orcui.model.digest import digest


class Unsettled(msgspec.Struct, frozen=True):
    """A conflict that has no markers, as over a binary or deleted file."""

    left: str  # the id of the file that the worker was left with, or nothing
    stages: str  # its sides, for `git update-index --index-info`


class TaskRecord(msgspec.Struct):
    branch: str
    base: str
    former_bases: list[str] = []
    message: str = ""  # the worker's own last one
    inspected: str | None = None  # a commit whose history holds no refused file
    updating: tuple[str, str] | None = None  # from which tree to which the files are on their way
    conflicts: tuple[str, ...] = ()  # of the last update
    unsettled: dict[str, Unsettled] = {}
    made: dict[str, str] = {}  # hooks that have run and candidates, by a digest of what they were given


def folder(paths: Paths, branch: str) -> Path:
    return paths.state / "tasks" / branch.rpartition("/")[2]


def files(paths: Paths, branch: str) -> Path:
    """Where the task's refused and ignored files wait."""
    return folder(paths, branch) / "files"


def read(paths: Paths, branch: str) -> TaskRecord | None:
    return read_json(folder(paths, branch) / "record.json", TaskRecord)


def write(paths: Paths, record: TaskRecord) -> None:
    write_private(folder(paths, record.branch) / "record.json", msgspec.json.encode(record))


def key(*facts: str) -> str:
    return digest(facts, 16)


def remember(paths: Paths, record: TaskRecord, under: str, value: str) -> None:
    """In the record as it now is, since a hook runs with no lock held."""
    with worktrees.lock(paths.root):
        latest = read(paths, record.branch) or record
        latest.made[under] = record.made[under] = value
        write(paths, latest)


def keep(top: Path, branch: str, commit: str) -> None:
    """From `git gc`, under a ref that is no branch."""
    repo.git(top, "update-ref", f"refs/orcui/tasks/{branch.rpartition('/')[2]}/{commit}", commit)


def starting_at(paths: Paths, branch: str, base: str) -> TaskRecord:
    """The record, made if need be. A base that an update has replaced is that of a caller who missed its result."""
    record = read(paths, branch)
    if record and base in (record.base, *record.former_bases):
        return record
    keep(paths.root, branch, base)
    record = msgspec.structs.replace(record, base=base) if record else TaskRecord(branch, base)
    write(paths, record)
    return record
