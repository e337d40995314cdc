import dataclasses
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from orcui.engine.effects.drop_worktree import drop_worktree
from orcui.git import repo as git
from orcui.host.paths import git_dir
from orcui.model.effect import DropWorktree
from orcui.model.errors import OrcuiError
from orcui.model.work import SaveTask, Work
from tests.support.repository import TEAM, Repository, write


@pytest.fixture
def repo(inside):
    return Repository(inside)


def saved(repo):
    return [repo.files(name) for name in repo.git("branch", "--list", "orcui-saved/*").split()]


def test_a_new_worktree_gets_the_listed_ignored_files_and_then_setup_once(inside):
    repo = Repository(inside, {".gitignore": ".env\nkey\n", "app/.worktreeinclude": ".env\ndraft\n"}, project="app")
    write(repo.top, {"app/.env": "A=1\n", "app/key": "k", "app/draft": "d"})
    repo.settings.setup = "cat .env >> made.py"
    folder = repo.start(files={"work.txt": "w"})
    assert repo.propose().receipt.files == ("app/work.txt",)
    repo.save()
    assert repo.worker() == folder == repo.paths.worktrees / "w1/app"
    assert sorted(os.listdir(folder)) == [".env", ".worktreeinclude", "made.py"]
    assert (folder / "made.py").read_text() == "A=1\n"


def test_a_setup_that_failed_says_why_and_is_run_again(repo):
    repo.settings.setup = "echo no network; exit 3"
    with pytest.raises(OrcuiError, match=r"status 3.*no network"):
        repo.worker()
    repo.settings.setup = "touch ready"
    assert (repo.worker() / "ready").exists()


def test_a_worktree_needs_a_repository_with_a_commit(inside):
    repo = Repository(inside, {})
    with pytest.raises(OrcuiError, match="no commit yet"):
        repo.worker()
    shutil.rmtree(repo.top / ".git")
    with pytest.raises(OrcuiError, match="not in a git repository"):
        repo.worker()


def test_a_deleted_worktree_comes_back_with_its_tasks_commits(repo):
    folder = repo.start()
    repo.commit({"c.txt": "c"}, folder)
    shutil.rmtree(folder)
    repo.open(folder)
    assert (folder / "c.txt").read_text() == "c"


def test_a_worktree_that_git_forgot_is_set_aside_with_its_edits(repo):
    repo.start(files={"c.txt": "c"})
    shutil.rmtree(repo.top / ".git/worktrees")
    assert git.describe(repo.worker()) == (None, [])
    assert [file.read_text() for file in repo.paths.state.glob("orphans/*/c.txt")] == ["c"]


def test_a_left_task_leaks_nothing_and_resumes_with_only_its_own_diff(repo):
    folder = repo.start(files={"a.txt": "half", "new/n.txt": "n", ".gitignore": "gen\n", "gen": "built"})
    tip = repo.save()
    assert repo.files(tip)["new/n.txt"] == "n"
    base = repo.work["t1"].base
    repo.commit({"c.txt": "c"})
    repo.start(task="t2", files={"b.txt": "2"})
    assert repo.propose("t2").receipt.files == ("b.txt",) and not (folder / "gen").exists()
    assert (repo.start("w2") / "gen").read_text() == "built"
    receipt = repo.propose().receipt
    assert (receipt.base, receipt.files) == (base, (".gitignore", "a.txt", "new/n.txt"))


def test_a_task_that_was_never_saved_follows_its_new_worker(repo):
    one = repo.start(files={"a.txt": "half"})
    assert (repo.start("w2") / "a.txt").read_text() == "half"
    repo.start(task="t2", files={"b.txt": "next"})
    repo.perform(SaveTask(Work("t1", str(one), TEAM, "orcui-task/t1"), ""))
    assert git.describe(one) == ("orcui-task/t2", ["b.txt"])


def test_edits_and_commits_between_tasks_are_saved_and_not_leaked(repo):
    folder = repo.worker()
    repo.commit({"idle.txt": "i"}, folder)
    write(folder, {"stray.txt": "s"})
    repo.open(folder)
    assert sorted(os.listdir(folder)) == [".git", "a.txt", "b.txt"]
    assert saved(repo) == [{"a.txt": "a", "b.txt": "b", "idle.txt": "i", "stray.txt": "s"}]


