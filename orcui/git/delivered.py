"""Telling which landed tasks the user has taken, by a merge, a cherry-pick, a squash or by hand."""

from collections.abc import Sequence
from pathlib import Path

from orcui.git import changes, repo, trailer
from orcui.git.ledger import LandedTask

_MOST_COMMITS = 200  # of the user's newest, whose files are compared


def among(top: Path, entries: Sequence[LandedTask], since: str, head: str, dropped: Sequence[str] = ()) -> set[str]:
    """Of the tasks stacked on `since`, the commits of those that the user's branch has had, whatever came later.

    It is at `head`, and was at the `dropped` commits before an amend, a rebase or a reset.
    """
    found = {each.commit for each in entries if each.merged and _has(top, head, each.merged)}
    for tip in (*dropped, head):
        if tip != since and any(entry.commit not in found for entry in entries):
            found |= _named(top, entries, since, tip)
            found |= _copied(top, entries, found, since, tip)
    return found | _together(top, entries, found, since, head) if entries else found


def _has(top: Path, head: str, commit: str) -> bool:
    return repo.knows(top, commit) and repo.contains(top, head, commit)


def _copied(top: Path, entries: Sequence[LandedTask], known: set[str], since: str, head: str) -> set[str]:
    """Those whose change one of the user's commits makes."""
    found = set(known)
    files = {
        each.commit: set(repo.changed(top, each.base, each.commit)) for each in entries if each.commit not in found
    }
    # Not the commits that a rebase has only copied: they were there before the tasks.
    newest = (f"--max-count={_MOST_COMMITS}", "--no-merges", "--min-parents=1", "--cherry-pick", "--right-only")
    for commit in repo.git(top, "rev-list", "--reverse", *newest, f"{since}...{head}").split() if files else ():
        touched = set(repo.changed(top, f"{commit}^", commit))
        below: set[str] = set()
        for at, entry in enumerate(entries):
            if entry.commit in found:
                continue
            own = files[entry.commit]
            # A task that builds on another's files can be recognised only together with it.
            if own & touched and not own & below and _brings(top, commit, entry.base, entry.commit):
                found.add(entry.commit)
            elif own & touched and below and _brings(top, commit, since, entry.placed):
                found.update(each.commit for each in entries[: at + 1])
            else:
                below |= own
    return found


def _named(top: Path, entries: Sequence[LandedTask], since: str, head: str) -> set[str]:
    """An id alone may be from another board. The author's time outlasts a cherry-pick, a rebase and an amend."""
    shown = repo.git(top, "rev-list", "--no-commit-header", "--format=%x00%H %at%n%B", f"{since}..{head}")
    commits, marks = set(), set()
    for text in shown.split("\0")[1:]:
        commit, time = text.split(maxsplit=2)[:2]
        commits.add(commit)
        marks |= {(task, time) for task in trailer.tasks_in(text)}
    tasks = {task for task, _ in marks}

    def marked(entry: LandedTask) -> bool:
        return (
            entry.task,
            repo.git(top, "rev-list", "-1", "--no-commit-header", "--format=%at", entry.commit),
        ) in marks

    return {entry.commit for entry in entries if entry.placed in commits or (entry.task in tasks and marked(entry))}


def _brings(top: Path, commit: str, old: str, new: str) -> bool:
    """Whether the commit has the change, and its parent could have taken it and had not."""
    if not changes.adds_nothing(top, old, new, commit):
        return False
    tree, conflicts = changes.apply(top, old, new, f"{commit}^")
    return not conflicts and tree != repo.tree_of(top, f"{commit}^")


def _together(top: Path, entries: Sequence[LandedTask], found: set[str], since: str, head: str) -> set[str]:
    """The longest run of the oldest tasks whose joint change `head` has, however it came by it."""
    touched = set(repo.changed(top, since, head))
    for count in range(len(entries) if touched else 0, 0, -1):
        if found.issuperset(oldest := {each.commit for each in entries[:count]}):
            break
        placed = entries[count - 1].placed
        if touched & set(repo.changed(top, since, placed)) and changes.adds_nothing(top, since, placed, head):
            return oldest
    return set()
