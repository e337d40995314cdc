import threading

import pytest
from msgspec.structs import replace

from orcui.git import task_branch, worktrees
from orcui.model.checks import CheckRun
from orcui.model.receipt import Doubt, Verdict
from orcui.verify import landing
from tests.support.repository import TEAM
from tests.support.team import TeamRepository

UNITTEST = "python -S -m unittest"


@pytest.fixture
def repo(inside):
    return TeamRepository(inside)


def counting(repo, name="runs", check="true"):
    """A check that leaves a line for each run."""
    return f"echo run >> {repo.sandbox.root / name}; {check}"


def runs(repo, name="runs"):
    return len((repo.sandbox.root / name).read_text().splitlines())


def test_those_that_wait_are_stacked_oldest_first_and_each_distinct_check_runs_once_on_the_top(repo):
    shown = {"proven_by": ("test_a",), "doubts": (Doubt("stub", "1", "a stub"),), "review": Verdict("APPROVE")}
    arrivals = [
        repo.by_hand("t1", {"1": "1"}, counting(repo, check="test -e 3"), **shown),
        repo.by_hand("t2", {"2": "2"}, counting(repo, "other")),
        repo.by_hand("t3", {"3": "3"}, counting(repo, check="test -e 3")),
    ]
    landed = repo.land(*arrivals).landed
    assert repo.titles() == ["Do t1", "Do t2", "Do t3"] and (runs(repo), runs(repo, "other")) == (1, 1)
    top = tuple(repo.git("rev-parse", TEAM, f"{TEAM}^{{tree}}").split())
    assert {(each.commit, each.run.tree) for each in landed.values()} == {top}
    assert [each.result for each in landed.values()] == ["proven", "passed", "passed"]
    assert {key: getattr(landed["t1"], key) for key in shown} == shown

    repo.merge()
    repo.git("reset", "--hard", "HEAD~3")
    assert repo.land(*arrivals).landed == landed and repo.titles() == [] and runs(repo) == 1


def test_a_branch_that_has_not_moved_costs_no_run(repo):
    arrival = repo.by_hand("t1", {"1": "1"}, counting(repo))
    base, commit = arrival.work.base, arrival.receipt.commit
    receipt = landing.check_commit(repo.paths, repo.settings, arrival.check, base, commit, threading.Event())
    landed = repo.land(replace(arrival, receipt=replace(receipt, files=("1",)))).landed
    assert landed["t1"].commit == commit == repo.git("rev-parse", TEAM) and runs(repo) == 1


@pytest.mark.slow
def test_on_a_failure_they_land_one_at_a_time(repo):
    check = "! test -e 1 -a -e 2"
    files = {"t1": {"1": "1"}, "t2": {"2": "2", "3": "2"}, "t3": {"3": "3"}, "t4": {"1": "4"}}
    done = repo.land(*[repo.by_hand(task, each, check) for task, each in files.items()])
    assert repo.titles() == ["Do t1", "Do t3"] and list(done.landed) == ["t1", "t3"]
    assert done.failed["t2"].result == "failed" and done.conflicts == {"t4": ("1",)}


def test_a_rebuilt_tip_is_checked_before_a_task_lands_on_it(repo):
    arrival = repo.by_hand("t1", {"1": "1"}, "! test -e 1 -a -e mine")
    head = repo.commit({"mine": "m"})
    assert list(repo.land(arrival).failed) == ["t1"] and repo.git("rev-parse", TEAM) == head


@pytest.mark.slow
def test_a_failure_that_the_tip_has_too_is_excused_unless_the_task_owes_it(repo):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n"
    repo.commit({"test_old.py": test})
    excused = repo.land(repo.by_hand("t1", {"1": "1"}, UNITTEST)).landed["t1"]
    old = excused.old_failures
    assert excused.result == "old-failures" and len(old) == 1
    for task, due in (("t2", {"owed": old}), ("t3", {"proven_by": old})):
        assert repo.land(repo.by_hand(task, {"2": "2"}, UNITTEST, **due)).failed[task].new_failures == old
    repo.settings = replace(repo.settings, checks=replace(repo.settings.checks, require_green=True))
    assert repo.land(repo.by_hand("t4", {"2": "2"}, UNITTEST)).failed["t4"].new_failures == old


def test_work_that_was_checked_in_its_folder_lands_only_as_those_very_files(repo):
    run = CheckRun("false", "passed")
    done = repo.land(*[repo.by_hand(task, {task: "x"}, "false", run=run) for task in ("t1", "t2")])
    assert done.landed["t1"].run == run and done.conflicts == {"t2": ()} and repo.titles() == ["Do t1"]


@pytest.mark.slow
def test_a_dispatch_may_rebuild_the_branch_while_the_check_runs_and_then_nothing_lands_unchecked(repo, monkeypatch):
    arrival, check_commit = repo.by_hand("t1", {"1": "1"}, "true"), landing.check_commit

    def dispatch():
        with worktrees.lock(repo.paths.root):
            repo.dispatch()

    def meanwhile(*given):
        repo.commit({"mine": "m"})
        (other := threading.Thread(target=dispatch, daemon=True)).start()
        other.join(60)
        assert not other.is_alive()
        return check_commit(*given)

    with monkeypatch.context() as patch:
        patch.setattr(landing, "check_commit", meanwhile)
        done = repo.land(arrival)
    assert not (done.landed or done.failed or done.conflicts or repo.titles())
    assert repo.land(arrival).landed["t1"].verified and "mine" in repo.files(TEAM)


@pytest.mark.slow
def test_the_folder_of_a_task_that_lands_is_freed_unless_it_has_gone_on_to_another(repo):
    folder = repo.start(files={"1": "1"})
    arrival = repo.arrival("t1")
    repo.land(arrival)
    assert task_branch.held(folder) is None and repo.git("rev-parse", "HEAD", cwd=folder) == arrival.receipt.commit
    repo.start(task="t2", files={"2": "2"})
    assert list(repo.land(arrival).landed) == ["t1"] and (folder / "2").exists()
