import hashlib
import os
import shutil

import pytest

from orcui.host import ownership
from orcui.host.paths import claim, locate, projects_folder
from tests.support.repository import Repository


@pytest.fixture
def repo(inside):
    repo = Repository(inside)
    claim(repo.paths)
    return repo


def test_the_state_folder_has_the_name_that_release_1_gave_it(repo):
    name = "caf-1-" + hashlib.sha256(os.fsencode(repo.top)).hexdigest()[:10]
    assert locate(repo.top).state == projects_folder() / name and locate(repo.top).roster.parent.name == name


@pytest.mark.parametrize("by_release_1", [False, True])
def test_the_board_and_its_worktrees_follow_a_moved_repository(inside, by_release_1):
    repo = Repository(inside)
    folder = repo.worker()
    if not by_release_1:
        claim(repo.paths)
    moved = repo.top.rename(inside.home / "elsewhere")
    before = {path: path.stat().st_mtime_ns for path in inside.root.rglob("*")}
    paths = locate(moved)
    assert (paths.root, paths.state, paths.roster) == (moved, repo.paths.state, repo.paths.roster)
    assert before == {path: path.stat().st_mtime_ns for path in inside.root.rglob("*")}
    claim(paths)
    assert inside.git("status", "--porcelain", cwd=folder) == "" and locate(folder) == locate(moved) == paths


def test_a_copy_gets_a_board_of_its_own_and_leaves_the_originals_worktrees(repo):
    link = repo.worker() / ".git"
    before = link.read_text()
    copy = shutil.copytree(repo.top, repo.sandbox.root / "copy")
    moved = repo.top.rename(repo.sandbox.root / "moved")
    claim(locate(copy))
    assert locate(copy).state != repo.paths.state == locate(moved).state and link.read_text() == before


def test_on_another_disk_it_is_a_copy_for_as_long_as_the_original_is_there(repo):
    owner = ownership.owner_of(repo.paths.state)
    file = repo.paths.state / ownership.OWNER_FILE
    file.write_text(file.read_text().replace(f'"device": {owner.device}', '"device": -1'))
    copy = shutil.copytree(repo.top, repo.sandbox.root / "copy")
    assert locate(copy).state != repo.paths.state
    shutil.rmtree(repo.top)
    assert locate(copy).state == repo.paths.state


@pytest.mark.parametrize("used_since", [False, True])
def test_a_new_repository_in_the_old_place_does_not_take_the_board(repo, used_since):
    moved = repo.top.rename(repo.sandbox.root / "moved")
    if used_since:
        claim(locate(moved))
    new = Repository(repo.sandbox)
    claim(new.paths)
    assert new.paths.state == locate(new.top).state != repo.paths.state == locate(moved).state


def test_a_new_clone_in_the_same_place_keeps_the_board(repo):
    shutil.rmtree(repo.top)
    assert Repository(repo.sandbox).paths == repo.paths


@pytest.mark.slow
def test_tasks_are_still_listed_after_a_rename_and_not_in_a_copy(sandbox):
    sandbox.git("init", "-q")
    sandbox.orcui("task", "add", "Mend the cart")
    copy = shutil.copytree(sandbox.project, sandbox.root / "copy")
    moved = sandbox.project.rename(sandbox.root / "moved")
    assert "t2" in sandbox.orcui("task", "add", "Mend the till", cwd=moved).stdout
    assert "Mend the cart" in sandbox.orcui("task", "list", cwd=moved).stdout
    assert "Mend" not in sandbox.orcui("task", "list", cwd=copy).stdout
