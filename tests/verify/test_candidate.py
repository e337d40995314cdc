import shutil

import pytest

from orcui.git import task_diff
from orcui.model.effect import DropWorktree
from tests.support.repository import TEAM, Repository, huge, write

TOKEN = "ghp_" + "R8d2KqLm4Xv7Tn0Bc5Hs9Wy3Fj6Za1Ue8Pg2"


@pytest.fixture
def repo(inside):
    return Repository(inside, {"a.txt": "a\n", "b.txt": "b\n", ".gitignore": "lib/\nbuild/\n"})


def message(repo, task="t1"):
    return repo.git("log", "-1", "--format=%B", repo.propose(task).receipt.commit)


def test_the_candidate_is_one_commit_on_the_base_and_the_branch_keeps_its_history(repo):
    folder = repo.start()
    first = repo.commit({"c.txt": "c"}, folder)
    repo.git("switch", "-qc", "mine", cwd=folder)
    mine = repo.commit({"d.txt": "d", "__pycache__/c.pyc": "x"}, folder, "Add d\n\nBecause.")
    write(folder, {"é.txt": "e", "b.txt": None, "coverage.xml": "<x/>"})
    receipt = repo.propose().receipt
    assert receipt.files == ("b.txt", "c.txt", "d.txt", "é.txt")
    assert repo.git("rev-parse", f"{receipt.commit}^@") == receipt.base == repo.git("rev-parse", "main")
    assert message(repo) == "Add d\n\nBecause.\n\nOrcui-Task: t1"
    assert repo.git("rev-parse", "mine") == mine and first in repo.git("rev-list", "orcui-task/t1")
    assert repo.propose().receipt == receipt


@pytest.mark.slow
def test_with_no_commit_of_the_workers_the_message_is_the_title_and_never_a_saves_or_the_users(repo):
    folder = repo.start()
    assert repo.propose().receipt.result == "unchanged"
    repo.commit({"c.txt": "c"})
    repo.git("merge", "-q", "main", cwd=folder)
    write(folder, {"a.txt": "2"})
    repo.save()
    repo.start("w2")
    assert message(repo) == "Do t1\n\nOrcui-Task: t1"


@pytest.mark.slow
def test_a_worker_that_merges_the_teams_branch_itself_lands_only_its_own_change(repo):
    folder = repo.start()
    repo.commit({"c.txt": "c"}, folder, "Add c")
    repo.start("w2", "t2", {"a.txt": "2"})
    repo.finish("t2")
    repo.git("merge", "-q", "--no-edit", TEAM, cwd=folder)
    repo.finish()
    assert repo.git("log", "--format=%s", "--name-only", f"main..{TEAM}") == "Add c\n\nc.txt\nDo t2\n\na.txt"
    assert repo.git("status", "--porcelain", cwd=folder) == repo.git("branch", "--list", "orcui-saved/*") == ""


@pytest.mark.slow
def test_a_candidate_and_its_base_outlive_every_branch(repo):
    repo.commit({"c.txt": "c"})
    folder = repo.start(files={"a.txt": "2\n"})
    tip = repo.propose().receipt.commit
    repo.perform(DropWorktree(str(folder)))
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("branch", "-D", TEAM, "orcui-task/t1")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert "-a\n+2" in task_diff.patch(repo.paths, repo.work["t1"], tip, live=False)


@pytest.mark.slow
def test_a_worker_that_leaves_the_base_behind_does_not_undo_it(repo):
    repo.commit({"c.txt": "c"})
    folder = repo.start()
    repo.git("switch", "-qc", "older", "HEAD^", cwd=folder)
    write(folder, {"a.txt": "2"})
    assert repo.propose().receipt.files == ("a.txt",) and (folder / "c.txt").exists()


@pytest.mark.slow
def test_a_worker_that_amends_the_base_is_measured_from_the_base(repo):
    repo.commit({"a.txt": "1\n"})
    folder = repo.start(files={"a.txt": "2\n"})
    repo.git("commit", "-qa", "--amend", "-m", "Two", cwd=folder)
    found = repo.propose()
    assert (found.conflicts, found.receipt.files) == ((), ("a.txt",)) and message(repo).startswith("Two")


@pytest.mark.slow
def test_a_worker_that_only_looks_at_another_commit_keeps_its_work(repo):
    folder = repo.start()
    repo.commit({"c.txt": "c"}, folder)
    repo.git("switch", "-q", "--detach", "main", cwd=folder)
    assert repo.propose().receipt.files == ("c.txt",)


@pytest.mark.slow
def test_a_task_that_was_put_away_is_proposed_from_its_branch_or_in_a_new_worktree(repo):
    folder = repo.start(files={"c.txt": "c"})
    commit = repo.propose().receipt.commit
    shutil.rmtree(folder)
    assert repo.propose().receipt.commit == commit and (folder / "c.txt").exists()
    repo.start(task="t2", files={"d.txt": "d"})
    assert repo.propose(accepted=True).receipt.commit == commit
    assert "c.txt" in task_diff.patch(repo.paths, repo.work["t1"], None, live=True)
    assert repo.propose("t2").receipt.files == ("d.txt",)


