import pytest

from orcui.engine.effects.list_uncommitted import list_uncommitted
from orcui.engine.effects.survey import survey
from orcui.git import repo as git
from orcui.git import task_diff
from orcui.git.snapshots import stamp
from orcui.model.effect import ListUncommitted, Survey
from orcui.model.errors import OrcuiError
from orcui.model.work import Examine, OpenTask, TaskCheck, Work
from tests.support.repository import TEAM, Repository, huge, write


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
    work = repo.open(repo.top)
    write(repo.top, {"a.txt": "edited\n", "b.txt": "b\n", "né w.txt": "fresh\n"})
    before = {file: stamp(file) for file in repo.top.rglob("*")}
    patch = task_diff.patch(repo.paths, work, None, live=True)
    assert "+edited" in patch and "+fresh" in patch and "né w.txt" in patch
    assert "mine.txt" not in patch and "b.txt" not in patch
    assert {file: stamp(file) for file in repo.top.rglob("*")} == before


def test_a_long_diff_is_cut_and_says_so(inside):
    repo = Repository(inside)
    tip = repo.commit({f"{n}.txt": f"line {n:90}\n" * 30_000 for n in range(2)})
    patch = git.diff(repo.top, "HEAD^", tip)
    assert len(patch) < git.DIFF_CHARS + 100 and "too long" in patch[-60:]


@pytest.mark.parametrize("files", [None, {}], ids=["with a commit", "before the first commit"])
def test_work_in_place_leaves_the_users_repository_alone(inside, files):
    repo = Repository(inside, files)
    write(repo.top, {"staged.txt": "s"})
    repo.git("add", "staged.txt")
    write(repo.top, {".env": "A=1\n"})

    def stored():
        return {file: file.read_bytes() for file in (repo.top / ".git").rglob("*") if file.is_file()}

    before = stored()
    repo.open(repo.top)
    write(repo.top, {"new.txt": "n", "orcui.toml": 'check = "true"'})
    receipt = repo.propose().receipt
    assert (receipt.files, receipt.refusals) == (("new.txt",), ()) and "orcui.toml" in receipt.notes[0]
    assert stored() == before


def test_in_place_a_huge_file_is_never_copied_and_only_a_new_one_is_the_tasks(inside):
    repo = Repository(inside)
    huge(repo.top / "dev.sqlite")
    work = repo.open(repo.top)
    huge(repo.top / "dev.sqlite", 130)
    assert repo.propose().receipt.result == "unchanged"
    assert task_diff.patch(repo.paths, work, None, live=True) == ""
    huge(repo.top / "dump.bin")
    receipt = repo.propose().receipt
    assert receipt.files == ("dump.bin",) == tuple(each.path for each in receipt.refusals)
    assert sum(file.stat().st_size for file in repo.paths.state.rglob("*") if file.is_file()) < 10_000


def test_a_snapshot_outlives_what_the_user_had_only_staged(inside):
    repo = Repository(inside)
    write(repo.top, {"a.txt": "staged\n"})
    repo.git("add", "a.txt")
    work = repo.open(repo.top)
    repo.commit({"a.txt": "done\n"})
    tip = repo.propose().receipt.commit
    repo.git("gc", "--prune=now", "-q")
    assert "-staged\n+done" in task_diff.patch(repo.paths, work, tip, live=False)


def test_a_base_that_release_1_stored_in_the_users_repository_still_serves(inside):
    repo = Repository(inside)
    repo.work["t1"] = Work("t1", str(repo.top), TEAM, base=repo.git("rev-parse", "HEAD^{tree}"))
    write(repo.top, {"a.txt": "2"})
    repo.open(repo.top)
    assert repo.propose().receipt.files == ("a.txt",)


@pytest.mark.slow
def test_in_place_what_the_check_writes_at_each_run_is_no_change_until_the_task_writes_it(inside):
    repo = Repository(inside)
    work = repo.open(repo.top)
    for text in ("1", "2"):
        write(repo.top, {"a.txt": text})
        repo.perform(Examine(work, TaskCheck("date +%N > package-lock.json"), repo.propose().receipt))
        assert repo.propose().receipt.files == ("a.txt",)
    write(repo.top, {"package-lock.json": "{}"})
    assert repo.propose().receipt.files == ("a.txt", "package-lock.json")


def test_outside_git_there_is_no_base_and_no_candidate(inside):
    repo = Repository(inside)
    repo.work["t1"] = repo.perform(OpenTask(Work("t1", str(inside.project), TEAM), False)).work
    assert repo.work["t1"].base is None and repo.propose().receipt.result == "unchecked"


def test_what_a_worker_committed_is_not_listed_as_uncommitted(inside):
    repo = Repository(inside)
    base = repo.open(repo.top).base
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
