import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from orcui.engine.effects.drop_worktree import drop_worktree
from orcui.git import repo as git
from orcui.host.paths import git_dir
from orcui.model.effect import DropWorktree
from orcui.model.errors import OrcuiError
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
    repo.finish(folder)
    assert repo.worker() == folder == repo.paths.worktrees / "w1/app"
    assert sorted(os.listdir(folder)) == [".env", ".worktreeinclude", "made.py", "work.txt"]
    assert (folder / "made.py").read_text() == "A=1\n"
    assert "app/made.py" not in repo.files(TEAM)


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
    repo.prepare(folder)
    assert (folder / "c.txt").read_text() == "c"


def test_a_worktree_that_git_forgot_is_set_aside_with_its_edits(repo):
    repo.start(files={"c.txt": "c"})
    shutil.rmtree(repo.top / ".git/worktrees")
    assert git.describe(repo.worker()) == (None, [])
    assert [file.read_text() for file in repo.paths.state.glob("orphans/*/c.txt")] == ["c"]


def test_finished_work_lands_on_the_teams_branch_and_not_the_users(repo):
    head = repo.git("rev-parse", "main")
    folder = repo.start(files={"é.txt": "new", "b.txt": None})
    repo.finish(folder)
    assert repo.files(TEAM) == {"a.txt": "a", "é.txt": "new"}
    assert repo.git("log", "-1", "--format=%s %an", TEAM) == "Do t1 Test"
    assert git.describe(folder) == (None, [])
    assert repo.git("rev-parse", "main") == head and git.describe(repo.top) == ("main", [])


def test_work_does_not_land_until_it_has_what_landed_meanwhile(repo):
    one, two = repo.start(files={"a.txt": "1"}), repo.start("w2", "t2", {"b.txt": "2"})
    early = repo.integrate(two, "t2")
    repo.finish(one)
    assert not repo.land(two, early.commit, "t2")
    merged = repo.integrate(two, "t2")
    assert repo.verify(two, None, merged.base, "t2").changed == ("b.txt",)
    assert repo.land(two, merged.commit, "t2")
    assert repo.files(TEAM) == {"a.txt": "1", "b.txt": "2"}


def conflicted(repo):
    one, two = repo.start(files={"a.txt": "1\n", "c.txt": "c"}), repo.start("w2", "t2", {"a.txt": "2\n"})
    repo.finish(one)
    merged = repo.integrate(two, "t2")
    assert merged.conflicts == ("a.txt",)
    return one, two, merged.base


def test_a_conflict_stands_until_its_markers_are_gone_even_if_they_are_committed(repo):
    _, two, _ = conflicted(repo)
    assert repo.integrate(two, "t2").conflicts == ("a.txt",)
    repo.commit({}, two)
    assert repo.integrate(two, "t2").conflicts == ("a.txt",)
    write(two, {"a.txt": "both"})
    repo.finish(two, "t2")
    assert repo.files(TEAM) == {"a.txt": "both", "b.txt": "b", "c.txt": "c"}


def test_a_worker_that_aborts_the_merge_is_not_blamed_for_the_teams_work(repo):
    _, two, base = conflicted(repo)
    repo.git("merge", "--abort", cwd=two)
    assert repo.verify(two, None, base, "t2").changed == ("a.txt",)


def test_a_task_left_in_a_conflict_resumes_elsewhere_with_the_conflict(repo):
    one, two, _ = conflicted(repo)
    repo.shelve(two, "t2")
    assert git.describe(two) == (None, [])
    base = repo.prepare(one, "t2")
    assert repo.verify(one, None, base, "t2").changed == ("a.txt",)
    assert repo.integrate(one, "t2").conflicts == ("a.txt",)


def test_a_left_task_leaks_nothing_and_resumes_with_only_its_own_diff(repo):
    folder = repo.start(files={"a.txt": "half", "new/n.txt": "n", ".gitignore": "gen\n", "gen": "built"})
    tip = repo.shelve(folder)
    assert repo.files(tip)["new/n.txt"] == "n"
    repo.finish(repo.start(task="t2", files={"b.txt": "2"}), "t2")
    assert repo.files(TEAM) == {"a.txt": "a", "b.txt": "2"}
    other = repo.worker("w2")
    assert repo.verify(other, None, repo.prepare(other)).changed == (".gitignore", "a.txt", "new/n.txt")


