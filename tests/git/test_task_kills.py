"""Each effect is killed before each of its git commands, and repeated.

A kill is a copy of the disk at that moment, so no `finally` tidies up. Kills that leave the same disk are tried once.
"""

import shutil

import pytest

from orcui.git import repo as git
from orcui.model.effect import DropWorktree
from tests.support.repository import Repository, write

pytestmark = pytest.mark.slow
CONFLICTS = ("a.txt", "logo.png")


@pytest.fixture
def repo(inside):
    return Repository(inside, {".gitignore": "lib/\n", "a.txt": "a\n", "b.txt": "b\n", "logo.png": "\0"})


@pytest.fixture
def kills(repo, monkeypatch, tmp_path):
    """Yields the effect's result once for each kill, with the disk as its repeat left it."""
    root, real = repo.sandbox.root, git.run

    def each(effect):
        disks, work = {}, dict(repo.work)

        def copy(*args, **options):
            files = (file for file in root.rglob("*") if "objects" not in str(file) and file.is_file())
            disk = frozenset((file, file.read_bytes()) for file in files)
            if disk not in disks:
                disks[disk] = shutil.copytree(root, tmp_path / str(len(disks)), symlinks=True)
            return real(*args, **options)

        with monkeypatch.context() as patch:
            patch.setattr(git, "run", copy)
            effect()
        assert len(disks) > 1
        for disk in disks.values():
            shutil.rmtree(root)
            shutil.copytree(disk, root, symlinks=True)
            monkeypatch.chdir(root)
            repo.work, repo.repeated = dict(work), True
            result = effect()
            repo.repeated = False
            assert ".env" not in repo.git("log", "--all", "--format=", "--name-only")
            assert repo.git("branch", "--list", "orcui-saved/*") == ""
            yield result

    return each


def begun(repo):
    folder = repo.start(files={"logo.png": "\0mine"})
    repo.commit({".env": "A=1"}, folder, "Mine")
    write(folder, {"a.txt": "mine\n", "new.txt": "n", "lib/util.py": "u"})
    return folder


def assert_whole(repo, folder):
    assert (folder / ".env").read_text() == "A=1" and (folder / "lib/util.py").read_text() == "u"
    assert git.describe(folder) == ("orcui-task/t1", [".env"])
    assert repo.files("orcui-task/t1")["new.txt"] == "n"


def test_opening_a_new_task_in_a_new_worktree(repo, kills):
    folder = repo.paths.worktrees / "w1"
    for work in kills(lambda: repo.open(folder)):
        assert (work.branch, work.base) == ("orcui-task/t1", repo.git("rev-parse", "main"))
        assert git.describe(folder) == (work.branch, [])


def test_resuming_a_task(repo, kills):
    folder = begun(repo)
    repo.save()
    for _ in kills(lambda: repo.open(folder)):
        assert_whole(repo, folder)


def test_saving_a_task(repo, kills):
    folder = begun(repo)
    for tip in kills(repo.save):
        assert repo.files(tip)["a.txt"] == "mine" and git.describe(folder) == (None, [])
        assert not (folder / "lib").exists()
        assert sorted(file.name for file in repo.paths.state.glob("tasks/t1/files/*")) == [".env", "lib"]


@pytest.mark.long
def test_proposing_a_task(repo, kills):
    folder = begun(repo)
    repo.settings.git.hooks = True
    write(repo.top, {".git/hooks/pre-commit": "#!/bin/sh\necho tidy > a.txt\n"})
    for found in kills(lambda: repo.propose(accepted=True)):
        assert found.receipt.files == ("a.txt", "logo.png", "new.txt")
        assert repo.files(found.receipt.commit)["a.txt"] == "tidy"
        assert repo.git("log", "--format=%s", found.receipt.commit) == "Mine\nWork"
        assert_whole(repo, folder)


@pytest.mark.long
def test_updating_a_task(repo, kills):
    folder = begun(repo)
    tip = repo.commit({"a.txt": "theirs\n", "b.txt": "theirs\n", "logo.png": "\0theirs"})
    for conflicts in kills(repo.update):
        assert conflicts == CONFLICTS and repo.work["t1"].base == tip
        assert (folder / "a.txt").read_text().count("<<<<<<<") == 1 and git.unmerged(folder) == ["logo.png"]
        assert (folder / "b.txt").read_text() == "theirs\n" and (folder / ".env").exists()


def test_dropping_a_worktree(repo, kills):
    folder = begun(repo)
    for _ in kills(lambda: repo.perform(DropWorktree(str(folder)))):
        assert not folder.exists() and repo.files("orcui-task/t1")["new.txt"] == "n"
        assert (repo.paths.state / "tasks/t1/files/lib/util.py").read_text() == "u"
