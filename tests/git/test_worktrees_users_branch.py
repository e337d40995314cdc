import pytest

from orcui.git import repo as git
from orcui.model.errors import OrcuiError, RefusedError
from tests.support.repository import TEAM, Repository, write


@pytest.fixture
def repo(inside):
    """With one finished task that the user has yet to merge."""
    repo = Repository(inside)
    repo.finish(repo.start(files={"a.txt": "team\n", "new.txt": "team\n"}))
    return repo


def test_the_team_keeps_up_with_the_users_commits_and_not_their_edits(repo):
    repo.commit({"c.txt": "c"})
    write(repo.top, {"b.txt": "draft"})
    folder = repo.start(task="t2")
    assert (folder / "c.txt").exists() and (folder / "b.txt").read_text() == "b\n"
    repo.commit({})
    repo.finish(folder, "t2")
    assert repo.files(TEAM)["b.txt"] == "draft"


def test_a_conflict_with_the_user_blocks_no_task_and_merge_explains_it(repo):
    head = repo.commit({"a.txt": "user\n"})
    repo.finish(repo.start(task="t2", files={"b.txt": "2"}), "t2")
    with pytest.raises(RefusedError, match=r"(?s)conflicts.*a\.txt.*git merge orcui/main"):
        repo.merge()
    assert repo.git("rev-parse", "HEAD") == head and git.describe(repo.top) == ("main", [])


def test_a_visit_to_another_branch_brings_nothing_into_the_teams(repo):
    repo.git("switch", "-c", "experiment")
    repo.commit({"wild.txt": "w"})
    assert not (repo.start(task="t2") / "wild.txt").exists()


def test_a_team_with_nothing_unmerged_starts_from_the_users_new_branch(repo):
    repo.merge()
    repo.git("switch", "-c", "feature")
    repo.commit({"feature.txt": "f"})
    assert (repo.start(task="t2") / "feature.txt").exists()


def test_merge_keeps_staged_and_unstaged_changes_to_other_files(repo):
    repo.commit({"c.txt": "c"})
    write(repo.top, {"b.txt": "staged", "c.txt": "unstaged", "d.txt": "untracked"})
    repo.git("add", "b.txt")
    before = repo.git("status", "--porcelain")
    assert repo.merge() == "Merged orcui/main into main: 2 files changed."
    assert repo.git("status", "--porcelain") == before and (repo.top / "a.txt").read_text() == "team\n"
    assert "already has" in repo.merge()


def test_merge_refuses_to_touch_uncommitted_changes(repo):
    write(repo.top, {"a.txt": None, "new.txt": "mine"})
    with pytest.raises(RefusedError, match=r"a\.txt, new\.txt, where you have uncommitted"):
        repo.merge()
    write(repo.top, {"a.txt": "a\n", ".git/info/exclude": "new.txt\n"})
    with pytest.raises(OrcuiError, match=r"new\.txt"):
        repo.merge()
    assert (repo.top / "new.txt").read_text() == "mine"


def test_nothing_moves_under_a_user_who_has_the_teams_branch_checked_out(repo):
    repo.git("switch", TEAM)
    folder = repo.start(task="t2", files={"b.txt": "2"})
    with pytest.raises(OrcuiError, match="is checked out in"):
        repo.finish(folder, "t2")
    with pytest.raises(RefusedError, match="not on a branch of yours"):
        repo.merge()
    assert git.describe(repo.top) == (TEAM, [])
