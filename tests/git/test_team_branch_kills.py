"""Each effect is killed before each of its git commands in turn, and is then repeated.

Of a run of commands that all find the same files, as most only read, the first stands for the rest.
"""

import os
import shutil
import signal
from itertools import count

import pytest

from orcui.engine.effects.find_task import find_task
from orcui.git import repo as git
from orcui.git import task_branch
from orcui.model.work import FindTask, Work
from tests.support.landed import LandedRepository
from tests.support.repository import TEAM

pytestmark = pytest.mark.slow


def kill_before(number, effect):
    if (child := os.fork()) == 0:
        run, calls = git.run, count()
        git.run = lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == number else run(*a, **k)
        try:
            effect()
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


def files_before_each_command(folders, effect):
    """Objects aside, which do nothing until a ref or a record names them."""
    seen, run = [], git.run

    def watched(*given, **options):
        paths = (path for folder in folders for path in folder.rglob("*") if "objects" not in path.parts)
        seen.append({path: path.read_bytes() for path in paths if path.is_file()})
        return run(*given, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(git, "run", watched)
        effect()
    return seen


def repeats(repo, effect, *others):
    """What the repeat returns after a whole run, and then after each kill, all from the same start."""
    folders = {folder: repo.sandbox.root / f"copy-{folder.name}" for folder in (repo.top, repo.paths.state, *others)}
    shutil.rmtree(repo.top / ".git/hooks")

    def start_again():
        for folder, copy in folders.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder, symlinks=True)
        repo.git("update-index", "--refresh")

    for folder, copy in folders.items():
        shutil.copytree(folder, copy, symlinks=True)
    start_again()
    seen = files_before_each_command(folders, effect)
    yield effect()
    for number, files in enumerate(seen):
        if number == 0 or files != seen[number - 1]:
            start_again()
            kill_before(number, effect)
            yield effect()


@pytest.fixture
def repo(inside):
    repo = LandedRepository(inside)
    repo.lands("t1", {"a.txt": "1"})
    return repo


def test_a_landing_with_a_rebuild_loses_and_doubles_nothing(repo):
    folder = repo.start(task="t2", files={"b.txt": "2"})
    arrival = repo.arrival("t2")
    stray = repo.on_top(TEAM, {"stray.txt": "x"}, "Stray")
    repo.git("branch", "-f", TEAM, stray)
    repo.commit({"c.txt": "c"})
    for landing in repeats(repo, lambda: repo.land(arrival)):
        assert landing.landed["t2"].commit == repo.git("rev-parse", TEAM) and stray in repo.saved()
        assert repo.titles(TEAM) == ["Work", "Work", "Do t1", "Do t2"] and task_branch.held(folder) is None


def test_a_merge_brings_each_task_once_and_for_good(repo):
    repo.commit({"c.txt": "c"})
    for _ in repeats(repo, repo.merge):
        assert repo.titles("main") == ["Work", "Work", "Do t1"] and repo.git("status", "--porcelain") == ""
        repo.git("reset", "--hard", "HEAD~1")
        assert repo.dispatch()[0] == repo.git("rev-parse", "main")


def test_a_merge_of_the_kept_brings_them_once_and_leaves_the_rest(repo):
    repo.done("t2", {"b.txt": "2"}, check=None)
    repo.note("t2", kept=True)
    for _ in repeats(repo, lambda: repo.merge(kept=True)):
        assert repo.titles("main") == ["Work", "Do t2"] and repo.titles() == ["Do t1"]


def test_a_rejection_names_all_that_left_whenever_it_was_cut_off(repo):
    repo.done("t2", {"a.txt": "2"}, check=None)
    repo.done("t3", {"b.txt": "3"}, check=None)
    for removal in repeats(repo, lambda: repo.reject("t1")):
        assert list(removal.commits) == ["t1", "t2"] and repo.titles() == ["Do t3"]


def test_a_search_gives_the_whole_change(repo):
    base = repo.dispatch()[0]
    repo.git("branch", "orcui-task/t2", repo.on_top(base, {"b.txt": "2"}, "Save"))
    effect = FindTask(Work("t2", "", TEAM, "orcui-task/t2", base), "Do t2")
    for sought in repeats(repo, lambda: find_task(effect, repo.ctx)):
        assert not sought.found and repo.git("show", "--format=%s", "--name-only", sought.commit) == "Do t2\n\nb.txt"
