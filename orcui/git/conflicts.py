"""The conflicts that a worker has yet to resolve.

One with markers stands until they are gone. One with none stands until its file is changed, or given to `git add`.
"""

import re
from pathlib import Path

from orcui.git import generated_files, repo
from orcui.git.task_record import TaskRecord, Unsettled
from orcui.host.paths import git_dir


def marked(top: Path, base: str, tree: str) -> list[str]:
    """The files that have gained conflict markers."""
    suspects = repo.names(top, "diff-tree", "-r", "--name-only", "--diff-filter=d", "-G^(<{7}|>{7}) ", base, tree)
    ours, theirs = re.compile(r"^<{7} ", re.M), re.compile(r"^>{7} ", re.M)

    def count(source: str, path: str) -> int:
        text = repo.attempt(top, "cat-file", "blob", f"{source}:{path}").out
        return max(len(ours.findall(text)), len(theirs.findall(text)))

    return [path for path in suspects if count(tree, path) > count(base, path)]


def standing(top: Path, record: TaskRecord, tree: str) -> tuple[str, ...]:
    return tuple(sorted({*marked(top, record.base, tree), *record.unsettled}))


def _entry(top: Path, tree: str, path: str) -> str:
    """A file's mode and id, or nothing."""
    fields = repo.git(top, "ls-tree", tree, "--", f":(literal){path}").split()
    return f"{fields[0]} {fields[2]}" if fields and fields[1] != "tree" else ""


def unsettled(top: Path, path: str, sides: tuple[str, str, str], merged: str) -> Unsettled:
    """`sides` are the common base, the task's tree and the team's."""
    entries = {stage: entry for stage, tree in enumerate(sides, 1) if (entry := _entry(top, tree, path))}
    left = _entry(top, merged, path)
    stages = "".join(f"{entry} {stage}\t{path}\0" for stage, entry in (entries or {2: left}).items() if entry)
    return Unsettled(left, stages)


def show(top: Path, record: TaskRecord) -> None:
    """Make `git status` list those with no markers."""
    lines = "".join(f"0 {'0' * len(record.base)}\t{path}\0{each.stages}" for path, each in record.unsettled.items())
    if lines:
        repo.git(top, "update-index", "-z", "--index-info", stdin=lines)


def still_unsettled(top: Path, record: TaskRecord, tree: str) -> dict[str, Unsettled]:
    found, unmerged, merging = {}, repo.unmerged(top), generated_files.changed_ns(git_dir(top) / "MERGE_HEAD")
    with_markers = marked(top, record.base, tree) if unmerged else []
    for path in unmerged:
        left = _entry(top, tree, path)
        if path in record.unsettled:
            if record.unsettled[path].left == left:
                found[path] = record.unsettled[path]
        # Of a `git merge` that is still open, as release 1 left them.
        elif path not in with_markers and 0 < generated_files.changed_ns(top / path) <= merging:
            stages = repo.git(top, "ls-files", "-z", "--unmerged", "--", f":(literal){path}")
            found[path] = Unsettled(left, stages)
    return found
