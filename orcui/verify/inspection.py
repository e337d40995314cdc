"""Inspect: reading a change for what must not land, and for what no run can see."""

import re
from collections.abc import Iterator
from pathlib import Path

from orcui.git import repo
from orcui.git.repo import LARGEST_FILE_MB
from orcui.model.receipt import Doubt
from orcui.model.settings import Settings
from orcui.verify.edits import FileEdit, edits_between, fit_to_show
from orcui.verify.file_kinds import kind_of
from orcui.verify.secret_shapes import secrets_in
from orcui.verify.shortcuts import shortcuts
from orcui.verify.test_edits import inline_tests_weakened

_ENV_FILE = re.compile(r"(^|/)\.env(\.[\w.-]+)?$(?<!\.[jt]s)(?<!\.py)(?<!\.md)")
_EXAMPLE = re.compile(r"(?i)[.-](example|sample|template|tmpl|tpl|dist|defaults?|schema)\b[^/]*$")
_FOR_SHOW = re.compile(r"(^|/)(examples?|samples?|templates?|fixtures?|playground)/|\.env\.(test|testing|ci)$")
_NOT_OURS = re.compile(r"(^|/)(vendor|_vendor|third_party|node_modules|dist)/|\.min\.js$|\.pb\.go$|_pb2(_grpc)?\.py$")

Objection = tuple[bool, Doubt]  # whether it is a refusal


def inspect(
    top: Path, base: str, tree: str, settings: Settings, env: repo.Env = None
) -> tuple[tuple[Doubt, ...], tuple[Doubt, ...]]:
    """The refusals and the doubts. Every refused file is named, so that all of them can be left out."""
    edits = edits_between(top, base, tree, env)
    kinds = {edit: kind_of(edit.path, settings.checks.tests) for edit in edits}
    found = [each for edit in edits for each in _file_objections(edit, kinds[edit] == "test")]
    found += _secrets(edits, {edit.path for edit in edits if kinds[edit] == "test"})
    source = [edit for edit in edits if kinds[edit] == "source" and not _NOT_OURS.search(edit.path)]
    doubts = [*(doubt for refused, doubt in found if not refused), *shortcuts(source), *inline_tests_weakened(edits)]
    return tuple(doubt for refused, doubt in found if refused), fit_to_show(doubts)


def is_env_file(path: str) -> bool:
    return bool(_ENV_FILE.search(path)) and not _EXAMPLE.search(path)


def _file_objections(edit: FileEdit, in_tests: bool) -> Iterator[Objection]:
    old, new = edit.old, edit.new
    if is_env_file(new.path) and not (is_env_file(old.path) and old.text == new.text) and old.path != new.path:
        refused = not in_tests and not _FOR_SHOW.search(new.path)
        yield refused, Doubt("env file", new.path, "a new .env file, which may hold secrets")
    # A file in LFS is a small pointer here.
    if new.size > LARGEST_FILE_MB * 2**20 >= old.size:
        text = f"a file of {new.size / 2**20:.0f} MB, over the {LARGEST_FILE_MB} MB allowed outside Git LFS"
        yield not old.path, Doubt("large file", new.path, text)


def _secrets(edits: list[FileEdit], tests: set[str]) -> Iterator[Objection]:
    """One for each file and kind of secret. One that was only moved is not new."""
    for edit in edits:
        text, named = edit.new.text, set()
        for found in secrets_in(text) if text != edit.old.text else ():
            value = text[found.start : found.end]
            if found.name not in named and not any(value in each.old.text for each in edits):
                named.add(found.name)
                line = text.count("\n", 0, found.start) + 1
                doubt = Doubt("secret", edit.path, f"adds what looks like a secret ({found.name})", line)
                yield found.certain and edit.path not in tests, doubt
