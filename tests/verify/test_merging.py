import pytest

from orcui.model.errors import RefusedError
from orcui.verify import task_set
from tests.support.landed import CHECK, LandedRepository
from tests.support.repository import TEAM, write

pytestmark = pytest.mark.slow


@pytest.fixture
def repo(inside):
    repo = LandedRepository(inside)
    repo.done("t1", {"1": "1"})
    repo.done("t2", {"2": "2", "a.txt": "two"})
    return repo


def everything(repo):
    files = {path.name: path.read_text() for path in repo.top.iterdir() if path.is_file()}
    refs = repo.git("for-each-ref", "refs/heads/main", "refs/heads/orcui", "refs/stash")
    return files, refs, repo.git("status", "--porcelain"), repo.git("stash", "list")


def test_only_the_kept_come_and_the_rest_stays_and_no_edit_or_stash_is_touched(repo):
    repo.done("t3", {"3": "3"})
    assert "No task that waits" in repo.merge(kept=True)
    repo.note("t1", "t3", kept=True)
    write(repo.top, {"b.txt": "stashed"})
    repo.git("stash")
    write(repo.top, {"a.txt": "mine", "b.txt": "staged"})
    repo.git("add", "b.txt")
    before = everything(repo)
    assert repo.merge(kept=True).splitlines() == [
        "Merged t1, t3 into main: 2 files changed.",
        f"On the kept tasks alone, `{CHECK}` passes.",
        "Not kept, and still on orcui/main: t2.",
    ]
    assert repo.titles("main") == ["Work", "Do t1", "Do t3"] and repo.titles() == ["Do t2"]
    assert everything(repo)[2:] == before[2:] and (repo.top / "a.txt").read_text() == "mine"
    assert repo.reject("t3").commits == {} and list(repo.reject("t2").commits) == ["t2"]


def test_a_kept_set_that_fails_changes_nothing(repo):
    repo.done("t3", {"needs-2": ""})
    repo.note("t1", "t3", kept=True)
    before = everything(repo)
    with pytest.raises(
        RefusedError, match=r"Nothing was changed\. On the kept tasks alone, .* fails\. They may need t2"
    ):
        repo.merge(kept=True)
    assert everything(repo) == before


def test_accepted_work_may_fail_as_it_did(repo):
    repo.done("t3", {"needs-nothing": ""}, accepted=True)
    repo.note("t3", kept=True)
    assert "fails" in repo.merge(kept=True) and repo.titles("main") == ["Work", "Do t3"]


@pytest.mark.parametrize(("files", "needs"), [({"3": "3"}, ["t2"]), ({"a.txt": "three"}, [])])
def test_a_kept_task_that_needs_one_that_is_not_says_so(repo, files, needs):
    repo.done("t3", files, needs)
    repo.note("t3", kept=True)
    with pytest.raises(RefusedError, match=r"t3 needs t2, which you have not kept\. Run `orcui task keep t2`"):
        repo.merge(kept=True)
    repo.note("t2", kept=True)
    assert repo.merge(kept=True).startswith("Merged t2, t3") and repo.merge().startswith("Merged orcui/main")


def test_a_conflict_in_a_task_that_is_not_kept_does_not_stop_the_kept(repo):
    repo.done("t3", {"3": "3"})
    repo.commit({"a.txt": "mine"})
    repo.note("t3", kept=True)
    repo.merge(kept=True)
    assert repo.titles("main") == ["Work", "Work", "Do t3"] and "t2 conflicts" in repo.dispatch()[1].text
    repo.reject("t2")
    assert repo.titles() == ["Do t1"]


def test_a_commit_of_the_users_during_the_check_has_the_set_checked_again(repo, monkeypatch):
    check, late = task_set.check_commit, [{"needs-2": ""}]
    repo.note("t1", kept=True)

    def meanwhile(*given):
        while late:
            repo.commit(late.pop())
        return check(*given)

    monkeypatch.setattr(task_set, "check_commit", meanwhile)
    with pytest.raises(RefusedError, match="fails"):
        repo.merge(kept=True)


def test_a_dry_run_says_what_would_come_or_why_not_and_moves_nothing(repo):
    repo.commit({"c.txt": "c"})
    repo.note("t2", kept=True)
    before = everything(repo)
    assert repo.merge(dry_run=True).splitlines()[:3] == [
        "Would merge 2 commits into main, changing 3 files:",
        "  t1 (passed) Do t1",
        "  t2 (passed, kept) Do t2",
    ]
    assert f"Not kept, and left on {TEAM}: t1." in repo.merge(dry_run=True, kept=True) and everything(repo) == before
    write(repo.top, {"a.txt": "mine"})
    with pytest.raises(RefusedError, match="uncommitted"):
        repo.merge(dry_run=True)