def test_a_branch_that_was_not_made_for_this_task_is_never_resumed_or_moved(repo):
    repo.git("switch", "-qc", "orcui-task/t1")
    foreign = repo.commit({"old.txt": "cancelled"})
    repo.git("switch", "-q", "main")
    folder = repo.start(files={"new.txt": "n"})
    assert repo.work.pop("t1").branch == "orcui-task/t1-2" and not (folder / "old.txt").exists()
    repo.repeated = True
    assert repo.open(folder).branch == "orcui-task/t1-2"
    # As when the store is lost, and its ids are given out again.
    repo.work, repo.repeated = {}, False
    assert repo.open(folder).branch == "orcui-task/t1-3" and not (folder / "new.txt").exists()
    assert repo.git("rev-parse", "orcui-task/t1") == foreign and "new.txt" in repo.files("orcui-task/t1-2")


def test_a_tasks_branch_is_not_taken_from_under_the_user(repo):
    folder = repo.start(files={"c.txt": "c"})
    repo.save()
    repo.git("switch", "-q", "orcui-task/t1")
    with pytest.raises(OrcuiError, match="is checked out in"):
        repo.open(folder)
    repo.git("switch", "-q", "main")
    assert (repo.start() / "c.txt").exists()


def test_no_identity_signing_hook_or_dead_lock_gets_in_the_way(repo):
    repo.start(files={"a.txt": "1"})
    repo.commit({"c.txt": "c"})
    config = "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[merge]\nff = only\n[user]\nuseConfigOnly = true\n"
    (repo.sandbox.home / ".gitconfig").write_text(config)
    for hook in ("pre-commit", "pre-merge-commit", "commit-msg", "post-checkout", "reference-transaction"):
        write(repo.top, {f".git/hooks/{hook}": "#!/bin/sh\nexit 1\n"})
    folder = repo.start("w2")
    write(git_dir(folder), {"index.lock": ""})
    os.utime(git_dir(folder) / "index.lock", (0, 0))
    repo.update()
    assert repo.files(repo.propose().receipt.commit) == {"a.txt": "1", "b.txt": "b", "c.txt": "c"}


def test_an_ended_workers_folder_goes_and_its_work_stays(repo):
    busy, idle = repo.start(files={"c.txt": "c"}), repo.worker("w2")
    dropped = [drop_worktree(DropWorktree(str(folder)), repo.ctx) for folder in (busy, idle, idle, repo.top)]
    assert dropped == ["orcui-task/t1", "", "", ""]
    assert repo.files("orcui-task/t1")["c.txt"] == "c"
    assert not busy.exists() and len(repo.git("worktree", "list").splitlines()) == 1


def test_a_folder_with_a_repository_inside_is_kept(repo):
    folder = repo.worker()
    repo.git("init", "-q", "nested", cwd=folder)
    assert drop_worktree(DropWorktree(str(folder)), repo.ctx) == str(folder)
    assert (folder / "nested").exists()


@pytest.mark.slow
def test_workers_at_once_each_get_their_own_candidate(repo):
    def work(n):
        repo.start(f"w{n}", f"t{n}", {f"{n}.txt": "x"})
        return repo.propose(f"t{n}").receipt.files

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(work, range(5))) == [(f"{n}.txt",) for n in range(5)]


def test_a_new_worktree_has_no_space_in_its_path_and_an_old_one_stays(inside):
    repo = Repository(inside)
    repo.paths = dataclasses.replace(repo.paths, state=inside.root / "Application Support" / "shop-1")
    old = repo.paths.state / "worktrees" / "old"
    repo.git("worktree", "add", "-q", "--detach", old)
    (git_dir(old) / "orcui-ready").touch()
    assert repo.start("old", "t1", {"1": "1"}) == old and " " not in str(repo.start("new", "t2", {"2": "2"}))
    repo.finish("t1")
    repo.finish("t2")
    assert {"1", "2"} <= repo.files(TEAM).keys()
