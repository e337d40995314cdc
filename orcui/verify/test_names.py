"""Telling that two runs name the same test, though it moved or its parameters changed."""

import re
from collections import Counter
from collections.abc import Iterable

from orcui.checks.running import Trial
from orcui.verify.edits import FileEdit
from orcui.verify.test_text import read_tests

# A parameter's id, a doctest's line, and a Go subtest.
_DETAIL = re.compile(r"\[.*\]$| \(line \d+\).*", re.DOTALL)
_GO_SUBTEST = re.compile(r"((?:^|::| |\.)(?:Test|Example|Fuzz)\w*)/.*")


def stem(name: str) -> str:
    return _GO_SUBTEST.sub(r"\1", _DETAIL.sub("", name))


def leaf(name: str) -> str:
    """Without its file, class or group."""
    last = re.split(r"::| > | › ", stem(name))[-1]
    return last.rpartition(".")[2] if re.fullmatch(r"[\w./-]+\.[Tt]est\w+", last) else last


def file_of(name: str) -> str:
    return re.split(r"::| > ", name)[0]


def ran(trial: Trial) -> set[str]:
    return {*trial.passed, *trial.run.failures, *trial.flaky} - set(trial.unloaded)


def same_failures(failures: Iterable[str], other: Trial, own: Trial) -> set[str]:
    """Those of `own`'s failures that `other` has too, under that name or under one that `own` no longer has."""

    def unplaced(name: str) -> tuple[str, str]:
        return leaf(name), name.removeprefix(stem(name))

    moved = Counter(unplaced(name) for name in set(other.run.failures) - ran(own) - set(other.unloaded))
    known, same = ran(other), set()
    for name in failures:
        if name in other.run.failures:
            same.add(name)
        elif name not in known and moved[unplaced(name)] > 0:
            moved[unplaced(name)] -= 1
            same.add(name)
    return same


def differences(base: Trial, now: Trial, edits: list[FileEdit]) -> tuple[set[str], set[str]]:
    """The stems of the tests that no longer run, and of those that are new. A moved or renamed test is in neither."""
    before, after = ({stem(name) for name in ran(trial)} for trial in (base, now))
    gone, new = before - after, after - before
    by_leaf: dict[str, list[str]] = {}
    for name in sorted(new):
        by_leaf.setdefault(leaf(name), []).append(name)
    for name in sorted(gone):
        if heirs := by_leaf.get(leaf(name)):
            gone.remove(name)
            new.remove(heirs.pop())
    if gone and new:
        written = [test for edit in edits for test in read_tests(edit.new)[0]]
        for old in (test for edit in edits for test in read_tests(edit.old)[0] if test.name):
            titles = tuple(
                test.name for test in written if test.name and (test.key == old.key or test.name == old.name)
            )
            for name in sorted(each for each in gone if each.endswith(old.name)):
                if heir := next((each for each in sorted(new) if each.endswith(titles)), None):
                    gone.remove(name)
                    new.remove(heir)
    return gone, new
