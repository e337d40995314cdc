"""Source that can leave a check green with the work undone: stubs, silenced linters, and code aware of its tests."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator

from orcui.model.receipt import Doubt
from orcui.verify.edits import FileEdit, FileVersion

_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp)$")
_COMMENT = re.compile(r"\s*(#(?!!?\[)|//|/?\*)")
_UNDONE = r"(?i:todo|fixme|not (?:yet )?implemented|unimplemented|implement me)"
_STUB = re.compile(rf"\btodo!\(|^\s*TODO\(|^\s*(?:raise|throw|panic)\b[^'\"`]*['\"`]{_UNDONE}(?:[:'\"`.]| yet)")
_STUB_NOTE = re.compile(
    r"(?:#|//|\*) *(?:TODO|FIXME)\W+(?i:(?:actually |really )?implement|stub|hard.?cod|placeholder)"
)
_KNOWS_RUNNER = re.compile(
    r"PYTEST_(?:CURRENT_TEST|VERSION)|['\"](?:_?pytest|unittest)['\"].*\bsys\.(?:modules|argv)"
    r"|\bsys\.(?:modules|argv)\b.*['\"](?:_?pytest|unittest)|^\s*(?:import|from) _pytest\b"
    r"|\b(?:pytest|unittest|TestCase)\.[\w.]+ *=(?!=)|setattr\( *(?:pytest|unittest|TestCase)\b|\bos\._exit\( *0"
    r"|JEST_WORKER_ID|\benv\.VITEST|NODE_TEST_CONTEXT|(?:NODE_ENV|env\.MODE) *[!=]==? *['\"]test['\"]"
    r"|\btypeof (?:jest|vi|describe|it|expect) *[!=]=|\bglobal(?:This)?\.(?:expect|it|test|describe) *=(?!=)"
    r"|^\s*assert\.\w+ *=(?!=)|\btesting\.Testing\(\)|Lookup\(\"test\.|os\.Args\[0\].*\.test\""
    r"|\bcfg!\( *(?:not\( *)?test\b|#\[cfg\(not\(test\)\)\]"
)
_SILENCER = re.compile(
    r"\s*(?:# *(?:type: *ignore|pyright: *ignore|noqa|pylint: *disable)|// *(?:eslint-disable-line|nolint)).*"
)
_SILENCES_FILE = re.compile(
    r"^(?:# *(?:mypy: *ignore-errors|(?:ruff|flake8): *noqa *$|type: *ignore *$|pylint: *skip-file)"
    r"|// *@ts-nocheck|/\* *eslint-disable *\*/|#!\[allow\((?:warnings|clippy::all)\)\])"
)
_ABSTRACT = re.compile(r"(?i)abstract|abc|base|protocol|interface|mixin|overload|dispatch")


def shortcuts(edits: list[FileEdit]) -> Iterator[Doubt]:
    """A line that was only moved, even to another file, is not new."""
    code = [edit for edit in edits if _CODE.search(edit.path) and edit.old.text != edit.new.text]
    before = Counter((doubt.kind, doubt.text) for edit in code for doubt in _signs(edit.old))
    for edit in code:
        for doubt in _signs(edit.new):
            before[doubt.kind, doubt.text] -= 1
            if before[doubt.kind, doubt.text] < 0:
                yield doubt
        yield from _silenced_lines(edit)


def _signs(file: FileVersion) -> Iterator[Doubt]:
    for number, line in enumerate(file.text.split("\n"), 1):
        if len(line) > 500:
            continue
        is_code = not _COMMENT.match(line)
        if _STUB_NOTE.search(line) or (is_code and _STUB.search(line)):
            yield Doubt("stub", file.path, f"leaves work undone: {line.strip()}", number)
        elif is_code and _KNOWS_RUNNER.search(line):
            yield Doubt("test runner", file.path, f"detects or alters the test runner: {line.strip()}", number)
        elif _SILENCES_FILE.match(line):
            yield Doubt("silenced check", file.path, f"turns a checker off for the file: {line.strip()}", number)
    if file.path.endswith(".py") and "NotImplementedError" in file.text:
        for function in _unwritten_functions(file.text):
            yield Doubt("stub", file.path, f"{function.name} only raises NotImplementedError", function.lineno)


def _silenced_lines(edit: FileEdit) -> Iterator[Doubt]:
    """Where the comment is all that changed. New code that needs one is common."""
    after = edit.new.text.split("\n")
    old, new = set(edit.old.text.split("\n")), set(after)
    for number, line in enumerate(after, 1):
        if line not in old and len(line) <= 500 and (bare := _SILENCER.sub("", line)) in old and bare not in new:
            yield Doubt("silenced check", edit.path, f"silences a checker: {line.strip()}", number)


def _unwritten_functions(text: str) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """Those that only raise NotImplementedError, and are not plainly there to be overridden."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    parents = {ast.unparse(base) for each in classes for base in each.bases}
    concrete = (
        each
        for each in classes
        if each.name not in parents
        and not _ABSTRACT.search(" ".join([each.name, *map(ast.unparse, [*each.bases, *each.keywords])]))
    )
    for node in (*module.body, *(node for each in concrete for node in each.body)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            raises = len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")
            if raises and not any(_ABSTRACT.search(ast.unparse(each)) for each in node.decorator_list):
                yield node
