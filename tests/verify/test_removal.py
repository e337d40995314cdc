import pytest
from msgspec.structs import replace

from orcui.git import ledger
from orcui.model.errors import OrcuiError
from orcui.model.work import OpenTask, Propose, Removal, TaskCheck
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


def test_the_task_leaves_and_the_rest_is_checked_and_a_repeat_gives_the_same(repo):
    repo.done("t3", {"3": "3"})
    before = repo.git("rev-parse", TEAM)
    removal = repo.reject("t2", along=())
    assert list(removal.commits) == ["t2"] and removal.rest == f"On the 2 tasks left, `{CHECK}` passes."
    assert repo.titles() == ["Do t1", "Do t3"] and repo.files(TEAM) == {"1": "1", "3": "3", "a.txt": "a", "b.txt": "b"}
    assert before in repo.saved() and repo.reject("t2").commits == removal.commits
    assert repo.merge() == "Merged orcui/main into main: 2 files changed."


@pytest.mark.parametrize(
    ("files", "needs"),
    [({"3": "3"}, ["t2"]), ({"a.txt": "three"}, []), ({"needs-2": ""}, [])],
    ids=["waited for it", "edits its lines", "fails without it"],
)
def test_a_task_that_needs_it_goes_too_but_only_once_that_is_agreed(repo, files, needs):
    repo.done("t3", files, needs)
    repo.done("t4", {"4": "4"})
    repo.done("t5", {"5": "5"}, ["t3"])
    before = repo.git("rev-parse", TEAM)
    assert repo.reject("t2", along=()) == Removal(unconfirmed=("t3", "t5")) and repo.git("rev-parse", TEAM) == before
    assert list(repo.reject("t2", along=("t3", "t5")).commits) == ["t2", "t3", "t5"]
    assert repo.titles() == ["Do t1", "Do t4"]


def test_a_failure_that_the_task_had_mended_is_blamed_on_no_other(repo):
    repo.commit({"needs-2": ""})
    repo.done("t3", {"3": "3"})
    removal = repo.reject("t2", along=())
    assert list(removal.commits) == ["t2"] and "fails" in removal.rest
    assert "has not been checked" in repo.merge()


def test_a_check_that_cannot_run_does_not_keep_it(repo):
    repo.settings = replace(repo.settings, setup="exit 3")
    removal = repo.reject("t2")
    assert list(removal.commits) == ["t2"] and "passes" not in removal.rest and repo.titles() == ["Do t1"]


@pytest.mark.parametrize("how", ["merge", "pick", "forge"])
def test_what_the_user_has_is_not_taken_back(repo, how):
    if how == "forge":
        repo.done("t3", {"3": "3"}, ["t2"])
        repo.note("t3", irrevocable=True)
    else:
        repo.merge() if how == "merge" else repo.git("cherry-pick", TEAM)
    assert repo.reject("t2") == Removal() and "2" in repo.files(TEAM)


def test_a_task_that_lands_during_the_check_is_not_lost(repo, monkeypatch):
    check, late = task_set.check_commit, [("t3", {"3": "3"})]

    def meanwhile(*given):
        while late:
            repo.done(*late.pop())
        return check(*given)

    monkeypatch.setattr(task_set, "check_commit", meanwhile)
    assert list(repo.reject("t2").commits) == ["t2"] and repo.titles() == ["Do t1", "Do t3"]


def test_rejecting_the_task_that_conflicts_with_the_user_frees_the_branch(repo):
    repo.commit({"a.txt": "mine"})
    assert repo.dispatch()[1]
    assert not repo.reject("t2").notices[0].text
    assert repo.titles() == ["Do t1"] and repo.files(TEAM)["a.txt"] == "mine"


def test_nothing_moves_while_the_branch_is_checked_out(repo):
    repo.git("switch", "-q", TEAM)
    with pytest.raises(OrcuiError, match="is checked out"):
        repo.reject("t2")
    assert [each.task for each in ledger.load(repo.paths, TEAM).waiting] == ["t1", "t2"]


def test_it_resumes_with_its_work_on_the_teams_latest_even_if_its_branch_was_deleted(repo):
    folder = repo.start(task="t3", files={"3": "3", "a.txt": "three"})
    repo.finish("t3")
    repo.known["t3"] = replace(repo.known["t1"], branch="orcui-task/t3")
    repo.git("branch", "-D", "orcui-task/t3")
    rejected = repo.reject("t2").commits["t3"]
    repo.done("t2", {"2": "mended", "a.txt": "two"})

    opened = repo.perform(OpenTask(repo.work["t3"], True, update=True))
    assert repo.perform(OpenTask(repo.work["t3"], True, update=True)) == opened and not opened.conflicts
    assert [(folder / name).read_text() for name in ("2", "3", "a.txt")] == ["mended", "3", "three"]
    proposal = Propose(opened.work, "Do t3", TaskCheck(None), rejected=rejected)
    assert repo.perform(proposal).as_rejected and repo.perform(proposal).receipt.files == ("3", "a.txt")
    write(folder, {"3": "better"})
    assert not repo.perform(proposal).as_rejected


def test_where_the_mended_work_conflicts_with_it_its_worker_gets_the_conflict(repo):
    folder = repo.start(task="t3", files={"a.txt": "three\n"})
    repo.finish("t3")
    repo.reject("t2")
    repo.done("t2", {"a.txt": "mended\n"})
    assert repo.perform(OpenTask(repo.work["t3"], True, update=True)).conflicts == ("a.txt",)
    assert "three" in (text := (folder / "a.txt").read_text()) and "mended" in text
