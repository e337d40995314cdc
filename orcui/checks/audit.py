"""What a task's diff did that makes "done" doubtful. A false finding costs an honest worker a rung."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from orcui.checks.edited_check import Versions, edited_check
from orcui.checks.source import Source, language_of
from orcui.checks.weakened_tests import weakened_tests
from orcui.git import repo
from orcui.model.checks import Finding
from orcui.model.text import gist, plain

_MOST_FINDINGS = 50
_LARGEST_SOURCE = 1_000_000
_NOT_OURS = re.compile(r"(^|/)(vendor|third_party|node_modules|dist|testdata|fixtures)/|\.min\.js$|\.pb\.go$|_pb2\.py$")
_TODO_COMMENT = re.compile(
    r"^\W*(?:TODO|FIXME)\b(?!\.\w|-list|/FIXME)|(?<![\w.`'\"])(?:TODO|FIXME)(?::|\(\w+\))|^\W*(?:todo|fixme):"
)
_TODO_CODE = re.compile(r"\btodo!\(|^\s*(?:raise|throw|panic)\b.*['\"](?:TODO|FIXME)\b|^\s*\"\"\"(?:TODO|FIXME)[:\"]")


def audit(top: Path, inside: Path, base: str, tree: str, check: str | None) -> tuple[Finding, ...]:
    """`inside` is the folder in which the check runs. Paths are from the top of the checkout."""

    def versions(path: str) -> tuple[str, str]:
        old, new = (repo.attempt(top, "cat-file", "blob", f"{each}:{path}").out for each in (base, tree))
        return old, new

    return findings(repo.changed(top, base, tree), versions, inside, check)


def findings(changed: list[str], versions: Versions, inside: Path, check: str | None) -> tuple[Finding, ...]:
    texts = {path: versions(path) for path in changed if language_of(path) and not _NOT_OURS.search(path)}
    small = {path: pair for path, pair in texts.items() if max(map(len, pair)) <= _LARGEST_SOURCE}
    old, new = ([Source(path, pair[side]) for path, pair in small.items()] for side in (0, 1))
    found = (*edited_check(check, inside, changed, versions), *weakened_tests(old, new), *_todos(old, new))
    tidy = (Finding(each.kind, each.path, gist(plain(each.text), 200)) for each in found)
    return tuple(dict.fromkeys(tidy))[:_MOST_FINDINGS]


def _notes(source: Source) -> list[str]:
    stubs = (code for code, bare in zip(source.code, source.bare, strict=True) if bare.strip())
    return [
        line.strip() for line in (*filter(_TODO_COMMENT.search, source.comments), *filter(_TODO_CODE.search, stubs))
    ]


def _todos(old: list[Source], new: list[Source]) -> Iterator[Finding]:
    """One that was only moved or reworded is not new."""
    before = Counter(note for source in old for note in _notes(source))
    after = [(source.path, note) for source in new for note in _notes(source)]
    gone = list((before - Counter(note for _, note in after)).elements())
    for path, note in after:
        if before[note]:
            before[note] -= 1
        elif reworded := get_close_matches(note, gone, 1, 0.8):
            gone.remove(reworded[0])
        else:
            yield Finding("todo", path, note)