def test_a_task_that_was_never_shelved_follows_its_new_worker(repo):
    one = repo.start(files={"a.txt": "half"})
    assert (repo.start("w2") / "a.txt").read_text() == "half"
    repo.start(task="t2", files={"b.txt": "next"})
    repo.shelve(one)
    assert git.describe(one) == ("orcui-task/t2", ["b.txt"])


def test_edits_and_commits_between_tasks_are_saved_and_not_leaked(repo):
    folder = repo.worker()
    repo.commit({"idle.txt": "i"}, folder)
    write(folder, {"stray.txt": "s"})
    repo.prepare(folder)
    assert sorted(os.listdir(folder)) == [".git", "a.txt", "b.txt"]
    assert saved(repo) == [{"a.txt": "a", "b.txt": "b", "idle.txt": "i", "stray.txt": "s"}]


def test_a_worker_may_commit_on_a_branch_of_its_own(repo):
    folder = repo.start()
    repo.git("switch", "-c", "mine", cwd=folder)
    mine = repo.commit({"c.txt": "c", "__pycache__/c.pyc": "x"}, folder)
    write(folder, {"d.txt": "d"})
    repo.finish(folder)
    assert list(repo.files(TEAM)) == ["a.txt", "b.txt", "c.txt", "d.txt"]
    assert repo.git("rev-parse", "mine") == mine


def test_no_identity_signing_hook_or_dead_lock_gets_in_the_way(repo):
    repo.finish(repo.start(files={"a.txt": "1"}))
    repo.commit({"c.txt": "c"})
    config = "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[merge]\nff = only\n[user]\nuseConfigOnly = true\n"
    (repo.sandbox.home / ".gitconfig").write_text(config)
    for hook in ("pre-commit", "pre-merge-commit", "commit-msg", "post-checkout", "reference-transaction"):
        write(repo.top, {f".git/hooks/{hook}": "#!/bin/sh\nexit 1\n"})
        (repo.top / ".git/hooks" / hook).chmod(0o755)
    folder = repo.start(task="t2", files={"b.txt": "2"})
    write(git_dir(folder), {"index.lock": ""})
    os.utime(git_dir(folder) / "index.lock", (0, 0))
    repo.finish(folder, "t2")
    repo.merge()
    assert repo.files("main") == {"a.txt": "1", "b.txt": "2", "c.txt": "c"}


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
def test_workers_at_once_all_land(repo):
    def work(n):
        folder = repo.start(f"w{n}", f"t{n}", {f"{n}.txt": "x"})
        while not repo.land(folder, repo.integrate(folder, f"t{n}").commit, f"t{n}"):
            pass

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, range(5)))
    assert len(repo.files(TEAM)) == 7


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_each_effect_survives_being_killed_before_each_of_its_git_commands(repo, monkeypatch):
    real, left = git.run, [float("inf")]

    def mortal(*args, **options):
        left[0] -= 1
        if left[0] < 0:
            raise Killed
        return real(*args, **options)

    def survive(effect, *args):
        left[0], repo.repeated = budget, False
        try:
            return effect(*args)
        except Killed:
            kills.append(budget)
            left[0], repo.repeated = float("inf"), True
            return effect(*args)
        finally:
            left[0], repo.repeated = float("inf"), False

    monkeypatch.setattr(git, "run", mortal)
    budget, kills = -1, [-1]
    while kills[-1] == budget:
        budget += 1
        task = f"t{budget}"
        one, two = survive(repo.worker, f"w{budget}"), repo.worker("other")
        survive(repo.prepare, one, task)
        write(one, {"a.txt": task, f"{task}.txt": "new"})
        survive(repo.shelve, one, task)
        assert git.describe(one) == (None, [])
        survive(repo.prepare, two, task)
        repo.commit({"b.txt": task})
        assert survive(repo.land, two, survive(repo.integrate, two, task).commit, task)
        repo.commit({"c.txt": task})
        survive(repo.merge)
        assert survive(drop_worktree, DropWorktree(str(one)), repo.ctx) == ""
        assert {(repo.top / name).read_text() for name in ("a.txt", "b.txt", "c.txt")} == {task}
        assert (repo.top / f"{task}.txt").exists() and git.describe(repo.top) == ("main", [])
    assert budget > 20 and saved(repo) == []
