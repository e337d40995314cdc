"""Red CI, requests for changes, and rejections."""

import pytest

from orcui.model import command
from orcui.model.forge import ChangeRequest, CiFailure, LineComment
from tests.support.fake_secrets import TOKEN

pytestmark = pytest.mark.slow


def turns_red(shop, number, log="test_total failed"):
    head = shop.forge.pull(number).commit
    shop.forge.red[head] = [CiFailure(f"run {head}", "tests", log)]


def test_a_repair_adds_a_commit_with_no_revert_here_or_above_and_keeps_what_others_pushed(shipping):
    shop = shipping(pull_requests="task", repair=True)
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"}, after=("t1",))
    forge = shop.forge
    shop.pushes(forge.pull(1).head, {"theirs.txt": "x"})
    turns_red(shop, 1, f"token={TOKEN}\ntest_total failed")
    shop.poll()
    assert shop.task("t2").open and not shop.attention
    assert "> test_total failed" in shop.last("ann") and TOKEN not in shop.last("ann") + repr(shop.events)

    shop.mends("t1", {"one.txt": "mended"})
    shop.mends("t2", {"two.txt": "2"})
    shop.poll()
    assert forge.titles(1) == ["Do t1", "Theirs", 'Mend "Do t1"']
    assert (forge.changed(2), forge.text(2, "one.txt")) == (["two.txt"], "mended")
    assert not any("Revert" in title for title in forge.titles(2))
    assert not shop.attention and shop.task("t1").rejections == 1

    forge.squash(1)
    shop.poll()
    shop.repo.git("pull", "-q")
    assert shop.repo.dispatch()[1] is None and shop.repo.titles() == ["Do t2"]


def test_the_fourth_complaint_is_the_humans_and_one_that_changed_nothing_is_not_answered(shipping):
    shop = shipping(pull_requests="task", repair=True)
    shop.lands({"one.txt": "1"})
    turns_red(shop, 1)
    shop.poll()
    for _ in range(3):
        shop.mends("t1", {"one.txt": "1"})
    assert "red CI (tests), and orcui has stopped mending it" in shop.item.text
    assert shop.task("t1").landed and shop.forge.titles(1) == ["Do t1"]


def test_on_several_tasks_a_follow_up_joins_and_a_review_is_answered_once(shipping):
    shop = shipping(pull_requests="team", repair=True)
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"})
    shop.forge.reviews[1] = [ChangeRequest(7, "writer", "Not yet.", "", (LineComment("one.txt", 1, "Spell it."),))]
    shop.poll()
    shop.poll()
    assert "> one.txt:1: Spell it." in shop.task("t3").detail
    shop.mends("t3", {"one.txt": "one"})
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1", "Do t2", "Do t3"]
    assert [task.rejections for task in shop.tasks.values()] == [0, 0, 0] and not shop.attention


def test_a_task_rejected_by_hand_leaves_by_a_revert_even_with_no_engine_and_may_return(shipping):
    shop = shipping()
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"})
    shop.pr()
    shop.automatic = False
    shop.reject("t1")
    assert shop.forge.titles(1) == ["Do t1", "Do t2", 'Revert "Do t1"']
    assert shop.forge.changed(1) == ["two.txt"] and "t1" not in shop.forge.pull(1).body
    shop.automatic = True
    shop.mends("t1", {"one.txt": "again"})
    assert shop.forge.text(1, "one.txt") == "again" and "### t1" in shop.forge.pull(1).body


def test_a_task_that_is_cancelled_while_it_is_mended_is_reverted(shipping):
    shop = shipping(pull_requests="task", repair=True)
    shop.lands({"one.txt": "1"})
    turns_red(shop, 1)
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1"]
    shop.must(command.CancelTask("t1"))
    turns_red(shop, 1)
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1", 'Revert "Do t1"']
    assert shop.task("t1").pull is None and not shop.attention


def test_a_mend_that_conflicts_with_the_commits_of_others_is_not_pushed(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    turns_red(shop, 1)
    shop.poll()
    shop.must(command.RepairPull("t1"))
    shop.pushes(shop.forge.pull(1).head, {"one.txt": "theirs"})
    shop.mends("t1", {"one.txt": "mine"})
    assert "conflicts in one.txt with commits that others pushed" in shop.item.text
    assert shop.forge.text(1, "one.txt") == "theirs"


def test_a_mend_goes_on_a_branch_that_someone_has_rebased(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.pushes("main", {"theirs.txt": "x"})
    forge, branch = shop.forge, shop.forge.pull(1).head
    rebased = forge.git(
        "commit-tree", forge.git("merge-tree", "--write-tree", "main", branch), "-p", "main", "-m", "Rebased"
    )
    forge.git("update-ref", f"refs/heads/{branch}", rebased)
    turns_red(shop, 1)
    shop.poll()
    shop.must(command.RepairPull("t1"))
    shop.mends("t1", {"one.txt": "mended"})
    assert (forge.titles(1), forge.changed(1)) == (["Rebased", 'Mend "Do t1"'], ["one.txt"])


def test_a_task_that_merge_has_delivered_gets_one_follow_up_on_its_pull_request(shipping):
    shop = shipping(pull_requests="task", repair=True)
    shop.lands({"one.txt": "1"})
    shop.must(command.Merge())
    turns_red(shop, 1)
    shop.poll()
    shop.poll()
    assert list(shop.tasks) == ["t1", "t2"]
    shop.mends("t2", {"one.txt": "mended"})
    assert shop.forge.titles(1) == ["Do t1", "Do t2"] and len(shop.forge.requests) == 1