def test_refused_files_are_not_stored_and_come_back_with_the_task(repo):
    folder = repo.start(files={".env": "A=1\n", "a.txt": f"token = {TOKEN}\n", "c.txt": "c"})
    huge(folder / "dump.bin")
    receipt = repo.propose().receipt
    assert {each.path for each in receipt.refusals} == {".env", "a.txt", "dump.bin"} and not receipt.lands
    assert repo.propose(accepted=True).receipt.files == ("c.txt",)
    write(folder, {"dump.bin": None})
    repo.save()
    stored = repo.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)").split()
    assert max(map(int, stored[1::2])) < 1000
    assert not (folder / ".env").exists() and (folder / "a.txt").read_text() == "a\n"
    other = repo.start("w2")
    assert (other / ".env").read_text() == "A=1\n" and TOKEN in (other / "a.txt").read_text()
    assert not set(repo.git("hash-object", ".env", "a.txt", cwd=other).split()) & set(stored)


@pytest.mark.slow
@pytest.mark.parametrize("removed", [False, True], ids=["still there", "removed by a later commit"])
def test_a_refused_file_that_the_worker_committed_is_on_no_branch(repo, removed):
    folder = repo.start()
    repo.commit({".env": "A=1\n"}, folder)
    repo.commit({"c.txt": "c", **({".env": None} if removed else {})}, folder, "Add c")
    repo.save()
    assert ".env" not in repo.git("log", "--all", "--format=", "--name-only")
    assert (repo.start("w2") / ".env").exists() != removed
    assert message(repo).startswith("Add c") and bool(repo.propose().receipt.refusals) != removed


@pytest.mark.slow
def test_a_refused_file_from_between_tasks_is_set_aside_and_on_no_branch(repo):
    folder = repo.worker()
    repo.commit({".env": "A=1\n", "idle.txt": "i"}, folder)
    repo.open(folder)
    logged = repo.git("log", "--all", "--format=", "--name-only")
    assert "idle.txt" in logged and ".env" not in logged
    assert [file.read_text() for file in repo.paths.state.glob("orphans/*/.env")] == ["A=1\n"]


@pytest.mark.parametrize(
    "how", ["saved", *(pytest.param(how, marks=pytest.mark.slow) for how in ("landed", "dropped"))]
)
def test_an_ignored_file_is_named_with_its_rule_and_never_deleted_unsaved(repo, how):
    repo.settings.setup = "mkdir build && touch build/app.js"
    files = {"shop/lib/util.py": "u", "c.txt": "c", "build/app.js": "again", "lib/node_modules/x/i.js": "x"}
    folder = repo.start(files=files)
    assert repo.propose().ignored == ("shop/lib/util.py (ignored by .gitignore:1: lib/)",)
    if how == "dropped":
        repo.perform(DropWorktree(str(folder)))
    else:
        repo.save() if how == "saved" else repo.finish()
        assert (folder / "build/app.js").exists() and (folder / "lib/node_modules/x/i.js").exists()
    assert not (folder / "shop").exists()
    assert (repo.start("w2") / "shop/lib/util.py").read_text() == "u"


def test_what_setup_made_lands_only_when_a_task_writes_it_and_so_does_a_fixture(repo):
    repo.settings.setup = "echo 1 > package-lock.json; mkdir node_modules; touch node_modules/x.js"
    folder = repo.start()
    assert repo.propose().receipt.files == ()
    write(folder, {"package-lock.json": "2", "tests/fixtures/node_modules/a/index.js": "a", "node_modules/y.js": "y"})
    assert repo.propose().receipt.files == ("package-lock.json", "tests/fixtures/node_modules/a/index.js")


@pytest.fixture
def with_submodule(repo):
    origin = repo.sandbox.root / "dep"
    repo.git("init", "-q", origin)
    repo.commit({"dep.py": "1"}, origin)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, "vendor/dep")
    repo.commit({})
    shutil.rmtree(origin)
    return repo


@pytest.mark.slow
@pytest.mark.parametrize("committed", [False, True])
def test_a_submodule_is_checked_out_and_an_edit_inside_it_cannot_land_but_is_kept(with_submodule, committed):
    repo = with_submodule
    config = (repo.top / ".git/config").read_text()
    folder = repo.start(files={"c.txt": "c"})
    assert (folder / "vendor/dep/dep.py").read_text() == "1" and not repo.propose().unlandable
    write(folder, {"vendor/dep/dep.py": "2", "vendor/dep/new.py": "n"})
    if committed:
        repo.commit({}, folder / "vendor/dep")
    assert "vendor/dep" in repo.propose().unlandable
    assert repo.propose(accepted=True).receipt.files == ("c.txt",)
    repo.save()
    assert (folder / "vendor/dep/dep.py").read_text() == "1" and not (folder / "vendor/dep/new.py").exists()
    assert repo.perform(DropWorktree(str(folder))) == "" and not folder.exists()
    assert (repo.start("w2") / "vendor/dep/dep.py").read_text() == "2" and repo.propose().unlandable
    assert (repo.top / ".git/config").read_text() == config


@pytest.mark.slow
def test_in_place_an_edit_inside_a_submodule_is_a_change(with_submodule):
    repo = with_submodule
    repo.open(repo.top)
    write(repo.top, {"vendor/dep/dep.py": "2"})
    assert repo.propose().receipt.files == ("vendor/dep",)


@pytest.mark.slow
def test_a_repository_that_the_worker_made_inside_cannot_land_but_is_kept(repo):
    folder = repo.start()
    repo.git("init", "-q", "nested", cwd=folder)
    repo.commit({"n.txt": "n"}, folder / "nested")
    assert "nested" in repo.propose().unlandable
    repo.save()
    assert not (folder / "nested").exists()
    assert repo.git("log", "--format=%s", cwd=repo.start("w2") / "nested") == "Work"
