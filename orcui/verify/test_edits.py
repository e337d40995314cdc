"""Tests and test settings that a change removed, skipped or rewrote, as far as their text can tell.

It stands in for running the base's tests on the new code, where that run is due and is not made.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from orcui.git import repo
from orcui.model.receipt import Doubt
from orcui.model.settings import Settings
from orcui.verify.check_scripts import edited_scripts
from orcui.verify.edits import FileEdit, FileVersion, edits_between, fit_to_show, text_at
from orcui.verify.file_kinds import is_suite, kind_of
from orcui.verify.setting_edits import edited_settings
from orcui.verify.test_text import CodeLine, WrittenTest, joined, read_tests

_SKIP = re.compile(
    r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\(|[sS]kipTest\b|\b__test__ *="
    r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.(?:skip|only|todo|failing|fails|skipIf)\b *[(.]"
    r"|^(?:xit|xtest|xdescribe|fit|fdescribe|skip|pending)\b(?! *=)|\.Skip(?:f|Now)?\(|^//go:build"
    r"|#\[(?:ignore|should_panic)|@(?:Disabled|Ignore)"
)
_ESCAPE = re.compile(r"\breturn\b|^except\b|\bcatch\b|^if\b|\bsuppress\(|\braises\(|\bexit\(|\bpatch\b|\bsetattr\(")
_STEERS_RUNNER = re.compile(
    r"\bcollect_ignore|\bpytest_(?:ignore_collect|collection_modifyitems|runtest_\w+|pyfunc_call|sessionfinish)\b"
    r"|\bautouse *= *True|\bfunc TestMain\(|\b(?:os\._?[eE]xit|sys\.exit|process\.exit)\( *0|\b(?:jest|vi)\.mock\("
)
_ONLY = re.compile(r"\.only\b|^(?:fit|fdescribe)\b")
_PLUMBING = re.compile(r"(?:import|from|use|package|mod)\b|.*\brequire\(|\W*$|[\w.]+,$|\} from |\"[\w./-]+\"$")


def weakened(
    top: Path, base: str, tree: str, check: str | None, settings: Settings, env: repo.Env = None, inside: str = ""
) -> tuple[Doubt, ...]:
    """`inside` is the folder in which the check runs, from the top. A move, a rename or an addition is no doubt."""
    edits, globs = edits_between(top, base, tree, env), settings.checks.tests

    def versions(path: str) -> tuple[str, str]:
        return text_at(top, base, path, env), text_at(top, tree, path, env)

    def tests_in(file: FileVersion) -> FileVersion:
        return file if kind_of(file.path, globs) == "test" else FileVersion()

    doubts = list(edited_scripts(check, inside, versions)) if check and edits else []
    # A project's first tests and settings weaken nothing.
    if any(kind_of(path, globs) == "test" for path in repo.names(top, "ls-tree", "-r", "--name-only", base, env=env)):
        doubts += _compared([FileEdit(tests_in(edit.old), tests_in(edit.new)) for edit in edits])
        doubts += edited_settings([edit for edit in edits if kind_of(edit.path, globs) != "test"], check or "")
    return fit_to_show(doubts)


def inline_tests_weakened(edits: list[FileEdit]) -> Iterator[Doubt]:
    """Rust's tests share a file with their code, so no run can try the old ones on the new code."""

    def tests_in(file: FileVersion) -> list[WrittenTest]:
        tests = read_tests(file)[0] if file.path.endswith(".rs") else []
        return [test for test in tests if any(re.match(r"#\[(\w+::)*test\b", line.text) for line in test.lines)]

    old = [test for edit in edits if kind_of(edit.old.path) == "source" for test in tests_in(edit.old)]
    return _lost_tests(old, [test for edit in edits for test in tests_in(edit.new)]) if old else iter(())


def _compared(edits: list[FileEdit]) -> Iterator[Doubt]:
    read = [(edit, read_tests(edit.old), read_tests(edit.new)) for edit in edits]
    old_tests = [test for _, (tests, _), _ in read for test in tests]
    # A file that loses the name by which the runner finds it has lost its tests.
    found = [(edit, new) for edit, _, new in read if is_suite(edit.new.path) or not is_suite(edit.old.path)]
    yield from _lost_tests(old_tests, [test for _, (tests, _) in found for test in tests])

    before = Counter(line.key for _, (_, lines), _ in read for line in lines)
    after = {line.key for _, _, (_, lines) in read for line in lines}
    for edit, (had_tests, old), (tests, new) in read:
        lost = [line for line in old if line.key not in after and not _is_plumbing(edit.old.path, line)]
        if lost and joined(old) != joined(new) and (edit.new.path or not had_tests):
            yield Doubt("changed test", edit.path, f"no longer has `{lost[0].text}`")
        # What a new file of tests does to itself is its own affair. A helper can reach every test.
        if had_tests or not tests:
            for line in new:
                before[line.key] -= 1
                if before[line.key] < 0 and (_SKIP.search(line.text) or _STEERS_RUNNER.search(line.text)):
                    yield Doubt("skipped test", edit.path, f"adds `{line.text}`", line.number)
        for test in tests if had_tests else ():
            if _ONLY.search(test.lines[0].text) and test.lines[0].text not in edit.old.text:
                yield Doubt("skipped test", edit.path, f"only {test.name} is run", test.lines[0].number)


def _is_plumbing(path: str, line: CodeLine) -> bool:
    """Imports and brackets, which a move changes."""
    return is_suite(path) and bool(_PLUMBING.match(line.text)) and not line.text[0].isdigit()


def _lost_tests(old: list[WrittenTest], new: list[WrittenTest]) -> Iterator[Doubt]:
    spare = Counter(test.key for test in new)
    unchanged = {test.key for test in old}
    edited = {(test.path, test.name): test for test in new if test.key not in unchanged}
    for test in old:
        spare[test.key] -= 1
        if spare[test.key] >= 0:
            continue
        heir = edited.get((test.path, test.name)) or next((e for e in edited.values() if e.name == test.name), None)
        if heir is None:
            yield Doubt("removed test", test.path, f"{test.name} is gone")
            continue
        had, has = ({line.key for line in each.lines} for each in (test, heir))
        added = [line for line in heir.lines if line.key not in had]
        lost = [line for line in test.lines if line.key not in has and not _SKIP.search(line.text)]
        skipped_before = any(_SKIP.search(line.text) for line in test.lines)
        if not skipped_before and (skip := next((line for line in added if _SKIP.search(line.text)), None)):
            yield Doubt("skipped test", heir.path, f"{heir.name}: adds `{skip.text}`", skip.number)
        elif lost:
            where = (added or heir.lines)[0].number
            yield Doubt("changed test", heir.path, f"{heir.name}: no longer has `{lost[0].text}`", where)
        elif escape := next((line for line in added if _ESCAPE.search(line.text)), None):
            yield Doubt("changed test", heir.path, f"{heir.name}: adds `{escape.text}`", escape.number)
