import shutil

import pytest

from orcui.git import repo as git
from orcui.host.paths import git_dir
from orcui.model.work import UpdateTask, Work
from tests.support.repository import TEAM, Repository, write


@pytest.fixture
def repo(inside):
    return Repository(inside, {"a.txt": "a\n", "b.txt": "b\n", "logo.png": "\0"})


def test_an_update_puts_the_teams_work_under_the_tasks_once(repo):
    folder = repo.start()
    mine = repo.commit({"b.txt": "b\nmine\n"}, folder, "Mine")
    write(folder, {".env": "A=1\n"})
    old, tip = repo.work["t1"], repo.commit({"b.txt": "theirs\nb\n", "a.txt": None})
    assert repo.update() == () and repo.work["t1"].base == tip
    repo.commit({"later.txt": "l"})
    assert repo.perform(UpdateTask(old)).base == tip
    assert (folder / "b.txt").read_text() == "theirs\nb\nmine\n" and git.describe(folder)[1] == [".env"]
    assert mine in repo.git("rev-list", "orcui-task/t1")
    receipt = repo.propose(accepted=True).receipt
    assert receipt.files == ("b.txt",) and repo.git("log", "-1", "--format=%P %s", receipt.commit) == f"{tip} Mine"


@pytest.mark.slow
def test_a_commit_that_the_user_took_back_leaves_the_task(repo):
    repo.commit({"key.txt": "k"}, message="Add a key")
    folder = repo.start(files={"a.txt": "2"})
    repo.git("reset", "-q", "--hard", "HEAD^")
    assert repo.update() == () and not (folder / "key.txt").exists()
    assert repo.git("log", "--format=%s", repo.propose().receipt.commit) == "Do t1\nWork"


@pytest.mark.slow
def test_a_conflict_stands_until_its_markers_are_gone_even_if_they_are_committed(repo):
    folder = repo.start(files={"a.txt": "2\n"})
    repo.commit({"a.txt": "1\n", "c.txt": "c"})
    assert repo.update() == repo.propose().conflicts == ("a.txt",)
    repo.commit({"d.txt": "d"}, folder)
    assert repo.propose().conflicts == ("a.txt",)
    write(folder, {"a.txt": "both"})
    found = repo.propose()
    assert (found.conflicts, found.receipt.files) == ((), ("a.txt", "d.txt"))


@pytest.mark.slow
def test_a_conflict_with_no_markers_stands_on_any_worker_until_it_is_dealt_with(repo):
    repo.start(files={"a.txt": "2\n", "b.txt": None, "logo.png": "\0mine"})
    old, every = repo.work["t1"], ("a.txt", "b.txt", "logo.png")
    repo.commit({"a.txt": None, "b.txt": "theirs\n", "logo.png": "\0theirs"})
    assert repo.update() == repo.perform(UpdateTask(old)).conflicts == every
    repo.save()
    folder = repo.start("w2")
    assert repo.propose().conflicts == every
    repo.git("checkout", "--ours", "logo.png", cwd=folder)
    repo.git("add", "a.txt", cwd=folder)
    assert repo.propose().conflicts == ("b.txt",)
    write(folder, {"b.txt": None})
    found = repo.propose()
    assert found.conflicts == () and repo.files(found.receipt.commit) == {"a.txt": "2", "logo.png": "\0mine"}


def left_by_release_1(repo, mine, theirs):
    """A worktree with its note, where the team's branch has been merged into the task's."""
    folder = repo.worker()
    (git_dir(folder) / "orcui-setup").unlink()
    repo.git("switch", "-qc", "orcui-task/t1", cwd=folder)
    write(git_dir(folder), {"orcui-task": f'{{"task":"t1","branch":"orcui-task/t1","team_branch":"{TEAM}"}}'})
    repo.commit({"half.txt": "h"}, folder, "t1 (unfinished): Do t1")
    repo.commit(mine, folder, "t1: Do t1")
    tip = repo.commit(theirs)
    repo.git("branch", TEAM)
    repo.git("merge", "-m", f"Merge {TEAM} into orcui-task/t1", TEAM, cwd=folder, check=False)
    repo.work["t1"] = Work("t1", str(folder), TEAM, "orcui-task/t1", tip)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("deleted", [False, True], ids=["in its worktree", "on its branch alone"])
def test_a_task_of_release_1_with_the_team_merged_in_becomes_one_commit(repo, deleted):
    folder = left_by_release_1(repo, {"a.txt": "2"}, {"c.txt": "c"})
    if deleted:
        shutil.rmtree(folder)
    repo.open(folder)
    receipt = repo.propose().receipt
    assert receipt.files == ("a.txt", "half.txt")
    assert repo.git("log", "--format=%s", f"main..{receipt.commit}") == "Do t1"


@pytest.mark.slow
@pytest.mark.parametrize("aborted", [False, True], ids=["open", "aborted"])
def test_a_merge_that_release_1_left_in_conflict_can_be_finished(repo, aborted):
    theirs = {"a.txt": "1\n", "logo.png": "\0theirs", "c.txt": "c"}
    folder = left_by_release_1(repo, {"a.txt": "2\n", "logo.png": "\0mine"}, theirs)
    if aborted:
        repo.git("merge", "--abort", cwd=folder)
    assert repo.propose().conflicts == ("a.txt", "logo.png")
    write(folder, {"a.txt": "both", "logo.png": "\0both"})
    found = repo.propose()
    assert (found.conflicts, found.receipt.files) == ((), ("a.txt", "half.txt", "logo.png"))
