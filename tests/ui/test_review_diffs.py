"""What git prints for awkward files, as the review lays it out."""

import pytest
from rich.cells import cell_len

from orcui.client import patch
from orcui.git import repo as git
from orcui.model.receipt import Doubt
from orcui.ui.review import diff_lines
from orcui.ui.review.document import TaskDocument
from orcui.ui.spans import text_of
from tests.support.repository import Repository

BEFORE = {
    "old name.txt": b"same\n" * 9,
    "dos.txt": b"one\r\ntwo\r\n",
    "ending.txt": b"line\n",
    "gone.txt": b"bye\n",
    "run.sh": b"true\n",
    "query.sql": b"-- a comment\nkept\n",
}
AFTER = {
    "new b/name.txt": b"same\n" * 9,
    "dos.txt": b"one\r\n2\r\n",
    "ending.txt": b"line\r\n",
    "run.sh": b"true\n",
    "query.sql": b"++ a sum\nkept\n",
    "logo.png": b"\x89PNG\0\1",
    "Makefile": b"all:\n\tcc\ta.c",
    "wide.txt": "漢字".encode() * 60 + b"\n",
    "long.js": b"x" * 100_000 + b"\n",
    "latin.txt": b"caf\xe9\n",
    "empty": b"",
    'q"\x1b[2J\n é.txt': "\x1b]0;title\x07\x1b[31m[b]red[/]\x0cfeed\rback\u202e\n".encode(),
}


@pytest.fixture
def awkward(inside):
    repo = Repository(inside, {})
    top = repo.top
    for files in (BEFORE, AFTER):
        for name in BEFORE:
            (top / name).unlink(missing_ok=True)
        for name, content in files.items():
            (top / name).parent.mkdir(exist_ok=True)
            (top / name).write_bytes(content)
        (top / "run.sh").chmod(0o755 if files is AFTER else 0o644)
        repo.commit({})
    return git.diff(top, "HEAD^", "HEAD")


def laid_out(document, width=76):
    return [text_of(line) for row in range(len(document)) for line in document.lines(row, width)]


def test_awkward_files_are_named_counted_and_harmless(awkward):
    files = {each.path: each for each in patch.parse(awkward)}
    assert files.keys() == {*AFTER, "gone.txt"}
    assert {path: each.facts for path, each in files.items() if each.facts not in ([], ["new"])} == {
        "new b/name.txt": ["renamed from old name.txt"],
        "dos.txt": ["CRLF"],
        "gone.txt": ["deleted"],
        "run.sh": ["now executable"],
        "logo.png": ["new", "binary"],
    }
    assert (files["query.sql"].added, files["query.sql"].removed) == (1, 1)

    for width in (16, 38, 76):
        lines = laid_out(TaskDocument(list(files.values()), ()), width)
        assert all(line.isprintable() for line in lines)
        assert "".join(lines).count("漢") == 60 and all(cell_len(line) <= width for line in lines if "漢" in line)
    shown = "\n".join(lines)
    for text in ("^[]0;title^G^[[31m[b]red[/]^Lfeed^Mback<U+202E>", "+ line^M", "+ 2\n", "+     cc  a.c", "caf\ufffd"):
        assert text in shown
    assert "No newline at end of file" in shown and "98,000 more" in shown

    coloured = patch.for_terminal(awkward)
    assert "\x1b[31m--- a comment" in coloured and "\x1b]" not in coloured and "\x1b[2J" not in coloured


@pytest.mark.parametrize(
    ("doubt", "above"),
    [
        (Doubt("stub", "a.py", "undone", 11), "11 +     pass"),
        (Doubt("changed test", "a.py", "test_sum: no longer has `assert total == 3`"), "11 -     assert total == 3"),
        (Doubt("changed test", "a.py", "test_sum fails with the base's tests"), "10   def test_sum():"),
        (Doubt("stub", "a.py", "at a line that the diff does not show", 500), "a.py"),
    ],
)
def test_a_doubt_is_under_its_line(doubt, above):
    text = "diff --git a/a.py b/a.py\n@@ -10,2 +10,2 @@\n def test_sum():\n-    assert total == 3\n+    pass\n"
    lines = laid_out(TaskDocument(patch.parse(text), [doubt]))
    assert above in lines[next(at for at, line in enumerate(lines) if "Doubt" in line) - 1]


def test_only_the_part_of_a_line_that_changed_stands_out():
    (file,) = patch.parse("diff --git a/a b/a\n@@ -1,2 +1,2 @@\n-x = now()\n-gone\n+x = now(UTC)\n+quite other\n")
    marked = [
        [text for text, style in diff_lines.row_lines(file, at, 76, doubted=False)[0] if "tint" in style]
        for at in range(4)
    ]
    assert marked == [[], [], ["UTC"], []]
