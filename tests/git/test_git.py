import pytest

from orcui.engine.effects.list_uncommitted import list_uncommitted
from orcui.engine.effects.survey import survey
from orcui.git import repo as git
from orcui.git.snapshots import stamp
from orcui.model.effect import ListUncommitted, Survey
from orcui.model.errors import OrcuiError
from tests.support.repository import Repository, write


def test_describe_names_the_branch_and_every_modified_file(inside):
    repo = Repository(inside)
    write(repo.top, {"a.txt": "2", "b.txt": None, "new/é #.txt": "x", "__pycache__/a.pyc": ""})
    assert git.describe(repo.top / "new") == ("main", ["a.txt", "b.txt", "new/é #.txt"])


def test_a_folder_that_git_does_not_track_has_no_branch(inside):
    repo = Repository(inside, {".gitignore": "private/\n"})
    write(repo.top, {"private/notes": "x"})
    for folder in (inside.project, inside.root / "gone", repo.top / "private"):
        assert git.describe(folder) == (None, [])
    with pytest.raises(OrcuiError, match="no diff"):
        git.diff(inside.project, "HEAD", None)


def test_a_diff_of_the_files_shows_only_the_tasks_work_and_writes_nothing(inside):
    repo = Repository(inside)
    write(repo.top, {"mine.txt": "the user's\n"})
    base = repo.prepare(repo.top)
    write(repo.top, {"a.txt": "edited\n", "b.txt": "b\n", "né w.txt": "fresh\n"})
    before = {file: stamp(file) for file in repo.top.rglob("*")}
    patch = git.diff(repo.top, base, None)
    assert "+edited" in patch and "+fresh" in patch and "né w.txt" in patch
    assert "mine.txt" not in patch and "b.txt" not in patch
    assert {file: stamp(file) for file in repo.top.rglob("*")} == before


def test_a_long_diff_is_cut_and_says_so(inside):
    repo = Repository(inside)
    tip = repo.commit({f"{n}.txt": f"line {n}\n" * 100_000 for n in range(2)})
    patch = git.diff(repo.top, "HEAD^", tip)
    assert len(patch) < git.DIFF_CHARS + 100 and "too long" in patch[-60:]


@pytest.mark.parametrize("files", [None, {}], ids=["with a commit", "before the first commit"])
def test_work_in_place_leaves_the_index_and_refs_alone(inside, files):
    repo = Repository(inside, files)
    write(repo.top, {"staged.txt": "s"})
    repo.git("add", "staged.txt")
    before = (repo.top / ".git/index").read_bytes(), repo.git("for-each-ref")
    base = repo.prepare(repo.top)
    write(repo.top, {"new.txt": "n"})
    found = repo.verify(repo.top, "true", base)
    assert found.changed == found.uncommitted == ("new.txt",)
    assert ((repo.top / ".git/index").read_bytes(), repo.git("for-each-ref")) == before


def test_what_a_worker_committed_is_not_listed_as_uncommitted(inside):
    repo = Repository(inside)
    base = repo.prepare(repo.top)
    repo.commit({"a.txt": "2"})
    write(repo.top, {"b.txt": "2"})
    assert list_uncommitted(ListUncommitted(str(repo.top), "t1", base, ""), repo.ctx) == ("b.txt",)


@pytest.mark.parametrize("tracked", [True, False])
def test_a_survey_changes_with_each_edit_and_not_with_a_cache(inside, tracked):
    repo = Repository(inside)
    folder = repo.top if tracked else inside.project
    marks = []
    for files in ({}, {"a.txt": "one"}, {"a.txt": "three"}, {"__pycache__/a.pyc": "x"}):
        write(folder, files)
        marks.append(survey(Survey(str(folder)), repo.ctx))
    assert len(set(marks)) == 3 and marks[2] == marks[3]
