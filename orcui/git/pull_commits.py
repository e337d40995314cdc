"""The commits that bring a pull request's branch to the files that it should have.

Those files are a ground with the tasks' changes. Only the difference from the last such files is applied to the head,
so adding, mending and reverting are one thing, the branch only gains commits, and what others pushed is kept.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from orcui.git import changes, repo, signing, trailer
from orcui.git.ledger import Clash
from orcui.git.pull_record import Build, Part
from orcui.host.paths import Paths
from orcui.model.pull_text import without_closers


class _Step(NamedTuple):
    parts: tuple[Part, ...]  # after it
    message: str
    author: dict[str, str]


def files_of(top: Path, ground: str, parts: Sequence[Part]) -> str | Clash:
    tree = repo.tree_of(top, ground)
    for part in parts:
        tree, conflicts = changes.apply(top, part.base, part.commit, tree)
        if conflicts:
            return Clash(part.task, conflicts)
    return tree


def advanced(top: Path, head: str, old: Build, new: Build) -> str | Clash:
    """`head`, which has `old`, with a commit for each difference in `new`. A clash is with the commits of others."""
    files, merged = old.tree, [] if repo.contains(top, head, new.ground) else [new.ground]
    for step in _steps(top, old, new):
        last = step.parts == new.parts
        wanted = new.tree if last else files_of(top, new.ground, step.parts)
        if isinstance(wanted, Clash):  # the next commit takes this step too
            continue
        tree, conflicts = changes.apply(top, files, wanted, head)
        if conflicts and last:
            return Clash("", conflicts)
        if conflicts:
            continue
        if merged or tree != repo.tree_of(top, head):
            head = repo.commit_tree(top, tree, [head, *merged], without_closers(step.message), step.author)
        files, merged = wanted, []
    return head


def _steps(top: Path, old: Build, new: Build) -> Iterator[_Step]:
    """The new ground, then what leaves, newest first, then what is mended or added. The last has the new parts."""
    wanted = {part.task: part for part in new.parts}
    had = {part.task: part for part in old.parts}
    order = list(dict.fromkeys([*wanted, *had]))

    def step(message: str, author: dict[str, str] | None = None) -> _Step:
        return _Step(tuple(had[task] for task in order if task in had), message, author or {})

    yield step(f"Merge {new.onto}\n")
    for task in [task for task in reversed(had) if task not in wanted]:
        subject = _subject(changes.authorship(top, had.pop(task).commit)[1])
        yield step(f'Revert "{subject}"\n\nTask {task} has left this pull request.\n')
    for task, part in wanted.items():
        before, had[task] = had.get(task), part
        if before != part:
            author, message = changes.authorship(top, part.commit)
            if before and _subject(changes.authorship(top, before.commit)[1]) == _subject(message):
                message = f'Mend "{_subject(message)}"\n\n{trailer.naming(task)}\n'
            yield step(message, author)


def _subject(message: str) -> str:
    return message.partition("\n")[0]


def signed(paths: Paths, top: Path, start: str, head: str) -> str:
    """With the commits since `start` signed, if the user's own would be."""
    if not signing.is_wanted(top):
        return head
    lines = repo.git(top, "rev-list", "--reverse", "--first-parent", "--parents", f"{start}..{head}").splitlines()
    for commit, _, *merged in map(str.split, lines):
        start = signing.signed(paths, top, commit, start, *merged)
    return start
